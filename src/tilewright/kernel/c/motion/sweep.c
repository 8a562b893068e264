/* Moving a body a pixel at a time, so that nothing tunnels. Sliding along a diagonal, easing round
 * a corner and walking a slope are all one rule: when blocked, try a small step sideways. */
#include <stdlib.h>

#include "steps.h"

enum { LEG = 64, LONGEST_MOVE = 1 << 24, FARTHEST_EXIT = 512, CLIMB_IN_AIR = 2 };
enum { RAMP = TW_ONE_WAY | TW_SLANTED };

typedef struct {
    nearby near;
    const tw_body *body;
    int32_t index;
    stance at;
    tw_point heading;  /* The signs of the move asked for. */
    tw_point blocked;  /* The direction last stopped on each axis. */
    uint32_t reported; /* The flags of the bumps worth a report. */
    uint32_t first_report;
    bool embedded;
} sweep;

static tw_report *report_once(sweep *run, int what, const piece *found, int dx, int dy) {
    tw_space *space = run->near.space;
    const tw_report report = {run->index, what, found->source, found->x,
                              found->y,   -dx,  -dy,           found->flags};
    /* A body meets things in order, so a repeat is among the latest. */
    const int64_t oldest = greater(run->first_report, (int64_t)space->report_count - 256);
    for (int64_t i = (int64_t)space->report_count - 1; i >= oldest; i--) {
        tw_report *old = &space->reports[i];
        if (old->source == report.source && old->x == report.x && old->y == report.y &&
            old->normal_x == report.normal_x && old->normal_y == report.normal_y)
            return old;
    }
    return add_report(&run->near, report);
}

static void sense(sweep *run, int what) {
    if (!run->body->senses) return;
    reach(&run->near, run->at.box);
    for (uint32_t i = 0; run->near.flags & TW_TRIGGER && i < run->near.count; i++) {
        const piece *found = &run->near.pieces[i];
        tw_report *report = found->flags & TW_TRIGGER && meets(found->area, run->at.box)
                                ? report_once(run, what, found, 0, 0)
                                : NULL;
        if (report) report->what = what;
    }
}

static void bump(sweep *run, int dx, int dy) {
    const rect ahead = ahead_of(run->at.box, dx, dy);
    uint32_t culprits = run->body->stops & ~(dy > 0 ? 0 : TW_ONE_WAY | TW_LADDER);
    if (run->at.upper) culprits |= TW_SOLID_UPPER;
    const uint32_t there = flags_in(&run->near, ahead);
    if (!(there & culprits)) culprits = TW_UPPER_GROUND | DECK;
    for (uint32_t i = 0; i < run->near.count; i++) {
        const piece *found = &run->near.pieces[i];
        if (found->flags & culprits && found->flags & run->reported && meets(found->area, ahead))
            report_once(run, TW_BUMPED, found, dx, dy);
    }
    if (!(there & culprits) && run->reported == UINT32_MAX) /* The brink of the upper plane. */
        report_once(run, TW_BUMPED, &(piece){.source = TW_FROM_EDGE}, dx, dy);
}

static int64_t area_in_walls(sweep *run, rect box) {
    const uint32_t walls =
        (run->body->stops & ~(TW_ONE_WAY | TW_LADDER)) | (run->at.upper ? TW_SOLID_UPPER : 0);
    int64_t total = 0;
    reach(&run->near, box);
    for (uint32_t i = 0; i < run->near.count; i++) {
        const rect r = run->near.pieces[i].area;
        if (run->near.pieces[i].flags & walls && meets(r, box))
            total += (lesser(r.right, box.right) - greater(r.left, box.left)) *
                     (lesser(r.bottom, box.bottom) - greater(r.top, box.top));
    }
    return total;
}

static bool is_nearest_exit(sweep *run, int dx, int dy) {
    for (int32_t far = 1; far <= FARTHEST_EXIT; far++) {
        const tw_point ways[] = {{dx, dy}, {-dx, -dy}, {dy, dx}, {-dy, -dx}};
        for (int way = 0; way < 4; way++)
            if (!blocks(&run->near, shifted(run->at.box, far * ways[way].x, far * ways[way].y),
                        run->body->stops, run->at.upper))
                return way == 0;
    }
    return false;
}

