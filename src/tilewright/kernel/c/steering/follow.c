/* Bodies that follow a jump path, by pressing their own controller's keys. A follower holds no
 * path: it asks for the next link as it nears each foothold. */
#include <string.h>

#include "jump_search.h"

enum { LOST, GOING, FINISHING, BACKING_UP, LEAPING }; /* A follower's states. */
enum { MOST_SETBACKS = 6, PATIENCE = 8 /* Ticks, and as many more for each setback. */ };
enum { REACH_STEP = 32, MOST_SEARCHED = 1 << 20 }; /* Cells. */
enum { NO_NEWS = -1, THINK_AGAIN = -2 };

/* One tick's thinking. */
typedef struct {
    mover real;
    scout scout;
    bool is_scouting;
    tw_follower *follower;
    tw_progress *now;
    tw_controller *controller;
    tw_controls controls;
} turn;

/* The two share the space's one broadphase, so each makes the other gather again. */
static scout *scout_of(turn *self) {
    broadphase *real = &self->real.run.near;
    if (!self->is_scouting)
        start_scout(&self->scout, real->space, self->follower->graph, self->real.body);
    else if (real->area.right != real->area.left)
        near_of(&self->scout)->area = (rect){0};
    self->is_scouting = true, real->area = (rect){0};
    return &self->scout;
}

static bool has_turn_failed(turn *self) {
    return self->real.run.near.failed || (self->is_scouting && has_failed(&self->scout));
}

static way way_to(turn *self, tw_point from, tw_point goal) {
    const tw_jump_graph *graph = self->follower->graph;
    tw_point *reach = &self->now->reach;
    if (!graph->margin) return way_from(scout_of(self), from, goal, (tw_point){0, 0});
    /* It never shrinks, or the way that is being followed might leave it. */
    const tw_point by = minus(goal, corner_of_body(self->real.body));
    const int64_t x = abs(by.x) / graph->pitch.x + graph->margin + REACH_STEP - 1,
                  y = abs(by.y) / graph->pitch.y + graph->margin + REACH_STEP - 1;
    const tw_point needed = {(int32_t)(x - x % REACH_STEP), (int32_t)(y - y % REACH_STEP)};
    const tw_point both = {(int32_t)greater(needed.x, reach->x),
                           (int32_t)greater(needed.y, reach->y)};
    if (4ll * needed.x * needed.y > MOST_SEARCHED) return (way){0};
    *reach = 4ll * both.x * both.y > MOST_SEARCHED ? needed : both;
    return way_from(scout_of(self), from, goal, *reach);
}

static void set_goal(tw_progress *now, tw_point foothold, tw_point place) {
    if (!now->has_goal || !is_same(foothold, now->goal)) now->least_left = 1e30;
    now->goal = foothold, now->beyond = minus(place, foothold), now->has_goal = true;
}

/* A chaser that cannot get at its target goes on to where it last could. */
static way way_on(turn *self, tw_point from, bool *is_cut_off) {
    tw_progress *now = self->now;
    tw_point foothold, place;
    if (self->follower->is_chasing &&
        locate_target(scout_of(self), self->follower->target - 1, &foothold, &place)) {
        const way found = way_to(self, from, foothold);
        if (found.exists) return set_goal(now, foothold, place), found;
        if (is_cut_off) *is_cut_off = true;
    }
    return now->has_goal ? way_to(self, from, now->goal) : (way){0};
}

/* Try a leap from just as the body is, among the other bodies. */
static outcome rehearse(turn *self, const tw_leap *leap, tw_point anchor, tw_flight flight) {
    scout *it = scout_of(self);
    const tw_body *body = self->real.body;
    it->body.x = body->x, it->body.y = body->y;
    it->body.rest_x = body->rest_x, it->body.rest_y = body->rest_y;
    meet_bodies(it, true);
    const outcome result = try_leap(it, *self->controller, leap, anchor, flight, INT32_MAX);
    meet_bodies(it, false);
    it->body.upper = it->graph->body.upper;
    return result;
}

/* The cost that is left after a leap; infinite if it leads nowhere. */
static double left_after(turn *self, outcome result) {
    const way found = result.lands ? way_on(self, result.foothold, NULL) : (way){0};
    return found.exists ? found.left + result.toll : __builtin_inf();
}

static void begin_leap(tw_progress *now, tw_leap leap, tw_point anchor, tw_flight flight) {
    now->leap = leap, now->anchor = anchor, now->flight = flight;
    now->state = LEAPING, now->is_shaken = false;
}

