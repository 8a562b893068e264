/* Each floor and ladder within reach suggests a few leaps, the plainest first. Every leap is
 * tried, and links to wherever it really lands. */
#include "jump_links.h"

#include "floors.h"

enum { LEAP_PENALTY = 10 };                    /* Pixels, so that it walks where it can. */
enum { LEAST_ROWS_DOWN = 8, MOST_CELLS = 48 }; /* How far it looks for floors. */
/* For the leaps from one foothold, counting each tick and each quarter of a cell that is moved.
 * Only a controller with a vast reach or a very slow fall meets it, and loses its furthest floors.
 */
enum { MOST_WORK = 4000 };

#define JUMP_WEIGHT 1.25 /* So that it jumps no higher than it must. */

typedef struct {
    scout *it;
    const tw_settings *settings;
    tw_point from;
    jump_link *links;
    uint32_t count;
    bool hangs, swims;
    bool is_edge[2];   /* To the left and right: whether it can step off there. */
    bool is_hazard[2]; /* Whether what lies next costs more, or is to be avoided. */
    int32_t run_up[2]; /* The `start` of a leap in each direction. */
    int32_t lowest;    /* That any leap has gone, from `from`. */
    int32_t highest;   /* That the latest jumps have, and whether they met a ceiling. */
    bool bumped_head;
    double work;
} survey;

/* Under a sixteenth of a pixel. With no ties, a path does not depend on earlier searches. */
static uint64_t tie_break(const survey *self, tw_point by) {
    const tw_point period = near_of(self->it)->space->period, origin = self->it->graph->origin;
    uint64_t hash = (uint64_t)wrapped((int64_t)self->from.x - origin.x, period.x);
    const int64_t more[] = {wrapped((int64_t)self->from.y - origin.y, period.y), by.x, by.y, 0};
    for (int i = 0; i < 4; i++)
        hash = (hash ^ hash >> 29) * 0x9E3779B97F4A7C15u + (uint64_t)more[i];
    return hash >> 44;
}

static void add_link(survey *self, tw_point to, double pixels, tw_leap leap) {
    const tw_point by = minus(to, self->from);
    if (!by.x && !by.y) return;
    pixels += (weight_at(self->it, to) - 1) * self->it->graph->pitch.x;
    const int64_t cost = (int64_t)(__builtin_fmin(pixels, 1e6) * COST_OF_PIXEL);
    const jump_link found = {
        by, greater(cost, (int64_t)least_cost(by.x, by.y)) + tie_break(self, by), 0, leap};
    for (jump_link *each = self->links; each < self->links + self->count; each++)
        if (is_same(each->by, by)) {
            if (found.cost < each->cost) *each = found;
            return;
        }
    if (self->count < MOST_LINKS) self->links[self->count++] = found;
}

/* Try a leap, and link to where it lands. Returns whether that is on `wanted`. */
static bool attempt(survey *self, tw_leap leap, const floor_span *wanted) {
    scout *it = self->it;
    tw_point start = self->from;
    if (self->work > MOST_WORK) return false;
    while (start.x != self->from.x + leap.start)
        if (step_along(it, &start, sign_of(leap.start), 0) != MOVED_ON) return false;
    tw_controller controller = {*self->settings, .kind = TW_PLATFORMER};
    it->body.x = start.x, it->body.y = start.y, it->body.upper = it->graph->body.upper;
    come_to_rest(&it->body, &controller, self->hangs);
    /* From an edge there may be water below, or another floor worth knowing of. */
    const bool is_edge = self->is_edge[0] || self->is_edge[1];
    const int32_t missed =
        wanted && !is_edge && !self->swims
            ? self->from.y + wanted->lowest + floor_of(self->settings->corner_correction) + 1
            : INT32_MAX;
    const outcome result = try_leap(it, controller, &leap, self->from, (tw_flight){0}, missed);
    it->body.upper = it->graph->body.upper;
    self->lowest = (int32_t)greater(self->lowest, result.lowest - self->from.y);
    self->bumped_head |= result.bumps_head;
    self->work += result.ticks + 4 * (result.pixels + abs(leap.start)) / it->graph->pitch.x;
    self->highest = (int32_t)lesser(self->highest, result.highest - self->from.y);
    if (!result.lands) return false;
    const double ticks = result.ticks * (leap.kind == TW_JUMP ? JUMP_WEIGHT : 1);
    const double pixels = ticks * TICK * self->settings->speed + abs(leap.start) / 2.0;
    add_link(self, result.foothold, pixels + result.toll + LEAP_PENALTY, leap);
    return wanted && is_on_floor(it, wanted, minus(result.foothold, self->from));
}

