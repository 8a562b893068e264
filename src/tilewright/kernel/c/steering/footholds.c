/* Footholds lie at the middle of each column and ladder, at each row of a ladder, and wherever a
 * walk or a climb must end. */
#include "footholds.h"

enum { DEEPEST_ROWS = 64, LONGEST_SLIDE = 4096 };

void start_scout(scout *it, tw_space *space, tw_jump_graph *graph, const tw_body *real) {
    it->body = graph->body, it->graph = graph, it->real = real, it->seen = (rect){0};
    const sweep run = {.near = nothing_near(space, &graph->body, false), .body = &it->body};
    it->mover = (mover){.run = run, .body = &it->body, .is_stand_in = true};
    near_of(it)->with_fixtures = true;
}

void meet_bodies(scout *it, bool all) {
    broadphase *near = near_of(it);
    if (near->with_bodies == all) return;
    near->with_bodies = all, near->area = (rect){0};
    near->self = all ? it->real : &it->graph->body;
}

bool trespasses(scout *it, tw_point from, tw_point to) {
    const tw_space *space = near_of(it)->space;
    const rect before = box_on(it, from), swept = around(before, box_on(it, to));
    for (uint32_t i = 0; i < it->graph->avoid_count; i++) {
        const tw_span box = it->graph->avoid[i];
        if (has_copy_meeting(space, box, swept) && !has_copy_meeting(space, box, before))
            return true;
    }
    return false;
}

double weight_at(scout *it, tw_point at) {
    broadphase *near = near_of(it);
    rect box = box_on(it, at);
    double weight = 1;
    box.bottom++;
    reach(near, box);
    for (uint32_t i = 0; near->flags & TW_COSTLY && i < near->count; i++)
        if (near->pieces[i].flags & TW_COSTLY && meets(near->pieces[i].area, box))
            weight = __builtin_fmax(weight, near->pieces[i].cost);
    return weight;
}

double braking_distance(const tw_settings *settings, double speed) {
    const double change = speed_change(settings);
    if (!(change > 0)) return 0;
    const double ticks = __builtin_floor(speed / change);
    return ticks * (speed - change * (ticks + 1) / 2) * TICK;
}

static progress climb_along(scout *it, stance *at, int dx, int dy) {
    const uint32_t mask = it->body.collision_mask;
    it->body.collision_mask &= ~(TW_LADDER | TW_ONE_WAY);
    const bool moved = try_step(near_of(it), &it->body, at, dx, dy);
    it->body.collision_mask = mask;
    if (!moved) return AT_WALL;
    return is_held_at(it, (tw_point){at->box.left, at->box.top}) ? MOVED_ON : AT_BRINK;
}

progress step_along(scout *it, tw_point *at, int dx, int dy) {
    sweep *run = &it->mover.run;
    const rect box = box_on(it, *at);
    const bool stands = stands_at(it, *at);
    progress result = AT_WALL;
    run->at = (stance){box, it->body.upper}, run->heading = (tw_point){dx, 0};
    if (stands && dx) {
        const bool moved =
            it->body.climb ? walk(run, dx) : try_step(&run->near, &it->body, &run->at, dx, 0);
        if (moved) result = is_supported(&run->near, &it->body, run->at) ? MOVED_ON : AT_BRINK;
    } else if (stands && dy > 0 ? is_over_ladder(&run->near, box) : is_at_ladder(&run->near, box)) {
        result = climb_along(it, &run->at, dx, dy);
    }
    note_seen(it);
    const tw_point reached = {run->at.box.left, run->at.box.top};
    if (result == MOVED_ON && trespasses(it, *at, reached)) result = AT_BRINK;
    if (result == MOVED_ON) *at = reached;
    return result;
}

bool is_on_column(scout *it, tw_point at) {
    const tw_jump_graph *graph = it->graph;
    const rect box = grown(box_on(it, at), 0, 1);
    const int32_t middle = middle_of(box);
    if (wrapped((int64_t)middle - graph->origin.x, graph->pitch.x) == graph->pitch.x / 2)
        return true;
    broadphase *near = near_of(it);
    reach(near, box);
    for (uint32_t i = 0; near->flags & TW_LADDER && i < near->count; i++) {
        const piece *each = &near->pieces[i];
        if (each->flags & TW_LADDER && middle_of(each->area) == middle && meets(each->area, box))
            return true;
    }
    return false;
}

static bool is_on_row(scout *it, tw_point at) {
    const int64_t feet = (int64_t)at.y + it->body.height - it->graph->origin.y;
    return !wrapped(feet, it->graph->pitch.y) || stands_at(it, at);
}

tw_point next_foothold(scout *it, tw_point at, int dx, int dy) {
    const bool hangs = !stands_at(it, at);
    while (step_along(it, &at, dx, dy) == MOVED_ON)
        if (dy ? is_on_row(it, at) : is_on_column(it, at) || (hangs && stands_at(it, at))) break;
    return at;
}