/* Off the graph, or held up: take the best of a fan of leaps, if it leaves less than `limit` to go.
 * In the air, any landing is better than none. */
static bool improvise(turn *self, bool is_airborne, double limit) {
    static const int8_t columns[] = {0, 1, -1, 2, -2, 3, -3, 4, -4, 6, -6, 64, -64};
    const tw_point here = corner_of_body(self->real.body), pitch = self->follower->graph->pitch;
    const tw_flight flight = {.phase = is_airborne ? AIRBORNE : RUNNING_UP};
    self->now->was_shaken |= is_airborne;
    tw_leap best = {.aim.y = FAR_AWAY, .kind = TW_FALL}; /* It presses nothing. */
    double least = __builtin_inf();
    if (is_airborne) {
        const outcome result = rehearse(self, &best, here, flight);
        if (left_after(self, result) < limit)
            return begin_leap(self->now, best, here, flight), true;
        if (result.lands || result.lands_on_body) least = 1e30;
    }
    for (size_t i = 0; i < 2 * sizeof columns && !has_turn_failed(self); i++) {
        const int32_t x = columns[i / 2] * pitch.x;
        const bool is_other = i & 1;
        const tw_leap leap = {.via = x,
                              .aim = {x, -pitch.y},
                              .pace = 1,
                              .hold = FULL_HOLD,
                              .kind = is_airborne || is_other ? TW_FALL : TW_JUMP,
                              .grabs = is_airborne && is_other};
        const outcome result = rehearse(self, &leap, here, flight);
        const double left = left_after(self, result);
        /* The time counts double, so that it takes no longer a leap than it must. */
        const double cost =
            left < limit ? left + 2 * result.ticks * TICK * self->follower->graph->settings.speed
            : is_airborne && result.lands ? 1e30
                                          : __builtin_inf();
        if (cost < least) least = cost, best = leap;
    }
    if (!is_airborne && least == __builtin_inf()) return false;
    return begin_leap(self->now, best, here, flight), true;
}

/* A chaser says so once, and goes on trying. */
static int no_way(turn *self) {
    const bool was_blocked = self->now->is_blocked;
    self->now->is_blocked = self->follower->is_chasing;
    return was_blocked ? NO_NEWS : TW_NO_WAY;
}

static int setback(turn *self) {
    tw_progress *now = self->now;
    now->setbacks += now->setbacks < MOST_SETBACKS;
    return now->setbacks == MOST_SETBACKS ? no_way(self) : NO_NEWS;
}

static int wait_and_retry(turn *self) {
    self->now->state = LOST, self->now->resting_ticks = PATIENCE * (self->now->setbacks + 1);
    return setback(self);
}

static bool stands(turn *self) {
    const tw_body *body = self->real.body;
    return self->controller->vy >= 0 && is_supported(&self->real.run.near, body, stance_of(body));
}

static bool is_held(turn *self) {
    return stands(self) || (self->controller->climbing &&
                            is_at_ladder(&self->real.run.near, box_of(self->real.body)));
}

static bool touches_target(const turn *self) {
    if (!self->follower->target) return false;
    const tw_space *space = self->real.run.near.space;
    const tw_body *target = &space->bodies[self->follower->target - 1];
    return target->used && target->look.serial == self->follower->target_serial &&
           has_copy_in(space, target, grown(box_of(self->real.body), 1, 1));
}

static int arrive(turn *self) {
    if (self->follower->is_chasing) return NO_NEWS;
    come_to_rest(self->real.body, self->controller, !stands(self));
    return TW_GOT_THERE;
}

static int find_self(turn *self) {
    tw_progress *now = self->now;
    const tw_body *body = self->real.body;
    const tw_point here = corner_of_body(body);
    if (!fits(&self->real, 0, 0)) return wait_and_retry(self);
    const bool is_standing = stands(self), is_airborne = !is_held(self);
    scout *it = scout_of(self);
    if (is_airborne || (is_standing && !stands_at(it, here))) {
        if (!is_airborne && touches_target(self)) return arrive(self);
        return improvise(self, is_airborne, __builtin_inf()) ? THINK_AGAIN : wait_and_retry(self);
    }
    foothold_at_rest(it, body, self->controller->vx, &now->anchor);
    now->state = GOING, now->is_on_ladder = !is_standing, now->may_turn = true;
    now->has_tried = now->is_shaken = false;
    return THINK_AGAIN;
}