static tw_leap leap_to(int kind, int32_t x, int32_t y) {
    return (tw_leap){.via = x, .aim = {x, y}, .pace = 1, .hold = FULL_HOLD, .kind = (uint8_t)kind};
}

/* Step just off an edge, and turn for `x` only when too low to be eased back up. */
static tw_leap fall_round(const survey *self, int side, int32_t x, int32_t y) {
    tw_leap leap = leap_to(TW_FALL, x, y);
    leap.via = side, leap.gate = floor_of(self->settings->corner_correction) + 1;
    return leap;
}

static tw_leap with_run_up(const survey *self, tw_leap leap) {
    leap.start = self->run_up[leap.via > 0];
    return leap;
}

static double seconds_to_fall(const tw_settings *settings, double depth) {
    const double fastest = settings->fall_speed, gravity = settings->gravity;
    if (!(depth > 0)) return 0;
    if (2 * gravity * depth <= fastest * fastest) return __builtin_sqrt(2 * depth / gravity);
    return depth / fastest + fastest / (2 * gravity);
}

/* Of a jump so high, until it is `y` below where it began. */
static double seconds_in_air(const tw_settings *settings, double height, double y) {
    return __builtin_sqrt(2 * height / settings->gravity) + seconds_to_fall(settings, height + y);
}

/* The ticks to hold the key for, to jump so high. */
static uint16_t hold_for(const tw_settings *settings, double height) {
    const double gravity = settings->gravity, spare = settings->jump_height - height;
    if (!(spare > 0)) return FULL_HOLD;
    const double lost = __builtin_sqrt(2 * gravity * settings->jump_height) -
                        __builtin_sqrt(2 * gravity * spare / (1 - CUT_JUMP * CUT_JUMP));
    return (uint16_t)lesser(greater(floor_of(lost / gravity / TICK) + 1, 1), FULL_HOLD);
}

/* The jumps for a floor whose nearest place is `edge` across. */
static bool jump_to(survey *self, const floor_span *floor, tw_leap leap, int32_t edge) {
    const tw_settings *settings = self->settings;
    const double speed = settings->speed, lag = speed / settings->acceleration;
    const double full_range = speed * seconds_in_air(settings, settings->jump_height, leap.aim.y);
    const double far = abs(leap.aim.x), least_height = greater(-leap.aim.y, 0);
    const double slack = settings->corner_correction + 2 * speed * TICK;
    if (!self->swims && !(abs(edge) <= full_range + slack)) return false;
    self->bumped_head = false, self->highest = 0;

    /* No higher or faster than it need be, which looks the most natural. */
    const double height = least_height + self->it->body.height / 2.0 + far / 4;
    const double seconds =
        seconds_in_air(settings, __builtin_fmin(height, settings->jump_height), leap.aim.y) - lag;
    if (!self->swims && far < speed * seconds) {
        tw_leap hop = leap;
        hop.hold = hold_for(settings, height);
        hop.pace = __builtin_fmax(far / (speed * seconds), 0.4);
        if (attempt(self, hop, floor)) return true;
    }
    if ((self->swims || abs(edge) <= full_range + slack - speed * lag / 3) &&
        attempt(self, leap, floor))
        return true;
    /* A ceiling that keeps it far too low is there for every jump. */
    if (self->bumped_head && self->highest > leap.aim.y + self->it->graph->pitch.y &&
        !floor->is_ladder)
        return false;
    if (leap.via) leap = with_run_up(self, leap);
    if (leap.start && attempt(self, leap, floor)) return true;
    if (self->highest > leap.aim.y + settings->corner_correction) return false;
    /* Under a low ceiling a lower jump goes further. */
    for (int quarters = 2; self->bumped_head && leap.via && quarters >= 0; quarters--) {
        const double spare = settings->jump_height - least_height;
        if (!(spare > 0)) break;
        self->bumped_head = false;
        leap.hold = hold_for(settings, least_height + spare * quarters / 4);
        if (attempt(self, leap, floor)) return true;
    }
    return false;
}