/* A body inside a wall may go anywhere but deeper, and even that if it is the nearest way out. */
static bool escape(sweep *run, int dx, int dy) {
    const rect moved = shifted(run->at.box, dx, dy);
    if (abs(moved.left) >= FARTHEST / 2 || abs(moved.top) >= FARTHEST / 2) return false;
    const bool inside_map = !(flags_in(&run->near, run->at.box) & run->body->stops & EDGES);
    if (inside_map && flags_in(&run->near, moved) & run->body->stops & EDGES) return false;
    if (area_in_walls(run, moved) > area_in_walls(run, run->at.box) &&
        !is_nearest_exit(run, dx, dy))
        return false;
    run->at.box = moved;
    run->embedded = blocks(&run->near, moved, run->body->stops, run->at.upper);
    return true;
}

/* How many steps sideways, up to `limit`, before the way is clear. 0 if it never is. */
static int way_past(sweep *run, int dx, int dy, int side_x, int side_y, int limit) {
    stance at = run->at;
    for (int steps = 1; steps <= limit && try_step(&run->near, run->body, &at, side_x, side_y);
         steps++) {
        stance onward = at;
        if (try_step(&run->near, run->body, &onward, dx, dy)) return steps;
    }
    return 0;
}

static bool sidestep(sweep *run, int dx, int dy) {
    const int drift = dx ? run->heading.y : run->heading.x;
    const bool slanted = flags_in(&run->near, ahead_of(run->at.box, dx, dy)) & TW_SLANTED;
    const int limit = (int)greater(slanted ? run->body->slide : 0, drift ? 0 : run->body->ease);
    const int less = drift > 0 ? 0 : way_past(run, dx, dy, -!dx, -!dy, limit);
    const int more = drift < 0 ? 0 : way_past(run, dx, dy, !dx, !dy, limit);
    if (less == more) return false;
    const int side = less && (!more || less < more) ? -1 : 1;
    return try_step(&run->near, run->body, &run->at, side * !dx, side * !dy);
}

/* The flags of what a body stands on; 0 in the air. */
static uint32_t footing(sweep *run, stance at) {
    const uint32_t under = flags_in(&run->near, ahead_of(at.box, 0, 1));
    return try_step(&run->near, run->body, &at, 0, 1) ? 0 : under | TW_SOLID;
}

static bool has_all(nearby *near, rect area, uint32_t flags) {
    reach(near, area);
    for (uint32_t i = 0; i < near->count; i++)
        if ((near->pieces[i].flags & flags) == flags && meets(near->pieces[i].area, area))
            return true;
    return false;
}

/* A one-way slope does not block from the side, so a body that meets it from above is lifted. */
static void mount_ramp(sweep *run, uint32_t kind) {
    const rect box = run->at.box;
    for (int32_t rise = (int32_t)lesser(run->body->climb, box.bottom - box.top); rise > 0; rise--)
        if (has_all(&run->near,
                    (rect){box.left, box.bottom - rise, box.right, box.bottom - rise + 1}, kind)) {
            while (rise-- && try_step(&run->near, run->body, &run->at, 0, -1)) continue;
            return;
        }
}

static void keep_to_slope(sweep *run, uint32_t ground) {
    stance at = run->at;
    for (int drop = 0; drop <= run->body->climb; drop++) {
        const uint32_t under = footing(run, at);
        if (under && (under | ground) & TW_SLANTED) run->at = at;
        if (under || !try_step(&run->near, run->body, &at, 0, 1)) return;
    }
}