/* Whether it is at a place, and slow enough to stop there. On the ground only x counts. */
static bool is_at(const turn *self, tw_point place) {
    const tw_body *body = self->real.body;
    const tw_controller *controller = self->controller;
    return body->x == place.x && (body->y == place.y || !self->now->is_on_ladder) &&
           __builtin_fabs(controller->vx) <= speed_change(&controller->settings);
}

static double pace_of(const turn *self) {
    return self->now->is_flat_out ? __builtin_inf() : self->follower->speed;
}

static double climbing_step(const turn *self) {
    return __builtin_fmin(self->controller->settings.climb_speed, pace_of(self)) * TICK;
}

/* On a ladder it goes across first, and then up or down. */
static void climb_towards(turn *self, tw_point place) {
    const tw_body *body = self->real.body;
    const bool across = place.x != body->x;
    const double left =
        across ? place.x - body->x - body->rest_x : place.y - body->y - body->rest_y;
    const double full = self->controller->settings.climb_speed * TICK;
    double push = __builtin_fmin(__builtin_fabs(left), climbing_step(self)) / full;
    if (!(push > 0)) return;
    if (!across && (!self->controller->climbing || stands(self)))
        push = __builtin_fmax(push, HELD + 0.01); /* To take hold, or keep it past a platform. */
    *(across ? &self->controls.x : &self->controls.y) = sign_of(left) * push;
}

static int approach(turn *self, tw_point place) {
    tw_progress *now = self->now;
    const tw_body *body = self->real.body;
    const bool is_stopped =
        now->is_on_ladder ? now->still_ticks * climbing_step(self) > 2 : self->controller->vx == 0;
    if (is_stopped && now->still_ticks > PATIENCE * (now->setbacks + 1)) {
        now->still_ticks = 0;
        if (touches_target(self)) return arrive(self);
        const way found = way_on(self, now->anchor, NULL);
        const int news = setback(self);
        if (news == NO_NEWS && found.exists && !improvise(self, false, found.left + 1e-6))
            now->state = LOST;
        return news;
    }
    if (now->is_on_ladder)
        climb_towards(self, place);
    else
        self->controls.x = push_for(&self->real, self->controller, place.x - body->x - body->rest_x,
                                    pace_of(self));
    return NO_NEWS;
}

/* From rest, as the leap was found. Only another body or an edit can spoil it. */
static int launch(turn *self, tw_leap leap) {
    come_to_rest(self->real.body, self->controller, !stands(self));
    const outcome result = rehearse(self, &leap, self->now->anchor, (tw_flight){0});
    if (!result.lands_on_body && left_after(self, result) == __builtin_inf())
        return wait_and_retry(self);
    self->now->was_shaken = result.lands_on_body;
    begin_leap(self->now, leap, self->now->anchor, (tw_flight){0});
    return THINK_AGAIN;
}

static int take_leap(turn *self, tw_leap leap, double left, bool is_there) {
    tw_progress *now = self->now;
    if (!now->has_tried && !now->is_on_ladder) { /* Most leaps can be made without a halt. */
        now->has_tried = true;
        const tw_point goal = now->goal;
        const outcome result = rehearse(self, &leap, now->anchor, (tw_flight){0});
        if (!result.toll && left_after(self, result) < left && is_same(goal, now->goal))
            return begin_leap(now, leap, now->anchor, (tw_flight){0}), THINK_AGAIN;
    }
    if (leap.start && (is_there || !now->is_on_ladder))
        return now->leap = leap, now->state = BACKING_UP, now->is_on_ladder = false, THINK_AGAIN;
    return is_there ? launch(self, leap) : approach(self, now->anchor);
}

/* Whether it must decide now what to do at its foothold, so as to be able to stop there. */
static bool is_near(const turn *self) {
    const tw_body *body = self->real.body;
    const tw_point by = minus(self->now->anchor, corner_of_body(body));
    if (self->now->is_on_ladder) return abs(by.x) + abs(by.y) <= climbing_step(self) + 1;
    const tw_settings *settings = &self->controller->settings;
    const double speed =
        __builtin_fmin(__builtin_fabs(self->controller->vx) + speed_change(settings),
                       __builtin_fmax(settings->speed, __builtin_fabs(self->controller->vx)));
    return abs(by.x) <= braking_distance(settings, speed) + speed * TICK + 1;
}