/* Where there is room to land at speed, it need not slow down in the air. */
static bool run_onto(survey *self, const floor_span *floor, tw_leap leap, int32_t edge) {
    const tw_settings *settings = self->settings;
    const int way = sign_of(leap.aim.x);
    const double height =
        __builtin_fmin(greater(-leap.aim.y, 0) + self->it->body.height / 2.0 + abs(edge) / 3.0,
                       settings->jump_height);
    const double range = settings->speed * seconds_in_air(settings, height, leap.aim.y);
    if (self->swims || !self->run_up[way > 0] || edge * way <= 0 || !(abs(edge) < range))
        return false;
    /* Too near a ledge, it would meet the wall before it had risen. */
    if (leap.via != leap.aim.x && abs(edge) < range / 4) return false;
    leap.via = leap.aim.x = floor->ends[way > 0].x - way * self->it->body.width / 2;
    leap.hold = hold_for(settings, height);
    return attempt(self, with_run_up(self, leap), floor);
}

/* A blind jump does not count, since it is higher than it need be. */
static bool is_linked(survey *self, const floor_span *floor) {
    for (const jump_link *each = self->links; each < self->links + self->count; each++)
        if (each->leap.kind != TW_JUMP && is_on_floor(self->it, floor, each->by)) return true;
    return false;
}

/* Go for a floor by its end that faces `-way`. */
static bool leap_at_end(survey *self, const floor_span *floor, int way) {
    const tw_settings *settings = self->settings;
    tw_point end = plus(self->from, floor->ends[way < 0]);
    for (int32_t n = 0; !floor->is_ladder && n < self->it->graph->pitch.x; n++)
        if (step_along(self->it, &end, -way, 0) != MOVED_ON) break;
    end = minus(end, self->from);
    const int32_t width = abs(floor->ends[way > 0].x - end.x);
    const int32_t aim = end.x + way * (int32_t)lesser(width / 2 + 2, self->it->body.width + 2);
    tw_leap leap = leap_to(TW_JUMP, floor->is_ladder ? end.x : aim, end.y);
    leap.grabs = floor->is_ladder;
    const bool is_edge = self->is_edge[leap.aim.x > 0];
    const int32_t y = floor->is_ladder ? floor->lowest : end.y;

    if (y > 0 && is_edge &&
        abs(end.x) <= settings->speed * (seconds_to_fall(settings, y) + 2 * TICK) + 1) {
        tw_leap fall = leap;
        fall.kind = TW_FALL;
        if (attempt(self, fall, floor)) return true;
        if (self->run_up[fall.via > 0] && attempt(self, with_run_up(self, fall), floor))
            return true;
    }
    if (end.y >= 0 && !is_edge && !self->swims) return false;
    if (floor->is_ladder) leap.aim.y = y;
    if (end.y < 0 && !floor->is_open) leap.via = end.x - way, leap.gate = end.y;
    const bool is_long = !floor->is_ladder && width >= 2 * self->it->graph->pitch.x;
    return (is_long && run_onto(self, floor, leap, end.x)) || jump_to(self, floor, leap, end.x);
}