/* A step along x for a body with weight: up and down slopes without leaving them. */
static bool walk(sweep *run, int dx) {
    const uint32_t ground = run->heading.y < 0 ? 0 : footing(run, run->at);
    const bool over_ramps = !has_all(&run->near, run->at.box, RAMP);
    if (!try_step(&run->near, run->body, &run->at, dx, 0)) {
        const bool slope =
            (flags_in(&run->near, ahead_of(run->at.box, dx, 0)) | ground) & TW_SLANTED;
        int rise = way_past(run, dx, 0, 0, -1,
                            !slope   ? 0
                            : ground ? run->body->climb
                                     : CLIMB_IN_AIR);
        if (!rise) return false;
        while (rise--) try_step(&run->near, run->body, &run->at, 0, -1);
        try_step(&run->near, run->body, &run->at, dx, 0);
    }
    if (run->body->stops & TW_ONE_WAY && (over_ramps || ground & TW_SLANTED))
        mount_ramp(run, ground & TW_SLANTED ? TW_ONE_WAY : RAMP);
    if (ground) keep_to_slope(run, ground);
    return true;
}

static bool step(sweep *run, int dx, int dy) {
    const bool heavy = run->body->climb;
    bool moved = run->embedded ? escape(run, dx, dy)
                 : heavy && dx ? walk(run, dx)
                               : try_step(&run->near, run->body, &run->at, dx, dy);
    if (!moved) {
        bump(run, dx, dy);
        moved = !heavy && !run->embedded && (run->body->ease || run->near.flags & TW_SLANTED) &&
                sidestep(run, dx, dy);
    }
    if (dx)
        run->blocked.x = moved ? 0 : dx;
    else
        run->blocked.y = moved ? 0 : dy;
    if (moved && run->near.flags & TW_TRIGGER) sense(run, TW_PASSED);
    return moved;
}

static void travel_leg(sweep *run, int32_t along_x, int32_t along_y) {
    const int dx = run->heading.x, dy = run->heading.y;
    const rect end = shifted(run->at.box, dx * along_x, dy * along_y);
    rect swept = around(run->at.box, end);
    swept.bottom += run->body->climb != 0; /* What it stands on may slope away. */
    gather(&run->near, swept);
    if (!run->near.flags && !run->at.upper && abs(end.left) < FARTHEST / 2 &&
        abs(end.top) < FARTHEST / 2) {
        run->at.box = end;
        run->blocked = (tw_point){along_x ? 0 : run->blocked.x, along_y ? 0 : run->blocked.y};
        return;
    }
    run->embedded = blocks(&run->near, run->at.box, run->body->stops, run->at.upper);
    bool stuck_x = false, stuck_y = false; /* Asking again is useless until the body has moved. */
    for (int32_t done = 0, total = along_x + along_y, done_x = 0; done < total; done++) {
        const bool in_x = steps_along_x(done + 1, along_x, total) > done_x;
        done_x += in_x;
        if (in_x ? stuck_x : stuck_y) continue;
        if (step(run, in_x ? dx : 0, in_x ? 0 : dy))
            stuck_x = stuck_y = false;
        else
            *(in_x ? &stuck_x : &stuck_y) = true;
    }
}

static void travel(sweep *run, int64_t along_x, int64_t along_y) {
    const int64_t total = along_x + along_y;
    if (total <= LEG) return travel_leg(run, (int32_t)along_x, (int32_t)along_y);
    for (int64_t done = 0, done_x = 0; done < total && !run->near.failed; done += LEG) {
        const int64_t end = lesser(done + LEG, total), end_x = steps_along_x(end, along_x, total);
        const rect before = run->at.box;
        travel_leg(run, (int32_t)(end_x - done_x), (int32_t)(end - done - (end_x - done_x)));
        done_x = end_x;
        const bool stayed = before.left == run->at.box.left && before.top == run->at.box.top;
        if (stayed && (run->blocked.x || !along_x) && (run->blocked.y || !along_y)) return;
    }
}

/* Whole pixels of `distance`, leaving the fraction. Ten moves of 0.1 make a pixel. */
static int32_t whole_pixels(double *distance) {
    const double limited = *distance > LONGEST_MOVE    ? LONGEST_MOVE
                           : *distance > -LONGEST_MOVE ? *distance
                           : *distance < 0             ? -LONGEST_MOVE
                                                       : 0;
    const int32_t whole = (int32_t)(limited + sign_of(limited) * 1e-9);
    *distance = limited - whole;
    return whole;
}