static tw_point nearer_end(scout *it, tw_point at, int dx, int dy) {
    const tw_point before = next_foothold(it, at, -dx, -dy), after = next_foothold(it, at, dx, dy);
    const tw_point back = minus(at, before), on = minus(after, at);
    return (dx ? back.x <= on.x : back.y < on.y) ? before : after;
}

tw_point nearest_foothold(scout *it, tw_point at) {
    if (!is_on_column(it, at)) at = nearer_end(it, at, 1, 0);
    return is_on_row(it, at) ? at : nearer_end(it, at, 0, 1);
}

static tw_point walked_to(scout *it, tw_point at, int32_t x) {
    while (at.x != x && step_along(it, &at, at.x < x ? 1 : -1, 0) == MOVED_ON) continue;
    return at;
}

tw_point foothold_before(scout *it, tw_point *place) {
    const tw_point nearest = nearest_foothold(it, *place);
    if (!stands_at(it, *place)) return nearest;
    /* Where a ramp meets a platform, the way back may be on the other of the two. */
    const tw_point reached = walked_to(it, nearest, place->x);
    if (is_same(reached, *place)) return nearest;
    const tw_point other = next_foothold(it, *place, nearest.x < place->x ? 1 : -1, 0);
    if (is_same(walked_to(it, other, place->x), *place)) return other;
    return *place = reached, nearest;
}

bool foothold_at_rest(scout *it, const tw_body *body, double vx, tw_point *found) {
    const int way = sign_of(vx);
    const double far = braking_distance(&it->graph->settings, vx * way) + body->rest_x * way;
    tw_point at = corner_of_body(body);
    progress result = MOVED_ON;
    for (int left = floor_of(__builtin_fmin(far + 1e-6, LONGEST_SLIDE)); left > 0; left--)
        if ((result = step_along(it, &at, way, 0)) != MOVED_ON) break;
    *found = nearest_foothold(it, at);
    return result != AT_BRINK;
}

/* 0, 1, -1, 2, -2 and so on. */
INLINE int32_t outwards(int32_t n) { return n & 1 ? (n + 1) / 2 : -n / 2; }

/* A ledge in the next column does not count, though the body could hang over from it. */
static bool stands_over(scout *it, tw_point at, rect cell) {
    const rect under = ahead_of(box_on(it, at), 0, 1);
    const rect column = {cell.left, under.top, cell.right, under.bottom};
    const uint32_t floors = it->body.collision_mask & ~TW_WATER;
    return stands_at(it, at) && (flags_in(near_of(it), within(under, column)) & floors ||
                                 flags_in(near_of(it), under) & TW_SLANTED);
}

bool place_in_cell(scout *it, rect cell, tw_point *found) {
    const int32_t width = it->body.width, height = it->body.height;
    const int32_t leeway = (int32_t)greater(cell.right - cell.left, width - 1);
    /* Standing with its centre in the cell; with its feet there; and then the same on a ladder. */
    for (int choice = 0; choice < 4; choice++)
        for (int32_t n = 0; n <= leeway; n++)
            for (int32_t y = cell.bottom - 1; y >= cell.top; y--) {
                const tw_point at = {middle_of(cell) - width / 2 + outwards(n),
                                     y - (choice & 1 ? height - 1 : height / 2)};
                const rect box = box_on(it, at);
                if (!meets(box, cell)) continue;
                const bool is_in_column =
                    middle_of(box) >= cell.left && middle_of(box) < cell.right;
                const bool is_held = choice < 2 ? stands_over(it, at, cell)
                                                : is_in_column && is_at_ladder(near_of(it), box);
                if (!is_held || !fits_at(it, at)) continue;
                *found = at;
                foothold_before(it, found);
                if (is_same(*found, at)) return true;
            }
    return false;
}

bool place_under(scout *it, const tw_body *other, tw_point *found) {
    const rect box = box_of(other);
    const tw_point feet = {middle_of(box) - it->body.width / 2, box.bottom - it->body.height};
    const int32_t leeway = it->body.width + other->width - 2;
    const int32_t deepest = DEEPEST_ROWS * it->graph->pitch.y;
    /* A body of another size may have to stand aside, or higher on a slope. One that is on the
     * very brink is not taken to be down below. */
    for (int32_t n = 0; n <= leeway; n++)
        for (int32_t y = 0; y <= lesser(it->body.width, 2 * it->graph->pitch.y); y++) {
            const tw_point at = {feet.x + outwards(n), feet.y - outwards(y)};
            if (!fits_at(it, at) || !is_held_at(it, at)) continue;
            return *found = at, true;
        }
    for (int32_t n = 0; n <= leeway; n++) {
        tw_point at = {feet.x + outwards(n), (int32_t)greater(feet.y, box.top)};
        if (!fits_at(it, at) && (at.y = feet.y, !fits_at(it, at))) continue;
        for (; at.y < feet.y + deepest && at.y < near_of(it)->space->bounds.bottom; at.y++)
            if (is_held_at(it, at)) return *found = at, true;
        break;
    }
    return false;
}
