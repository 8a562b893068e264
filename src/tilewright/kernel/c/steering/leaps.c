#include "leaps.h"

enum { LONGEST_TICKS = 20 * TW_TICKS_A_SECOND, LONGEST_LEAVING = 4 * TW_TICKS_A_SECOND };
enum { FURTHEST = 1024 }; /* Cells, along the way of one leap. */
enum { MOST_FUTILE_STROKES = 3, SWIMS_ABOVE = 4 /* Pixels over its aim. */ };

double push_for(mover *self, const tw_controller *controller, double distance, double speed) {
    const tw_settings *settings = &controller->settings;
    const double far = __builtin_fabs(distance), change = speed_change(settings);
    if (!(far > 1e-9 && change > 0 && settings->speed > 0)) return 0;
    /* The speed for this tick from which so many more ticks of braking end just there. */
    const double ticks = __builtin_floor((__builtin_sqrt(1 + 8 * far / (change * TICK)) - 1) / 2);
    const double wanted = (far / TICK + change * ticks * (ticks + 1) / 2) / (ticks + 1);
    const bool swims = is_in_water(&self->run.near, box_of(self->body));
    const double full = settings->speed * (swims ? WATER_RUN : 1);
    return sign_of(distance) * __builtin_fmin(__builtin_fmin(wanted, speed) / full, 1);
}

void come_to_rest(tw_body *body, tw_controller *controller, bool hangs) {
    body->rest_x = body->rest_y = controller->vx = controller->vy = controller->carried_vx = 0;
    controller->climbing = hangs, controller->rising = controller->jump_held = false;
    controller->pressed_ms = LONG_AGO_MS;
}

/* The jump key in water: let go at the top of each stroke, and press again. */
static bool swim(const tw_controller *controller, tw_point at, tw_flight *flight) {
    if (controller->vy < 0 || controller->jump_held)
        return controller->vy < 0 && controller->jump_held;
    const bool has_gained = !flight->has_swum || at.x != flight->best.x || at.y < flight->best.y;
    flight->futile_strokes = has_gained ? 0 : flight->futile_strokes + 1;
    flight->best =
        (tw_point){at.x, flight->has_swum ? (int32_t)lesser(at.y, flight->best.y) : at.y};
    return flight->has_swum = true;
}

flight_status pilot(mover *self, const tw_controller *controller, const tw_leap *leap,
                    tw_point anchor, tw_flight *flight, tw_controls *controls) {
    broadphase *near = &self->run.near;
    const tw_body *body = self->body;
    const tw_settings *settings = &controller->settings;
    const tw_point at = minus(corner_of_body(body), anchor);
    const double x = at.x + body->rest_x;
    const bool is_held =
        controller->climbing || (controller->vy >= 0 && is_supported(near, body, stance_of(body)));
    *controls = (tw_controls){0};
    if (++flight->ticks > (flight->phase == AIRBORNE ? LONGEST_TICKS : LONGEST_LEAVING))
        return GIVEN_UP;

    if (flight->phase == RUNNING_UP) {
        const double next_speed = __builtin_fmin(
            __builtin_fabs(controller->vx) + speed_change(settings), settings->speed);
        if (leap->kind != TW_FALL && at.x && __builtin_fabs(x) >= next_speed * TICK) {
            controls->x = -sign_of(x);
            return is_held ? UNDER_WAY : GIVEN_UP;
        }
        flight->phase = LEAVING, flight->ticks = 1;
    } else if (flight->phase == LEAVING && (!is_held || leap->kind == TW_JUMP)) {
        flight->phase = AIRBORNE;
    }
    if (flight->phase == AIRBORNE && is_held) return LANDED;

    const bool is_at_top = flight->phase == AIRBORNE && controller->vy >= 0;
    flight->is_past_gate |=
        leap->kind == TW_JUMP ? at.y <= leap->gate || is_at_top : at.y >= leap->gate;
    const double left = (flight->is_past_gate ? leap->aim.x : leap->via) - x;
    controls->x = push_for(self, controller, left, leap->pace * settings->speed);
    controls->jump = leap->kind == TW_JUMP && flight->ticks <= leap->hold;
    if (flight->phase == LEAVING) {
        if (leap->kind == TW_DROP) controls->x = 0, controls->y = 1;
        const bool is_stuck = flight->ticks > 2 && controller->vx == 0 && !controller->climbing;
        return is_stuck ? GIVEN_UP : UNDER_WAY;
    }

    const int32_t off = abs(at.x - leap->aim.x);
    if (leap->grabs && off < body->width / 2 + 2) controls->y = -1;
    if (flight->has_swum) controls->jump = controller->jump_held;
    if (at.y > leap->aim.y - (off ? SWIMS_ABOVE : 0) &&
        flight->futile_strokes < MOST_FUTILE_STROKES && is_in_water(near, box_of(body)))
        controls->jump = swim(controller, at, flight);
    return UNDER_WAY;
}

/* A move takes time for each pixel, and on a map that wraps there may be nothing to end it. */
static bool is_runaway(const scout *it, const tw_controller *controller, double pixels) {
    const tw_settings *settings = &controller->settings;
    const double next = TICK * (__builtin_fabs(controller->vx) + __builtin_fabs(controller->vy) +
                                __builtin_fabs(settings->climb_speed));
    const double most = (double)FURTHEST * it->graph->pitch.y;
    return !(settings->speed >= 0 && settings->acceleration >= 0 && settings->gravity >= 0 &&
             settings->fall_speed >= 0 && pixels + next < most &&
             2 * settings->gravity * settings->jump_height * TICK * TICK < most * most);
}

outcome try_leap(scout *it, tw_controller controller, const tw_leap *leap, tw_point anchor,
                 tw_flight flight, int32_t missed) {
    mover *self = &it->mover;
    const tw_body *body = &it->body;
    outcome result = {.highest = body->y, .lowest = body->y};
    tw_controls controls;
    flight_status status;
    self->trouble = TW_STEPPED;
    while ((status = pilot(self, &controller, leap, anchor, &flight, &controls)) == UNDER_WAY) {
        if (is_runaway(it, &controller, result.pixels)) return result;
        const tw_point before = corner_of_body(body);
        result.bumps_head |= (step_platformer(self, &controller, controls, TICK_MS) & ABOVE) != 0;
        result.ticks++, result.lowest = (int32_t)greater(result.lowest, body->y);
        result.pixels += (double)abs(body->x - before.x) + abs(body->y - before.y);
        if (near_of(it)->flags & TW_COSTLY)
            result.toll +=
                (weight_at(it, corner_of_body(body)) - 1) * controller.settings.speed * TICK;
        result.highest = (int32_t)lesser(result.highest, body->y);
        note_seen(it);
        if (body->y > missed && controller.vy > 0 && !(near_of(it)->flags & TW_WATER))
            return result;
        if (has_failed(it) || self->trouble || trespasses(it, before, corner_of_body(body)) ||
            body->y > near_of(it)->space->bounds.bottom)
            return result;
    }
    meet_bodies(it, false);
    if (status == GIVEN_UP) return result;
    const tw_point at = corner_of_body(body);
    result.lands_on_body = !(controller.climbing ? is_held_at(it, at) : stands_at(it, at));
    result.lands =
        !result.lands_on_body && foothold_at_rest(it, body, controller.vx, &result.foothold);
    return result;
}
