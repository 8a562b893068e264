#include "offsets.h"

enum { GROUND = TW_SOLID | TW_ONE_WAY, STEEPEST = 2 };
enum { SPAN = 4 }; /* Pixels of ground that are averaged: a whole step of a slope of 1, 1/2, 1/4. */

bool is_on_ground(broadphase *near, const tw_body *body) {
    broadphase own = nothing_near(near->space, body, true);
    const bool falls = try_line(&own, body, &(stance){box_of(body), body->upper}, line_of(0, 1));
    near->failed |= own.failed;
    return !falls;
}

typedef struct {
    const tw_body *bodies, *self, *found;
    bool along_x;
} search_ahead;

static void visit_ahead(void *context, int32_t index) {
    search_ahead *search = context;
    const tw_body *body = &search->bodies[index];
    if (body == search->self || !body->is_body || (body->flags & GROUND) != TW_SOLID) return;
    if (search->self->passes & body->groups || body->passes & search->self->groups) return;
    if (search->along_x ? body->flush_x : body->flush_y) return;
    if (!search->found || body->look.serial < search->found->look.serial) search->found = body;
}

/* A moving body that it is pushing or following, so that the two are drawn together. */
static const tw_body *solid_ahead(const tw_space *space, const tw_body *body, int dx, int dy) {
    search_ahead search = {space->bodies, body, NULL, dx != 0};
    if (dx || dy) each_body(space, shifted(box_of(body), dx, dy), true, visit_ahead, &search);
    return search.found;
}

static const tw_body *carrier_of(const tw_space *space, const tw_body *body) {
    if (body->look.carrier - 1 >= space->body_count) return NULL;
    const tw_body *carrier = &space->bodies[body->look.carrier - 1];
    const bool is_there = carrier->used && carrier->is_body;
    return is_there && carrier->look.serial == body->look.carrier_serial ? carrier : NULL;
}

static bool is_aboard(const tw_body *body, const tw_body *raft) {
    const rect middle = rect_at(body->x + body->width / 2, body->y + body->height / 2, 1, 1);
    return raft->is_raft && !body->climb && meets(middle, box_of(raft));
}

static bool is_at_wall(broadphase *near, const tw_body *body) {
    const rect beside = around(shifted(box_of(body), -1, 0), shifted(box_of(body), 1, 0));
    near->with_bodies = false;
    const uint32_t flags = flags_at(near, beside);
    near->with_bodies = true;
    return flags & (TW_SOLID | TW_EDGE_SIDE);
}

/* On a slanting leg the box keeps to whole pixels, and its picture to the true line. */
static offset fraction_on_line(const tw_body *body) {
    const double dx = (double)body->goal.x - body->origin.x, x = (double)body->x - body->origin.x;
    const double dy = (double)body->goal.y - body->origin.y, y = (double)body->y - body->origin.y;
    if (dx == 0 || dy == 0) return (offset){0, 0};
    const double share =
        (__builtin_fabs(x) + __builtin_fabs(y)) / (__builtin_fabs(dx) + __builtin_fabs(dy)) +
        __builtin_fmax(body->leftover, 0) / __builtin_sqrt(dx * dx + dy * dy);
    const offset off = {dx * share - x, dy * share - y};
    return __builtin_fabs(off.x) < 1.5 && __builtin_fabs(off.y) < 1.5 ? off : (offset){0, 0};
}

static bool has_ground(broadphase *near, rect box, int dx, int drop, int wider) {
    const rect row = {box.left + dx, box.bottom + drop, box.right + dx + wider,
                      box.bottom + drop + 1};
    return flags_in(near, row) & GROUND;
}

/* A box climbs a slope in whole pixels. This is how far below it the slope's true line is. */
static double drop_to_slope(broadphase *near, const tw_body *body, double fraction_x) {
    enum { REACH = SPAN / 2 + 1, DEPTH = STEEPEST * REACH + 1 };
    const rect box = box_of(body);
    const rect all = {box.left - REACH, box.bottom - DEPTH, box.right + REACH, box.bottom + DEPTH};
    if (!(flags_at(near, all) & GROUND) || !has_ground(near, box, 0, 0, 0)) return 0;
    if (has_ground(near, box, -REACH, 0, 0) && has_ground(near, box, REACH, 0, 0) &&
        !has_ground(near, box, -REACH, -1, 2 * REACH))
        return 0;
    double total = 0;
    for (int dx = -REACH; dx <= REACH; dx++) {
        const double weight = __builtin_fmin((SPAN + 1) / 2.0 - __builtin_fabs(dx - fraction_x), 1);
        if (weight <= 0) continue;
        const int most = STEEPEST * abs(dx);
        int drop = -most - 1;
        while (drop <= most && !has_ground(near, box, dx, drop, 0)) drop++;
        if (drop > most || drop < -most) return 0; /* A ledge or a wall. */
        total += weight * drop;
    }
    return total / SPAN;
}