/* Whether it may make for the end of a walk or a climb before it is at the start. */
static bool may_go_on(const turn *self, const jump_link *next) {
    const tw_progress *now = self->now;
    const tw_point by = minus(now->anchor, corner_of_body(self->real.body));
    if ((next->leap.kind == TW_CLIMB) != now->is_on_ladder) return false;
    if (now->is_on_ladder && (next->by.x ? by.y : by.x)) return false;
    return now->may_turn ||
           (now->is_on_ladder ? by.x * next->by.x + by.y * next->by.y : by.x * next->by.x) >= 0;
}

static int go(turn *self) {
    tw_progress *now = self->now;
    tw_body *body = self->real.body;
    if (!now->may_turn && !is_near(self)) return approach(self, now->anchor);
    const bool is_there = is_at(self, now->anchor);
    if (is_there && body->y != now->anchor.y) return wait_and_retry(self);

    bool is_cut_off = false;
    const way found = way_on(self, now->anchor, &is_cut_off);
    if (!found.exists) {
        now->may_turn = false;
        return is_there ? no_way(self) : approach(self, now->anchor);
    }
    if (found.left < now->least_left)
        now->least_left = found.left, now->setbacks = 0, now->is_blocked &= is_cut_off;
    if (!found.next) return now->state = FINISHING, THINK_AGAIN;
    const jump_link next = *found.next;
    if (next.leap.kind > TW_CLIMB) {
        now->may_turn = false;
        return take_leap(self, next.leap, found.left, is_there);
    }
    if (!is_there && !may_go_on(self, &next))
        return now->may_turn = false, approach(self, now->anchor);
    if (is_there && (next.leap.kind == TW_CLIMB) != now->is_on_ladder)
        come_to_rest(body, self->controller, !stands(self));
    now->anchor = plus(now->anchor, next.by), now->is_on_ladder = next.leap.kind == TW_CLIMB;
    now->may_turn = now->has_tried = false;
    return THINK_AGAIN;
}

static int finish(turn *self) {
    tw_progress *now = self->now;
    bool is_cut_off = false;
    const way found = way_on(self, now->anchor, &is_cut_off);
    if (!found.exists || found.next) return now->state = GOING, now->may_turn = true, THINK_AGAIN;
    now->is_blocked &= is_cut_off || now->setbacks;
    tw_point place = plus(now->anchor, now->beyond);
    if (now->is_on_ladder && stands_at(scout_of(self), now->anchor) && now->beyond.x) {
        if (!is_at(self, now->anchor)) { /* It walks the last of the way. */
            if (!stands(self) || self->real.body->y != now->anchor.y)
                return approach(self, now->anchor);
        }
        now->is_on_ladder = false;
    }
    if (!is_at(self, place)) return approach(self, place);
    if (self->real.body->y != place.y) return now->is_on_ladder = true, approach(self, place);
    return is_cut_off ? no_way(self) : arrive(self);
}

static int back_up(turn *self) {
    const tw_point start = {self->now->anchor.x + self->now->leap.start, 0};
    return is_at(self, start) ? launch(self, self->now->leap) : approach(self, start);
}

static int fly(turn *self) {
    tw_progress *now = self->now;
    if (now->is_shaken) {
        now->is_shaken = false, now->was_shaken = true;
        const outcome result = rehearse(self, &now->leap, now->anchor, now->flight);
        if (left_after(self, result) == __builtin_inf() && !(now->is_over && result.lands))
            return now->state = LOST, THINK_AGAIN;
    }
    const flight_status status = pilot(&self->real, self->controller, &now->leap, now->anchor,
                                       &now->flight, &self->controls);
    if (status == UNDER_WAY) return NO_NEWS;
    const bool went_wrong = now->was_shaken || status == GIVEN_UP;
    now->state = LOST, now->was_shaken = false;
    const int news = went_wrong ? setback(self) : NO_NEWS;
    return news == NO_NEWS && status == LANDED ? THINK_AGAIN : news;
}

/* Notice anything else that has moved it, or changed its speed. */
static void notice_pushes(turn *self) {
    tw_progress *now = self->now;
    const tw_point here = corner_of_body(self->real.body);
    if (is_same(here, now->expected) && now->expected_vx == self->controller->vx &&
        now->expected_vy == self->controller->vy)
        return;
    const tw_point pushed = displacement(self->real.run.near.space, now->expected, here);
    now->anchor = plus(now->anchor, minus(minus(here, now->expected), pushed)); /* Over a seam. */
    now->is_shaken |= pushed.x || pushed.y || now->expected_vx != self->controller->vx ||
                      now->expected_vy != self->controller->vy;
    now->expected = here;
}

