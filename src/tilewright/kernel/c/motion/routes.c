/* Bodies that move by themselves. */
#include "sweep.h"

enum { LONG_WAY = 256 }; /* Pixels in one update, beyond which whole laps are worth leaving out. */
enum { AHEAD = 4 };      /* Bodies. They come in order of key, which no cache foresees. */

/* Whether part of a line is clear. What this gathers serves the move too. */
static bool is_clear(broadphase *near, const tw_body *body, line way) {
    if (way.done == way.end) return true;
    rect last;
    if (is_open(near, body, way, &last)) return true;
    return try_line(near, body, &(stance){box_of(body), body->upper}, way);
}

/* A path promises only the very pixels of the line from one cell to the next, so a body on a
 * slanting line keeps to them. False if it is not on one, or something is in the way. */
static bool plan_along_line(broadphase *near, const tw_body *body, double *allowed, stride *move) {
    const int32_t dx = bounded((int64_t)body->goal.x - body->origin.x),
                  dy = bounded((int64_t)body->goal.y - body->origin.y);
    if (!dx || !dy || body->rest_x != 0 || body->rest_y != 0) return false;
    const int64_t x = (int64_t)body->x - body->origin.x, y = (int64_t)body->y - body->origin.y;
    line way = line_of(dx, dy);
    way.done = lesser(llabs(x) + llabs(y), way.total);
    const tw_point expected = offset_after(way, way.done);
    if (expected.x != x || expected.y != y) return false;

    const double step = __builtin_sqrt((double)dx * dx + (double)dy * dy) / (double)way.total;
    way.end = lesser(way.done + floor_of(*allowed / step), way.total);
    /* At 45 degrees both axes step together, so that the picture does not zigzag. */
    if (llabs(dx) == llabs(dy) && way.end > way.done) way.end -= way.end % 2;
    if (!is_clear(near, body, way)) return false;
    *move = (stride){way, dx, dy, 0, 0};
    *allowed = __builtin_fmax(*allowed - (double)(way.end - way.done) * step, 0);
    return true;
}

/* A move towards the goal. Its length is taken from `allowed`. */
static stride plan(broadphase *near, const tw_body *body, double *allowed) {
    stride move;
    if (plan_along_line(near, body, allowed, &move)) return move;
    const double dx = (double)body->goal.x - body->x - body->rest_x,
                 dy = (double)body->goal.y - body->y - body->rest_y;
    const double distance = __builtin_sqrt(dx * dx + dy * dy);
    const double share = *allowed < distance ? *allowed / distance : 1;
    *allowed = share < 1 ? 0 : *allowed - distance;
    return stride_for(body, dx * share, dy * share);
}

static const tw_corner *corner_of(const tw_route *route, uint32_t index) {
    return &route->corners[route->is_reversed ? route->count - 1 - index : index];
}

/* Set off for the next corner, as `Route._advance` does. False at the end of the route. */
static bool turn_corner(tw_body *body) {
    tw_route *route = &body->route;
    if (route->index >= route->count) return false;
    const tw_corner *reached = corner_of(route, route->index);
    if (route->index + 1 < route->count) {
        route->index++;
    } else {
        if (route->repeat == TW_ONCE) return false;
        route->is_reversed ^= route->repeat == TW_BACK;
        route->index = route->repeat == TW_BACK && route->count > 1;
    }
    route->has_turned = true;
    body->origin = reached->at, body->goal = corner_of(route, route->index)->at;
    body->leftover -= reached->wait;
    const bool stays = body->origin.x == body->goal.x && body->origin.y == body->goal.y;
    const double lap = route->lap, leftover = body->leftover;
    /* The laps after the first change nothing. With nowhere to go, it waits for ever. */
    if ((stays || leftover > LONG_WAY) && leftover > 2 * lap)
        body->leftover =
            lap ? lap + __builtin_fmax(leftover - __builtin_floor(leftover / lap) * lap, 0) : -1e-9;
    return true;
}

/* The stages of a hold-up begin after a sixteenth of a second, an eighth, and then each quarter. */
static int32_t stage_of(double held_ms) {
    return (held_ms >= 62.5) + (held_ms >= 125) + floor_of(held_ms / 250);
}

