#include "sweep.h"

#include <stdlib.h>

enum { LEG = 64, LONGEST_MOVE = 1 << 24 }; /* In pixels. What is near is gathered for each leg. */

static bool advance(sweep *run, int dx, int dy) {
    if (run->embedded) return escape(run, dx, dy);
    if (run->body->climb && dx) return walk(run, dx);
    return try_step(&run->near, run->body, &run->at, dx, dy);
}

static bool step(sweep *run, int dx, int dy) {
    bool moved = advance(run, dx, dy);
    if (!moved) {
        bump(run, dx, dy);
        const bool slides = !run->body->climb && !run->embedded;
        moved =
            slides && (run->body->ease || run->near.flags & TW_SLANTED) && sidestep(run, dx, dy);
    }
    if (dx)
        run->blocked.x = moved ? 0 : dx;
    else
        run->blocked.y = moved ? 0 : dy;
    if (moved && run->near.flags & TW_TRIGGER) sense(run, TW_PASSED);
    return moved;
}

/* Steps `done` to `end` of a line that has `total`, `along_x` of them along x. */
static void travel_leg(sweep *run, int64_t done, int64_t end, int64_t along_x, int64_t total) {
    const int dx = run->heading.x, dy = run->heading.y;
    int64_t done_x = steps_along_x(done, along_x, total);
    const int32_t across = (int32_t)(steps_along_x(end, along_x, total) - done_x),
                  down = (int32_t)(end - done) - across;
    const rect last = shifted(run->at.box, dx * across, dy * down);
    rect swept = around(run->at.box, last);
    swept.bottom += run->body->climb != 0; /* What it stands on may slope away. */
    gather(&run->near, swept);
    if (!run->near.flags && !run->at.upper && is_in_range(last)) {
        run->at.box = last;
        run->blocked = (tw_point){across ? 0 : run->blocked.x, down ? 0 : run->blocked.y};
        return;
    }
    run->embedded = blocks(&run->near, run->at.box, run->body->stops, run->at.upper);
    bool stuck[2] = {false, false}; /* Asking again is useless until the body has moved. */
    while (done < end) {
        const bool in_x = steps_along_x(++done, along_x, total) > done_x;
        done_x += in_x;
        if (stuck[in_x]) continue;
        if (step(run, in_x ? dx : 0, in_x ? 0 : dy))
            stuck[0] = stuck[1] = false;
        else
            stuck[in_x] = true;
    }
}

static void travel(sweep *run, int64_t along_x, int64_t along_y) {
    const int64_t total = along_x + along_y;
    for (int64_t done = 0; done < total && !run->near.failed; done += LEG) {
        const rect before = run->at.box;
        travel_leg(run, done, lesser(done + LEG, total), along_x, total);
        const bool stayed = before.left == run->at.box.left && before.top == run->at.box.top;
        if (stayed && (run->blocked.x || !along_x) && (run->blocked.y || !along_y)) return;
    }
}

/* A push too small to gain a pixel still meets what is in the way, so contacts do not flicker. */
static void lean(sweep *run, int dx, int dy) {
    const stance at = run->at;
    const rect ahead = ahead_of(at.box, dx, dy);
    if (!holds(run->near.area, around(at.box, ahead))) gather(&run->near, around(at.box, ahead));
    if (!run->near.flags && !at.upper) return;
    run->embedded = blocks(&run->near, at.box, run->body->stops, at.upper);
    if (!advance(run, dx, dy)) bump(run, dx, dy);
    run->at = at;
}

/* Whole pixels of `distance`, leaving the fraction. Ten moves of 0.1 make a pixel. */
static int32_t whole_pixels(double *distance) {
    const double limited = __builtin_fmin(__builtin_fmax(*distance, -LONGEST_MOVE), LONGEST_MOVE);
    const int32_t whole = (int32_t)(limited + sign_of(limited) * 1e-9);
    *distance = limited - whole;
    return whole;
}

/* A body with weight only ever faces left or right. */
static void turn(tw_body *body, double dx, double dy) {
    if (dx == 0 && (dy == 0 || body->climb)) return;
    const bool sideways = body->climb || __builtin_fabs(dx) >= __builtin_fabs(dy);
    body->face_x = (int8_t)(sideways ? sign_of(dx) : 0);
    body->face_y = (int8_t)(sideways ? 0 : sign_of(dy));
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
        .reported = all_bumps ? UINT32_MAX : body->senses * TW_TRIGGER,
        .first_report = space->report_count,
    };
    travel(&run, abs(x), abs(y));
    if (all_bumps && !x && dx != 0) lean(&run, run.heading.x, 0);
    if (all_bumps && !y && dy != 0) lean(&run, 0, run.heading.y);
    if (body->senses && !holds(run.near.area, run.at.box)) gather(&run.near, run.at.box);
    sense(&run, TW_INSIDE);
    if (run.near.failed) return space->report_count = run.first_report, false;

    turn(body, dx, dy);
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
        const double spare = __builtin_fmin(allowed - distance, body->speed * ms);
        body->credit = arrived && spare > 0 ? spare : 0;
        if (!arrived) continue;
        body->rest_x = body->rest_y = 0;
        nearby near = nothing_near(space, body, true);
        add_report(&near, (tw_report){.body = (int32_t)index, .what = TW_ARRIVED});
    }
    return space->body_count;
}