/* Choose this tick's controls, or return news. */
static int think(turn *self) {
    enum { MOST_THOUGHTS = 256 };
    tw_progress *now = self->now;
    tw_body *body = self->real.body;
    notice_pushes(self);
    if (body->y > self->real.run.near.space->bounds.bottom)
        return now->state = LOST, now->is_over ? TW_HAS_LANDED : no_way(self);
    int news = THINK_AGAIN;
    for (int i = 0; news == THINK_AGAIN && i < MOST_THOUGHTS && !has_turn_failed(self); i++) {
        if (now->state == LEAPING) {
            news = fly(self);
            continue;
        }
        const bool is_down = is_held(self);
        if (now->is_shaken || !is_down) now->state = LOST, now->is_shaken = false;
        if (is_down && now->is_over) return self->controller->vx == 0 ? TW_HAS_LANDED : NO_NEWS;
        if (is_down && body->credit < 0)
            return body->credit += self->follower->speed * TICK, NO_NEWS;
        if (is_down && now->resting_ticks) return now->resting_ticks--, NO_NEWS;
        news = now->state == LOST        ? find_self(self)
               : now->state == GOING     ? go(self)
               : now->state == FINISHING ? finish(self)
                                         : back_up(self);
    }
    return news == THINK_AGAIN ? NO_NEWS : news;
}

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
           body->upper != model->upper ||
           memcmp(&graph->settings, &follower->controller->settings, sizeof graph->settings);
}

static void start_turn(turn *self, tw_space *space, tw_follower *follower, uint32_t index,
                       const double *rises) {
    self->real = mover_for(space, index, sensed_by(&space->bodies[index]), rises);
    self->is_scouting = false, self->controls = (tw_controls){0};
    self->follower = follower, self->now = &follower->progress;
    self->controller = follower->controller;
}

/* One tick, which is undone if it must be tried again. */
static int32_t tick(tw_space *space, tw_follower *follower, uint32_t index, const double *rises) {
    tw_body *body = &space->bodies[index];
    const tw_progress before = follower->progress;
    const tw_controller controller = *follower->controller;
    const double rest_x = body->rest_x, rest_y = body->rest_y, credit = body->credit;
    const double x = body->x + (body->flush_x ? 0 : rest_x),
                 y = body->y + (body->flush_y ? 0 : rest_y);
    turn self;
    start_turn(&self, space, follower, index, rises);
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
        body->rest_x = rest_x, body->rest_y = rest_y, body->credit = credit;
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
    for (; batch->done < batch->count; batch->done++, batch->rises = NULL) {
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
            const int32_t result = tick(space, follower, index, batch->rises);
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
    return aim(&it, follower, is_found, is_found ? nearest_foothold(&it, place) : place, place);
}

int32_t tw_aim_at_target(tw_space *space, tw_follower *follower) {
    scout it;
    tw_point foothold = {0, 0}, place = {0, 0};
    if (follower->target - 1 >= space->body_count) return false;
    start_scout(&it, space, follower->graph, NULL);
    const bool is_found = locate_target(&it, follower->target - 1, &foothold, &place);
    return aim(&it, follower, is_found, foothold, place);
}

/* The foothold where a body will next stand, given what it is doing. */
static bool first_foothold(turn *self, tw_point *found) {
    tw_progress *now = self->now;
    tw_body *body = self->real.body;
    notice_pushes(self);
    for (int32_t n = 0; n < body->height && !fits(&self->real, 0, 0); n++) body->y--;
    if (now->state != LEAPING || now->is_shaken) now->state = LOST, find_self(self);
    if (now->state == GOING) return *found = now->anchor, true;
    if (now->state != LEAPING) return false;
    const outcome result = rehearse(self, &now->leap, now->anchor, now->flight);
    if (!result.lands_on_body) return *found = result.foothold, result.lands;
    if (!place_under(&self->scout, &self->scout.body, found)) return false;
    return *found = nearest_foothold(&self->scout, *found), true;
}

int32_t tw_find_jump_path(tw_space *space, tw_follower *follower, uint32_t index) {
    space->report_count = 0;
    if (index >= space->body_count) return 0;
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