static void leap_at(survey *self, const floor_span *floor) {
    const tw_point left = floor->ends[0], right = floor->ends[1];
    if (!floor->is_ladder && is_linked(self, floor)) return;
    const int32_t spacing = self->it->graph->pitch.x / 2;
    const int way = left.x > 0 ? 1 : right.x < 0 ? -1 : 0;
    const tw_point nearest = way ? floor->ends[way < 0] : (tw_point){0, floor->y_over};
    if (way && leap_at_end(self, floor, way)) return;

    if (nearest.y > 0) { /* It lies back under the floor that it is on. */
        const int32_t x = nearest.x + way * (int32_t)lesser((right.x - left.x) / 2, spacing);
        tw_leap leap = leap_to(TW_DROP, x, nearest.y);
        leap.grabs = floor->is_ladder;
        if (way && !self->hangs && can_drop(near_of(self->it), box_on(self->it, self->from)))
            attempt(self, leap, NULL);
        for (int side = -1; side <= 1; side += 2) {
            if (!self->is_edge[side > 0] || side == way || self->hangs) continue;
            leap = fall_round(self, side, x, nearest.y), leap.grabs = floor->is_ladder;
            attempt(self, leap, NULL);
        }
    } else if (!way) { /* It is overhead: go up through it, or out and round an end. */
        tw_leap leap = leap_to(TW_JUMP, 0, floor->is_ladder ? floor->lowest : nearest.y);
        leap.grabs = floor->is_ladder;
        if (floor->is_open && jump_to(self, floor, leap, 0)) return;
        for (int side = -1; side <= 1 && !floor->is_ladder; side += 2)
            if ((self->is_edge[side > 0] || abs(floor->ends[side > 0].x) <= spacing) &&
                leap_at_end(self, floor, -side))
                return;
    }
}

static void link_along(survey *self, int dx, int dy) {
    const tw_settings *settings = self->settings;
    const bool climbs = dy || self->hangs;
    const double speed =
        climbs ? settings->climb_speed : settings->speed * (self->swims ? WATER_RUN : 1);
    const tw_point to = next_foothold(self->it, self->from, dx, dy), by = minus(to, self->from);
    /* There is nothing to gain by hanging from the side of a ladder. */
    const bool is_idle =
        dx && self->hangs && !is_on_column(self->it, to) && !stands_at(self->it, to);
    if (!is_idle && speed > 0 && (climbs || settings->acceleration > 0))
        add_link(self, to, abs(dx ? by.x : by.y) * settings->speed / speed,
                 (tw_leap){.kind = climbs ? TW_CLIMB : TW_WALK});
    if (!dx) return;
    tw_point at = self->from;
    self->is_hazard[dx > 0] = weight_at(self->it, to) > weight_at(self->it, at) ||
                              trespasses(self->it, at, plus(to, (tw_point){dx, 0}));
    self->is_edge[dx > 0] = self->hangs || step_along(self->it, &at, dx, 0) == AT_BRINK;
}

static void find_run_up(survey *self, int way) {
    const double speed = self->settings->speed;
    const double wanted = braking_distance(self->settings, speed) + 2 * speed * TICK;
    tw_point at = self->from;
    for (int32_t n = 0; !self->hangs && n < wanted && n < MOST_CELLS * self->it->graph->pitch.x;
         n++)
        if (step_along(self->it, &at, -way, 0) != MOVED_ON) break;
    self->run_up[way > 0] = at.x - self->from.x;
}

/* Leaps with no aim, which show how far down it is worth looking. */
static void leap_blindly(survey *self) {
    scout *it = self->it;
    const rect box = box_on(it, self->from);
    tw_point below = self->from;
    const progress down = step_along(it, &below, 0, 1);
    if (self->hangs ? down == AT_BRINK : down != MOVED_ON && can_drop(near_of(it), box))
        attempt(self, leap_to(TW_DROP, 0, FAR_AWAY), NULL);
    for (int side = -1; side <= 1; side += 2) {
        if (!self->is_edge[side > 0]) continue;
        const int32_t pitch = it->graph->pitch.x;
        attempt(self, leap_to(TW_FALL, side * pitch, FAR_AWAY), NULL);
        attempt(self, with_run_up(self, leap_to(TW_JUMP, side * FAR_AWAY, 0)), NULL);
        if (self->hangs) continue;
        attempt(self, fall_round(self, side, side, FAR_AWAY), NULL);
        attempt(self, with_run_up(self, leap_to(TW_FALL, side * FAR_AWAY, FAR_AWAY)), NULL);
        /* A hole that it only just fits is too narrow to show among the floors. */
        if (!stands_at(it, plus(self->from, (tw_point){side * (pitch / 2 + 1), 0}))) continue;
        tw_leap hop = leap_to(TW_JUMP, side * pitch, 0);
        hop.hold = hold_for(self->settings, it->graph->pitch.y / 2.0);
        attempt(self, hop, NULL);
    }
}

