#include "decisions.h"

enum { MOST_SETBACKS = 8, PATIENCE = 4 /* Ticks, and as many more for each setback. */ };
enum { REACH_STEP = 32, MOST_SEARCHED = 1 << 20 }; /* Cells. */

scout *scout_of(turn *self) {
    broadphase *real = &self->real.run.near;
    if (!self->is_scouting)
        start_scout(&self->scout, real->space, self->follower->graph, self->real.body);
    else if (real->area.right != real->area.left)
        near_of(&self->scout)->area = (rect){0};
    self->is_scouting = true, real->area = (rect){0};
    return &self->scout;
}

bool has_turn_failed(turn *self) {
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

void set_goal(tw_progress *now, tw_point foothold, tw_point place) {
    if (!now->has_goal || !is_same(foothold, now->goal)) now->least_left = now->left_at_leap = 1e30;
    now->goal = foothold, now->beyond = minus(place, foothold), now->has_goal = true;
}

way way_on(turn *self, tw_point from, bool *is_cut_off) {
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
    const bool was_blocked = self->now->is_blocked || self->now->is_over;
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
    const bool is_lame = !self->controls.x && !self->controls.y && !self->controller->vx;
    return is_lame && pace_of(self) > 0 ? wait_and_retry(self) : NO_NEWS;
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
    const bool is_first_try = !now->has_tried;
    const bool goes_in_circles = is_first_try && left >= now->left_at_leap;
    now->has_tried = true, now->left_at_leap = left;
    if (goes_in_circles && setback(self) != NO_NEWS) return TW_NO_WAY;
    if (is_first_try && !now->is_on_ladder) { /* Most leaps can be made without a halt. */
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
    if (!found.next && now->has_tried && !is_there) return approach(self, now->anchor);
    if (!found.next) return now->state = FINISHING, now->has_tried = false, THINK_AGAIN;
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
    if (now->beyond.x && stands(self) && self->real.body->y == now->anchor.y)
        now->is_on_ladder = false; /* It walks the last of the way. */
    if (now->is_on_ladder && now->beyond.x && stands_at(scout_of(self), now->anchor))
        place = now->anchor;
    if (!is_at(self, place)) return approach(self, place);
    if (self->real.body->y != place.y) { /* It is up a ladder, or on another branch of a ramp. */
        if (!is_at_ladder(&self->real.run.near, grown(box_of(self->real.body), 0, 1)))
            return now->state = GOING, now->has_tried = true, setback(self);
        return now->is_on_ladder = true, approach(self, place);
    }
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

int think(turn *self) {
    enum { MOST_THOUGHTS = 256 };
    tw_progress *now = self->now;
    tw_body *body = self->real.body;
    notice_pushes(self);
    if (body->y > self->real.run.near.space->bounds.bottom)
        return now->state = LOST, now->is_over ? TW_HAS_LANDED : TW_NO_WAY;
    int news = THINK_AGAIN;
    for (int i = 0; news == THINK_AGAIN && i < MOST_THOUGHTS && !has_turn_failed(self); i++) {
        if (now->state == LEAPING) {
            news = fly(self);
            continue;
        }
        const bool is_down = is_held(self);
        if (now->is_shaken || !is_down) now->state = LOST, now->is_shaken = false;
        if (is_down && now->is_over) return self->controller->vx == 0 ? TW_HAS_LANDED : NO_NEWS;
        if (is_down && body->leftover < 0)
            return body->leftover += self->follower->speed * TICK, NO_NEWS;
        if (is_down && now->resting_ticks) return now->resting_ticks--, NO_NEWS;
        news = now->state == LOST        ? find_self(self)
               : now->state == GOING     ? go(self)
               : now->state == FINISHING ? finish(self)
                                         : back_up(self);
    }
    return news == THINK_AGAIN ? NO_NEWS : news;
}

bool first_foothold(turn *self, tw_point *found) {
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

void start_turn(turn *self, tw_space *space, tw_follower *follower, uint32_t index,
                const double *velocities) {
    self->real = mover_for(space, index, sensed_by(&space->bodies[index]), velocities);
    self->is_scouting = false, self->controls = (tw_controls){0};
    self->follower = follower, self->now = &follower->progress;
    self->controller = follower->controller;
}
