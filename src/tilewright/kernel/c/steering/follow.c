/* Running the followers of jump paths, a tick at a time, and giving them their goals. */
#include <string.h>

#include "decisions.h"

static void note_step(tw_follower *follower, const tw_body *body, double from_x, double from_y) {
    tw_progress *now = &follower->progress;
    const tw_controls keys = follower->controls;
    const bool is_pushing = now->state != LEAPING && (keys.x != 0 || keys.y != 0);
    const bool stayed = is_same(corner_of_body(body), follower->stepped_from);
    now->still_ticks =
        is_pushing && stayed ? (uint16_t)lesser(now->still_ticks + 1, UINT16_MAX) : 0;
    now->expected = corner_of_body(body);
    now->expected_vx = follower->controller->vx, now->expected_vy = follower->controller->vy;
    now->last_dx = body->x + (body->flush_x ? 0 : body->rest_x) - from_x;
    now->last_dy = body->y + (body->flush_y ? 0 : body->rest_y) - from_y;
    now->owed_ms -= TICK_MS;
}

static bool is_outdated(const tw_space *space, const tw_follower *follower, const tw_body *body) {
    const tw_jump_graph *graph = follower->graph;
    if (!graph) return true;
    if (follower->is_chasing) {
        if (follower->target - 1 >= space->body_count) return true;
        const tw_body *target = &space->bodies[follower->target - 1];
        if (!target->used || target->look.serial != follower->target_serial) return true;
    }
    const tw_body *model = &graph->body;
    return body->width != model->width || body->height != model->height ||
           body->collision_mask != model->collision_mask || body->climb != model->climb ||
           body->upper != model->upper || body->groups != model->groups ||
           body->passes != model->passes ||
           memcmp(&graph->settings, &follower->controller->settings, sizeof graph->settings);
}

/* One tick, which is undone if it must be tried again. */
static int32_t tick(tw_space *space, tw_follower *follower, uint32_t index,
                    const double *velocities) {
    tw_body *body = &space->bodies[index];
    const tw_progress before = follower->progress;
    const tw_controller controller = *follower->controller;
    const double rest_x = body->rest_x, rest_y = body->rest_y, leftover = body->leftover;
    const double x = body->x + (body->flush_x ? 0 : rest_x),
                 y = body->y + (body->flush_y ? 0 : rest_y);
    turn self;
    start_turn(&self, space, follower, index, velocities);
    gather_round(&self.real);
    const int news = think(&self);
    follower->controls = self.controls, follower->stepped_from = corner_of_body(body);

    int32_t result = has_turn_failed(&self) ? TW_AGAIN : TW_NOT_BUILT_IN;
    if (result != TW_AGAIN && news == NO_NEWS && body->steering.controller)
        result = steer(&self.real, follower->controller, self.controls, TICK_MS, &(uint8_t){0});
    if (result == TW_STEPPED) {
        note_step(follower, body, x, y);
    } else if (result == TW_NOT_BUILT_IN) {
        follower->is_stepping = news == NO_NEWS;
        follower->news = (uint8_t)(follower->is_stepping ? TW_WANTS_STEP : news);
        follower->progress.last_dx = rest_x, follower->progress.last_dy = rest_y;
    } else {
        follower->progress = before, *follower->controller = controller;
        body->rest_x = rest_x, body->rest_y = rest_y, body->leftover = leftover;
    }
    return result;
}

void tw_owe_time(tw_space *space, const uint32_t *indices, uint32_t count, double ms) {
    for (uint32_t i = 0; i < count; i++) {
        if (indices[i] >= space->body_count) continue;
        tw_follower *follower = space->bodies[indices[i]].steering.follower;
        if (follower) follower->progress.owed_ms += __builtin_fmin(ms, LONGEST_MS);
    }
}

