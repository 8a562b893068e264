/* The controller for a side view: it runs, jumps, climbs and swims. */
#include "mover.h"

enum { SLICE_MS = 20, WIDEST_CORRECTION = 4096 };

#define WATER_JUMP 0.7 /* Shares of the usual speeds. */
#define WATER_FALL 0.3

static void hold_ladder(mover *self, tw_controller *it, tw_controls controls, bool grounded) {
    broadphase *near = &self->run.near;
    const rect box = box_of(self->body);
    if (__builtin_fabs(controls.y) > HELD && !it->rising)
        it->climbing = controls.y < 0
                           ? is_at_ladder(near, box)
                           : is_over_ladder(near, box) || (is_at_ladder(near, box) && !grounded);
    else if (it->climbing)
        it->climbing = is_at_ladder(near, box) && !grounded;
}

static uint8_t climb(mover *self, tw_controller *it, tw_controls controls, double seconds) {
    tw_body *body = self->body;
    const double distance = it->settings.climb_speed * seconds;
    const uint32_t mask = body->collision_mask;
    const uint8_t steepest = body->climb, ease = body->ease;
    const int8_t face_x = body->face_x, face_y = body->face_y;
    it->vx = it->vy = 0;
    /* Weightless, and steered into a shaft that is no wider than the ladder. */
    body->collision_mask &= ~(TW_LADDER | TW_ONE_WAY);
    body->climb = 0, body->ease = (uint8_t)lesser(body->width / 2, UINT8_MAX);
    const uint8_t met = move_by(self, controls.x * distance, controls.y * distance);
    body->collision_mask = mask, body->climb = steepest, body->ease = ease;
    body->face_x = controls.x != 0 ? (int8_t)sign_of(controls.x) : face_x;
    body->face_y = controls.x != 0 ? 0 : face_y;
    return met;
}

static bool drop_through(mover *self) {
    tw_body *body = self->body;
    if (!can_drop(&self->run.near, box_of(body))) return false;
    const tw_point before = {body->x, body->y};
    const uint32_t mask = body->collision_mask;
    body->collision_mask &= ~TW_ONE_WAY;
    shift_by(self, 0, 1);
    discount(self, ALL_SIDES);
    body->collision_mask = mask;
    return body->x != before.x || body->y != before.y;
}

typedef struct {
    double x, y;
} velocity;

/* Of the moving bodies under it: the fastest rise, and the sideways speed of the one that most of
 * it stands on. */
static velocity lift_velocity(mover *self) {
    broadphase *near = &self->run.near;
    const rect under = ahead_of(box_of(self->body), 0, 1);
    velocity lift = {0, 0};
    int32_t widest = 0;
    reach(near, under);
    for (const piece *each = near->pieces; each < near->pieces + near->count; each++) {
        if (self->is_stand_in || each->source != TW_FROM_BODY || !meets(each->area, under) ||
            each->area.top != under.top ||
            !(each->flags & (TW_ONE_WAY | TW_SOLID | TW_SOLID_UPPER)) ||
            !near->space->bodies[each->x].is_body)
            continue;
        if (!self->velocities) return self->trouble = TW_NEEDS_HELP, lift;
        const double *its = self->velocities + 2 * each->x;
        const rect footing = within(each->area, under);
        if ((its[0] != 0 || its[1] != 0) && footing.right - footing.left > widest)
            widest = footing.right - footing.left, lift.x = its[0];
        lift.y = __builtin_fmin(lift.y, its[1]);
    }
    return lift;
}

static void jump(mover *self, tw_controller *it, double strength) {
    const double speed = __builtin_sqrt(2 * it->settings.gravity * it->settings.jump_height);
    const velocity lift = lift_velocity(self);
    const double vy = lift.y - speed * strength;
    /* The leaps of a jump path are planned from rest. */
    it->carried_vx = self->body->steering.has_route ? 0 : lift.x * it->settings.platform_momentum;
    if (vy != 0) it->vy = vy;
    it->rising = true, it->climbing = false;
    it->airborne_ms = it->pressed_ms = LONG_AGO_MS;
}

/* Update the vertical speed, and return the distance for this slice. */
static double fall(tw_controller *it, tw_controls controls, double seconds, bool swimming) {
    it->rising &= it->vy < 0;
    if (it->rising && !controls.jump) it->rising = false, it->vy *= CUT_JUMP;
    const double share = swimming ? WATER_FALL : 1, before = it->vy;
    const double faster = it->vy + it->settings.gravity * share * seconds,
                 fastest = it->settings.fall_speed * share;
    it->vy = fastest < faster ? fastest : faster;
    return (before + it->vy) / 2 * seconds;
}

