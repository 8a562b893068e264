#include "mover.h"

uint8_t move_by(mover *self, double dx, double dy) {
    if (!__builtin_isfinite(dx) || !__builtin_isfinite(dy)) self->trouble = TW_NOT_FINITE;
    sweep *run = &self->run;
    const int extras = self->is_stand_in ? LEANS : LEANS | NOTES_FLUSH;
    if (self->trouble || !sweep_body(run, self->body, stride_for(self->body, dx, dy), extras))
        return 0;
    if (run->near.space->report_count > run->first_report)
        add_report(&run->near, (tw_report){run->index, TW_MOVED, .flags = ALL_SIDES});
    return run->met;
}

uint8_t shift_by(mover *self, double dx, double dy) {
    tw_body *body = self->body;
    const int8_t face_x = body->face_x, face_y = body->face_y;
    const double moved_at = body->moved_at;
    const uint8_t met = move_by(self, dx, dy);
    body->face_x = face_x, body->face_y = face_y, body->moved_at = moved_at;
    return met;
}

void discount(mover *self, uint8_t sides) {
    tw_space *space = self->run.near.space;
    if (!self->trouble && space->report_count > self->run.first_report)
        space->reports[space->report_count - 1].flags &= ~sides;
}

void nudge(mover *self, int32_t dx, int32_t dy) {
    tw_body *body = self->body;
    const double rest_x = body->rest_x, rest_y = body->rest_y;
    const uint8_t flush_x = body->flush_x, flush_y = body->flush_y, ease = body->ease;
    body->rest_x = body->rest_y = 0, body->ease = 0;
    shift_by(self, dx, dy);
    discount(self, ALL_SIDES);
    body->rest_x = rest_x, body->rest_y = rest_y;
    body->flush_x = flush_x, body->flush_y = flush_y, body->ease = ease;
}

int32_t steer(mover *self, tw_controller *controller, tw_controls controls, double ms,
              uint8_t *met) {
    if (ms != ms || !__builtin_isfinite(controls.x + controls.y)) return TW_NOT_FINITE;
    if (controller->kind == TW_WALKER && controls.x == 0 && controls.y == 0) return TW_STEPPED;
    broadphase *near = &self->run.near;
    tw_body *body = self->body;
    const tw_body body_before = *body;
    const tw_controller before = *controller;
    const uint32_t reports = near->space->report_count;
    gather_round(self);
    ms = __builtin_fmin(ms, LONGEST_MS);
    if (controller->kind == TW_WALKER)
        *met = step_walker(self, controller, controls, ms);
    else if (self->velocities || fits(self, 0, 0))
        *met = step_platformer(self, controller, controls, ms);
    else
        self->trouble = TW_NEEDS_HELP;

    if (near->failed || self->trouble) {
        *body = body_before, *controller = before, near->space->report_count = reports;
        return near->failed ? TW_AGAIN : self->trouble;
    }
    if (body->x != body_before.x || body->y != body_before.y)
        tw_update_spatial_hash(near->space, (uint32_t)self->run.index);
    return TW_STEPPED;
}

int32_t tw_steer(tw_space *space, uint32_t index, tw_controller *controller, double x, double y,
                 bool jump, double ms, const double *velocities) {
    space->report_count = 0;
    if (index >= space->body_count) return TW_STEPPED;
    mover self = mover_for(space, index, UINT32_MAX, velocities);
    return steer(&self, controller, (tw_controls){.x = x, .y = y, .jump = jump}, ms, &(uint8_t){0});
}

int32_t tw_steer_many(tw_space *space, tw_batch *batch, const uint32_t *indices,
                      const tw_controls *controls, double ms, int8_t *blocked) {
    space->report_count = 0;
    for (; batch->done < batch->count; batch->done++, batch->velocities = NULL) {
        const size_t i = batch->done;
        if (indices[i] >= space->body_count) continue;
        const tw_body *body = &space->bodies[indices[i]];
        if (!body->steering.controller) return TW_NOT_BUILT_IN;
        if (body->steering.has_route) {
            if (controls[i].any_way) return TW_NOT_BUILT_IN; /* That ends its route. */
            continue;
        }
        mover self = mover_for(space, indices[i], sensed_by(body), batch->velocities);
        uint8_t met = 0;
        const int32_t result = steer(&self, body->steering.controller, controls[i], ms, &met);
        if (result != TW_STEPPED) return result;
        blocked[2 * i] = met & RIGHT ? 1 : -!!(met & LEFT);
        blocked[2 * i + 1] = met & BELOW ? 1 : -!!(met & ABOVE);
    }
    return TW_STEPPED;
}