int32_t tw_follow_jumps(tw_space *space, tw_batch *batch, const uint32_t *indices) {
    space->report_count = 0;
    for (; batch->done < batch->count; batch->done++, batch->velocities = NULL) {
        const uint32_t index = indices[batch->done];
        if (index >= space->body_count || !space->bodies[index].used) continue;
        tw_body *body = &space->bodies[index];
        tw_follower *follower = body->steering.follower;
        if (!follower) continue;
        tw_progress *now = &follower->progress;
        if (is_outdated(space, follower, body))
            return follower->news = TW_OUTDATED, TW_NOT_BUILT_IN;
        if (follower
                ->is_stepping) { /* `last_dx` and `last_dy` hold its fraction before the step. */
            const tw_point from = follower->stepped_from;
            note_step(follower, body, from.x + now->last_dx, from.y + now->last_dy);
            follower->is_stepping = false;
        }
        while (now->owed_ms > 1e-6) {
            const int32_t result = tick(space, follower, index, batch->velocities);
            if (result != TW_STEPPED) return result;
        }
        /* The picture is where the body was at the clock's time. */
        const double share = now->owed_ms < -1e-6 ? now->owed_ms / TICK_MS : 0;
        body->look.lag_x = now->last_dx * share, body->look.lag_y = now->last_dy * share;
    }
    return TW_STEPPED;
}

void tw_alert_followers(tw_space *space, tw_span area) {
    enum { NEARBY = 2, IN_FLIGHT = 64 }; /* Cells. */
    for (tw_body *body = space->bodies; body < space->bodies + space->body_count; body++) {
        tw_follower *follower = body->used ? body->steering.follower : NULL;
        if (!follower || !follower->graph) continue;
        tw_progress *now = &follower->progress;
        const tw_point pitch = follower->graph->pitch;
        const int32_t cells = now->state == LEAPING ? IN_FLIGHT : NEARBY;
        const rect ahead = rect_at(now->anchor.x, now->anchor.y, body->width, body->height);
        const rect concern = grown(around(box_of(body), ahead), cells * pitch.x, cells * pitch.y);
        now->is_shaken |= has_copy_meeting(space, area, concern);
    }
}

static int32_t aim(scout *it, tw_follower *follower, bool is_found, tw_point foothold,
                   tw_point place) {
    if (has_failed(it)) return TW_AGAIN;
    if (is_found) set_goal(&follower->progress, foothold, place);
    return is_found;
}

int32_t tw_aim_at_cell(tw_space *space, tw_follower *follower, tw_span cell) {
    scout it;
    tw_point place = {0, 0};
    start_scout(&it, space, follower->graph, NULL);
    const bool is_found =
        place_in_cell(&it, (rect){cell.left, cell.top, cell.right, cell.bottom}, &place);
    const tw_point foothold = is_found ? foothold_before(&it, &place) : place;
    return aim(&it, follower, is_found, foothold, place);
}

int32_t tw_aim_at_target(tw_space *space, tw_follower *follower) {
    scout it;
    tw_point foothold = {0, 0}, place = {0, 0};
    if (follower->target - 1 >= space->body_count) return false;
    start_scout(&it, space, follower->graph, NULL);
    const bool is_found = locate_target(&it, follower->target - 1, &foothold, &place);
    return aim(&it, follower, is_found, foothold, place);
}

int32_t tw_find_jump_path(tw_space *space, tw_follower *follower, uint32_t index) {
    space->report_count = 0;
    if (index >= space->body_count || !follower->graph) return 0;
    /* Nothing real may change, and the graph's body may be of another size. */
    const tw_body *real = &space->bodies[index];
    tw_body body = follower->graph->body;
    body.x = middle_of(box_of(real)) - body.width / 2,
    body.y = real->y + real->height - body.height;
    body.rest_x = real->rest_x, body.rest_y = real->rest_y;
    tw_controller controller = *follower->controller;
    tw_follower twin = *follower;
    twin.controller = &controller, twin.is_chasing = false, twin.target = 0;
    turn self;
    start_turn(&self, space, &twin, index, NULL);
    self.real.body = &body, self.real.run.body = &body;
    scout_of(&self)->real = real;

    tw_point at;
    for (bool goes_on = first_foothold(&self, &at); goes_on;) {
        const way found = way_on(&self, at, NULL);
        if (!found.exists) break;
        const tw_point place = found.next ? at : plus(at, twin.progress.beyond);
        add_report(&self.real.run.near, (tw_report){.x = place.x, .y = place.y});
        if ((goes_on = found.next)) at = plus(at, found.next->by);
    }
    if (has_turn_failed(&self)) return TW_AGAIN;
    follower->progress.reach = twin.progress.reach;
    return (int32_t)space->report_count;
}