/* Move through the air, round any corner that it only just clips. */
static uint8_t fly(mover *self, const tw_controller *it, double dx, double dy) {
    const tw_body *body = self->body;
    const tw_point before = {body->x, body->y};
    const uint8_t met = move_by(self, dx, dy);
    const int ahead = sign_of(it->vx + it->carried_vx);
    const bool at_ceiling = dy < 0 && met & ABOVE;
    if (!at_ceiling && !(it->vy >= 0 && met & side_bit(ahead, 0) && !(met & BELOW))) return met;

    const tw_point way = at_ceiling ? (tw_point){0, -1} : (tw_point){ahead, 0};
    const double left = (dx - (body->x - before.x)) * way.x + (dy - (body->y - before.y)) * way.y;
    for (int n = 1; n <= it->settings.corner_correction && n <= WIDEST_CORRECTION; n++)
        for (int side = -1; side <= (at_ceiling ? 1 : -1); side += 2) {
            const tw_point by = at_ceiling ? (tw_point){n * side, 0} : (tw_point){0, -n};
            if (at_ceiling && side == -ahead) continue;
            if (!fits(self, by.x + way.x, by.y + way.y) || !can_move(self, by.x, by.y)) continue;
            const uint8_t passed = side_bit(way.x, way.y);
            const double onward = __builtin_fmax(left, 1);
            discount(self, passed);
            nudge(self, by.x, by.y);
            return (met & ~passed) | shift_by(self, way.x * onward, way.y * onward);
        }
    return met;
}

/* Press on it, so that it is a contact. Where nobody would hear, there is often no need. */
static uint8_t meet_floor(mover *self, bool has_walked) {
    const bool is_heard =
        self->run.near.flags & self->run.reported || self->run.reported == UINT32_MAX;
    const bool changes_nothing = has_walked && self->body->rest_y == 0 && !self->run.embedded;
    return changes_nothing && !is_heard ? BELOW : shift_by(self, 0, 1);
}

static uint8_t step_slice(mover *self, tw_controller *it, tw_controls controls, double ms) {
    broadphase *near = &self->run.near;
    const tw_body *body = self->body;
    const tw_settings *settings = &it->settings;
    const double seconds = ms / 1000;
    bool grounded = it->vy >= 0 && is_supported(near, body, stance_of(body));
    const bool swimming = is_in_water(near, box_of(body));
    hold_ladder(self, it, controls, grounded);
    if (grounded || it->climbing || swimming) it->airborne_ms = it->carried_vx = 0;
    if (grounded && controls.y > HELD && !it->climbing && drop_through(self))
        grounded = false, it->airborne_ms = it->pressed_ms = LONG_AGO_MS;
    if (it->pressed_ms <= settings->buffer_ms && it->airborne_ms <= settings->coyote_ms)
        jump(self, it, swimming ? WATER_JUMP : 1), grounded = false;
    it->airborne_ms += ms, it->pressed_ms += ms;
    if (it->climbing) return climb(self, it, controls, seconds);

    const double wanted = controls.x * settings->speed * (swimming ? WATER_RUN : 1);
    const double change = settings->acceleration * seconds;
    const double at_least = it->vx - change > wanted ? it->vx - change : wanted;
    it->vx = it->vx + change < at_least ? it->vx + change : at_least;
    /* Steering against a platform's speed takes it away, so that no leap is out of reach. */
    if (controls.x * it->carried_vx < 0)
        it->carried_vx =
            sign_of(it->carried_vx) *
            __builtin_fmax(__builtin_fabs(it->carried_vx) - __builtin_fabs(controls.x) * change, 0);
    uint8_t met;
    if (grounded) {
        it->vy = 0;
        met = move_by(self, it->vx * seconds, 0);
        if (is_supported(near, body, stance_of(body))) met |= meet_floor(self, it->vx != 0);
    } else {
        const double dy = fall(it, controls, seconds, swimming);
        met = fly(self, it, (it->vx + it->carried_vx) * seconds, dy);
    }
    if (met & side_bit(sign_of(it->vx), 0)) it->vx = 0;
    if (met & side_bit(sign_of(it->carried_vx), 0)) it->carried_vx = 0;
    if (met & side_bit(0, sign_of(it->vy))) it->vy = 0;
    return met;
}

uint8_t step_platformer(mover *self, tw_controller *platformer, tw_controls controls, double ms) {
    if (controls.jump && !platformer->jump_held) platformer->pressed_ms = 0;
    platformer->jump_held = controls.jump;
    const int slices = ms > 0 ? (int)__builtin_ceil(ms / SLICE_MS) : 0;
    uint8_t met = 0;
    for (int i = 0; i < slices; i++) met |= step_slice(self, platformer, controls, ms / slices);
    return met;
}