/* Time a hold-up, and report each new stage, from x to y; for a patrol, only that of one second.
 * Sliding along what is in the way does not end one. */
static void note_progress(tw_space *space, uint32_t index, tw_point from, double ms) {
    tw_body *body = &space->bodies[index];
    const int64_t was_x = llabs((int64_t)body->goal.x - from.x),
                  x = llabs((int64_t)body->goal.x - body->x),
                  was_y = llabs((int64_t)body->goal.y - from.y),
                  y = llabs((int64_t)body->goal.y - body->y);
    if ((was_x >= was_y && x < was_x) || (was_y >= was_x && y < was_y) || x + y == 0) {
        body->held_ms = 0;
        return;
    }
    if (!(body->held_ms > 0) && x + y < was_x + was_y) return;
    const int32_t before = stage_of(body->held_ms), now = stage_of(body->held_ms += ms);
    broadphase near = nothing_near(space, body, true);
    if (now > before && (body->plan || (before < stage_of(1000) && now >= stage_of(1000))))
        add_report(&near,
                   (tw_report){.body = (int32_t)index, .what = TW_HELD, .x = before, .y = now});
}

/* False, with nothing changed, if it must be tried again. */
static bool seek(tw_space *space, uint32_t index, double ms, uint32_t *onward) {
    tw_body *body = &space->bodies[index];
    const bool resting = body->leftover + body->speed * ms < 0;
    if (resting) body->leftover += body->speed * ms;
    if (resting || !(body->speed > 0))
        return !body->is_sensor ||
               move_body(space, index, stride_for(body, 0, 0), false, &(tw_point){0});
    double allowed = body->speed * ms + body->leftover;
    sweep run = {.near = nothing_near(space, body, true),
                 .index = (int32_t)index,
                 .reported = body->is_sensor * TW_TRIGGER};
    const stride move = plan(&run.near, body, &allowed);
    const tw_point from = {body->x, body->y};
    if (run.near.failed || !sweep_body(&run, body, move, 0)) return false;
    if (body->x != from.x || body->y != from.y) tw_update_spatial_hash(space, index);
    const bool tried = move.way.end > move.way.done;
    if (tried || body->held_ms > 0) note_progress(space, index, from, ms);
    /* Time left at a corner goes to the next leg. One that is held up saves none. */
    const bool arrived = body->x == body->goal.x && body->y == body->goal.y;
    body->leftover = arrived ? allowed : __builtin_fmin(allowed, 2);
    if (!arrived) return true;
    body->rest_x = body->rest_y = 0;
    if (turn_corner(body)) {
        if (body->leftover > 0) onward[++*onward] = index;
        return true;
    }
    broadphase near = nothing_near(space, body, true);
    add_report(&near, (tw_report){.body = (int32_t)index, .what = TW_ARRIVED});
    return true;
}

uint32_t tw_follow_routes(tw_space *space, const uint32_t *indices, double ms, uint32_t *onward,
                          uint32_t first, uint32_t count) {
    for (uint32_t i = first; i < count; i++) {
        const uint32_t index = indices[i];
        if (i + AHEAD < count && indices[i + AHEAD] < space->body_count) {
            const char *later = (const char *)&space->bodies[indices[i + AHEAD]];
            __builtin_prefetch(later), __builtin_prefetch(later + 64),
                __builtin_prefetch(later + 128);
        }
        if (index >= space->body_count || !space->bodies[index].used) continue;
        if (!seek(space, index, ms, onward)) return i;
    }
    return count;
}

int32_t tw_find_fallen(tw_space *space) {
    broadphase near = nothing_near(space, NULL, true);
    space->report_count = 0;
    for (uint32_t index = 0; index < space->body_count; index++) {
        tw_body *body = &space->bodies[index];
        const bool is_out = body->y > space->bounds.bottom;
        if (is_out == body->has_fallen || !body->used || !body->look.is_steered) continue;
        if (is_out && !add_report(&near, (tw_report){.body = (int32_t)index})) break;
        body->has_fallen = is_out;
    }
    return (int32_t)space->report_count;
}