/* The part of a pixel that it is drawn past its box. */
static offset fraction_of(broadphase *near, const tw_body *body) {
    const tw_space *space = near->space;
    offset own = {body->flush_x ? 0 : body->rest_x, body->flush_y ? 0 : body->rest_y};
    const tw_body *other;
    if (body->flush_x && (other = solid_ahead(space, body, body->face_x, 0))) own.x = other->rest_x;
    if (body->flush_y && (other = solid_ahead(space, body, 0, body->face_y))) own.y = other->rest_y;
    if ((other = carrier_of(space, body)) && is_aboard(body, other))
        return (offset){own.x + other->rest_x, own.y + other->rest_y};
    if (other && is_on_ground(near, body))
        return (offset){own.x + (is_at_wall(near, body) ? 0 : other->rest_x),
                        own.y + other->rest_y};
    if (body->speed != 0 && own.x == 0 && own.y == 0) return fraction_on_line(body);
    if (body->climb && body->look.is_steered) own.y += drop_to_slope(near, body, own.x);
    return own;
}

/* Back to the whole pixel that a box which is ahead of the clock had got to by then. */
static double lag_of_box(double lag, double rest) {
    return lag < 0 ? __builtin_floor(lag + rest) : lag > 0 ? __builtin_ceil(lag + rest) : 0;
}

offset offset_now(broadphase *near, const tw_body *body, const tw_moment *moment) {
    const tw_look *look = &body->look;
    if (!moment->is_smooth && body->steering.follower)
        return (offset){lag_of_box(look->lag_x, body->rest_x),
                        lag_of_box(look->lag_y, body->rest_y)};
    if (!moment->is_smooth)
        return (offset){__builtin_rint(look->lag_x), __builtin_rint(look->lag_y)};
    const offset fraction = fraction_of(near, body);
    return (offset){look->lag_x + fraction.x, look->lag_y + fraction.y};
}

offset offset_back(const tw_space *space, uint32_t index, const tw_moment *moment) {
    if (moment->alpha == 1 || index >= moment->count) return (offset){0, 0};
    const tw_position *before = &moment->before[index], *after = &moment->after[index];
    const tw_look *look = &space->bodies[index].look;
    if (before->serial != look->serial || before->jump_count != look->jump_count)
        return (offset){0, 0};
    const double *start = moment->is_smooth ? before->exact : before->whole;
    const double *end = moment->is_smooth ? after->exact : after->whole;
    const double back = 1 - moment->alpha;
    const double x = end[0] - start[0], y = end[1] - start[1];
    const tw_point laps = laps_in(space, x, y);
    return (offset){-back * (x - laps.x), -back * (y - laps.y)};
}

int32_t tw_offset_of(tw_space *space, uint32_t index, const tw_moment *moment, double *found) {
    if (index >= space->body_count) return 0;
    broadphase near = nothing_near(space, NULL, true);
    const offset now = offset_now(&near, &space->bodies[index], moment);
    const offset back = offset_back(space, index, moment);
    found[0] = now.x + back.x, found[1] = now.y + back.y;
    return near.failed ? TW_AGAIN : 0;
}

int32_t tw_record_positions(tw_space *space, tw_position *positions, uint32_t count) {
    broadphase near = nothing_near(space, NULL, true);
    for (uint32_t i = 0; i < count && i < space->body_count; i++) {
        const tw_body *body = &space->bodies[i];
        if (!body->used || !body->is_body) {
            positions[i] = (tw_position){0};
            continue;
        }
        const double x = body->x + body->look.lag_x, y = body->y + body->look.lag_y;
        near.failed = false;
        const offset fraction = fraction_of(&near, body);
        positions[i] = (tw_position){{__builtin_rint(x), __builtin_rint(y)},
                                     {x + fraction.x, y + fraction.y},
                                     body->look.serial,
                                     body->look.jump_count};
    }
    return space->wanted = 0; /* No room is loaded for an actor that nobody may be looking at. */
}