/* False, with nothing changed, if the move must be tried again. */
static bool move_body(tw_space *space, uint32_t index, double dx, double dy, bool all_bumps,
                      tw_point *blocked) {
    tw_body *body = &space->bodies[index];
    double rest_x = body->rest_x + dx, rest_y = body->rest_y + dy;
    const int32_t x = whole_pixels(&rest_x), y = whole_pixels(&rest_y);
    sweep run = {
        .near = nothing_near(space, body, true),
        .body = body,
        .index = (int32_t)index,
        .at = {box_of(body), body->upper},
        .heading = {sign_of(x ? x : dx), sign_of(y ? y : dy)},
        .reported = all_bumps      ? UINT32_MAX
                    : body->senses ? TW_TRIGGER
                                   : 0,
        .first_report = space->report_count,
    };
    if (x || y)
        travel(&run, abs(x), abs(y));
    else if (body->senses)
        gather(&run.near, run.at.box);
    sense(&run, TW_INSIDE);
    if (run.near.failed) return space->report_count = run.first_report, false;

    if (dx != 0 || (dy != 0 && !body->climb)) {
        const bool sideways = body->climb || __builtin_fabs(dx) >= __builtin_fabs(dy);
        body->face_x = (int8_t)(sideways ? sign_of(dx) : 0),
        body->face_y = (int8_t)(sideways ? 0 : sign_of(dy));
    }
    if (body->x != run.at.box.left || body->y != run.at.box.top) {
        body->x = run.at.box.left, body->y = run.at.box.top, body->moved_at = space->time;
        tw_file_body(space, index);
    }
    body->upper = run.at.upper;
    body->rest_x = run.blocked.x ? 0 : rest_x, body->rest_y = run.blocked.y ? 0 : rest_y;
    *blocked = run.blocked;
    return true;
}

int32_t tw_move(tw_space *space, uint32_t index, double dx, double dy) {
    space->report_count = 0;
    if (index < space->body_count && !move_body(space, index, dx, dy, true, &(tw_point){0}))
        return TW_AGAIN;
    return (int32_t)space->report_count;
}

uint32_t tw_move_many(tw_space *space, const int32_t *indices, const double *deltas,
                      int8_t *blocked, uint32_t first, uint32_t count) {
    for (size_t i = first; i < count; i++) {
        tw_point stopped = {0, 0};
        const uint32_t index = (uint32_t)indices[i];
        if (index < space->body_count &&
            !move_body(space, index, deltas[2 * i], deltas[2 * i + 1], false, &stopped))
            return (uint32_t)i;
        blocked[2 * i] = (int8_t)stopped.x, blocked[2 * i + 1] = (int8_t)stopped.y;
    }
    return count;
}

uint32_t tw_seek_goals(tw_space *space, double ms, uint32_t first) {
    for (uint32_t index = first; index < space->body_count; index++) {
        tw_body *body = &space->bodies[index];
        if (!body->used) continue;
        if (!(body->speed > 0)) {
            if (body->senses && !move_body(space, index, 0, 0, false, &(tw_point){0})) return index;
            continue;
        }
        const double dx = (double)body->goal.x - body->x - body->rest_x,
                     dy = (double)body->goal.y - body->y - body->rest_y;
        const double distance = __builtin_sqrt(dx * dx + dy * dy),
                     allowed = body->speed * ms + body->credit;
        const double share = allowed < distance ? allowed / distance : 1;
        if (!move_body(space, index, dx * share, dy * share, false, &(tw_point){0})) return index;
        const bool arrived = body->x == body->goal.x && body->y == body->goal.y;
        body->credit = arrived && allowed > distance
                           ? __builtin_fmin(allowed - distance, body->speed * ms)
                           : 0;
        if (!arrived) continue;
        body->rest_x = body->rest_y = 0;
        nearby near = nothing_near(space, body, true);
        add_report(&near, (tw_report){.body = (int32_t)index, .what = TW_ARRIVED});
    }
    return space->body_count;
}