/* Over something on its own floor: up first, and then across. */
static void leap_over(survey *self, int side) {
    enum { WIDEST = 6 }; /* Cells. */
    const tw_point pitch = self->it->graph->pitch;
    for (int32_t cells = 2; cells <= WIDEST; cells++) {
        tw_leap leap = leap_to(TW_JUMP, side * cells * pitch.x, 0);
        attempt(self, with_run_up(self, leap), NULL);
        leap.via = 0, leap.gate = -pitch.y;
        attempt(self, leap, NULL);
    }
}

/* Where floors are worth looking for, from the foothold. */
static rect area_in_reach(const survey *self) {
    const tw_settings *settings = self->settings;
    const tw_point pitch = self->it->graph->pitch;
    const bool is_edge = self->is_edge[0] || self->is_edge[1];
    const double up = self->swims ? FAR_AWAY : settings->jump_height + settings->corner_correction;
    const int64_t down =
        lesser(greater(self->lowest, is_edge * LEAST_ROWS_DOWN * pitch.y), MOST_CELLS * pitch.y);
    const double across = settings->speed * seconds_in_air(settings, settings->jump_height, down);
    const int32_t x = (int32_t)lesser(floor_of(across) + pitch.x, MOST_CELLS * pitch.x);
    return (rect){-x, -(int32_t)lesser(floor_of(up) + 1, MOST_CELLS * pitch.y), x + 1,
                  (int32_t)down + 1};
}

static int32_t distance_to(const floor_span *floor) {
    return (int32_t)(greater(greater(floor->ends[0].x, -floor->ends[1].x), 0) +
                     greater(greater(floor->highest, -floor->lowest), 0));
}

/* An insertion sort, since `qsort` may order equals differently on each system. */
static void put_nearest_first(floor_span *floors, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        const floor_span floor = floors[i];
        uint32_t at = i;
        for (; at && distance_to(&floors[at - 1]) > distance_to(&floor); at--)
            floors[at] = floors[at - 1];
        floors[at] = floor;
    }
}

uint32_t find_links(scout *it, tw_point from, jump_link links[MOST_LINKS]) {
    const tw_settings *settings = &it->graph->settings;
    survey self = {.it = it, .settings = settings, .from = from, .links = links};
    it->seen = grown(box_on(it, from), 1, 1);
    if (!fits_at(it, from) || !is_held_at(it, from)) return 0;
    self.hangs = !stands_at(it, from), self.swims = is_in_water(near_of(it), box_on(it, from));
    for (int way = -1; way <= 1; way += 2) link_along(&self, way, 0), link_along(&self, 0, way);
    if (!(settings->gravity > 0 && settings->fall_speed > 0)) return self.count;

    find_run_up(&self, -1), find_run_up(&self, 1);
    leap_blindly(&self);
    for (int way = -1; way <= 1; way += 2)
        if (self.is_hazard[way > 0]) leap_over(&self, way);
    floor_span floors[MOST_FLOORS];
    const uint32_t count = find_floors(it, from, area_in_reach(&self), floors);
    put_nearest_first(floors, count);
    self.work = 0; /* Long falls must not use up what the floors nearby need. */
    for (uint32_t i = 0; i < count && self.work <= MOST_WORK && !has_failed(it); i++)
        leap_at(&self, &floors[i]);
    return self.count;
}
