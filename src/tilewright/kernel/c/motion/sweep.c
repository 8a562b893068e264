#include "sweep.h"

enum { LONGEST_MOVE = 1 << 24 }; /* In pixels. */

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

static void travel_leg(sweep *run, line way) {
    const tw_point by = offset_between(way, way.done, way.end);
    const rect last = shifted(run->at.box, by.x, by.y);
    rect swept = around(run->at.box, last);
    swept.bottom += run->body->climb != 0; /* What it stands on may slope away. */
    const bool is_gathered = holds(run->near.area, swept);
    /* The spare pixel saves `lean` and `is_flush` from gathering again. */
    if (!is_gathered) gather(&run->near, around(shifted(swept, -1, -1), shifted(swept, 1, 1)));
    const uint32_t in_the_way = is_gathered ? flags_in(&run->near, swept) : run->near.flags;
    if (!in_the_way && !run->at.upper && is_in_range(last)) {
        run->at.box = last;
        run->blocked = (tw_point){by.x ? 0 : run->blocked.x, by.y ? 0 : run->blocked.y};
        return;
    }
    run->embedded = blocks(&run->near, run->at.box, run->body->collision_mask, run->at.upper);
    bool stuck[2] = {false, false}; /* Asking again is useless until the body has moved. */
    for (; way.done < way.end; way.done++) {
        const tw_point next = offset_between(way, way.done, way.done + 1);
        const bool in_x = next.x;
        if (stuck[in_x]) continue;
        if (step(run, next.x, next.y))
            stuck[0] = stuck[1] = false;
        else
            stuck[in_x] = true;
    }
}

static void travel(sweep *run, line way) {
    for (const int64_t end = way.end; way.done < end && !run->near.failed; way.done += LEG) {
        const rect before = run->at.box;
        way.end = lesser(way.done + LEG, end);
        travel_leg(run, way);
        const bool stayed = before.left == run->at.box.left && before.top == run->at.box.top;
        const bool x_is_over = run->blocked.x || !way.along_x;
        if (stayed && x_is_over && (run->blocked.y || way.along_x == way.total)) return;
    }
}

/* A push too small to gain a pixel still meets what is in the way, so contacts do not flicker. */
static void lean(sweep *run, int dx, int dy) {
    const stance at = run->at;
    const rect ahead = ahead_of(at.box, dx, dy);
    if (!holds(run->near.area, around(at.box, ahead))) gather(&run->near, around(at.box, ahead));
    if (!run->near.flags && !at.upper) return;
    run->embedded = blocks(&run->near, at.box, run->body->collision_mask, at.upper);
    if (!advance(run, dx, dy)) bump(run, dx, dy);
    run->at = at;
}

/* Whether a body is right against something on that side. */
static bool is_flush(sweep *run, int dx, int dy) {
    const stance at = run->at;
    const rect area = around(at.box, ahead_of(at.box, dx, dy));
    if (!holds(run->near.area, area)) gather(&run->near, area);
    if (!run->near.flags && !at.upper) return false;
    const bool flush = !advance(run, dx, dy);
    run->at = at;
    return flush;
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

stride stride_for(const tw_body *body, double dx, double dy) {
    double rest_x = body->rest_x + dx, rest_y = body->rest_y + dy;
    const int32_t x = whole_pixels(&rest_x), y = whole_pixels(&rest_y);
    line way = line_of(x, y);
    way.heading = (tw_point){sign_of(x ? x : dx), sign_of(y ? y : dy)};
    return (stride){way, dx, dy, rest_x, rest_y};
}

INLINE bool sweep_inline(sweep *run, tw_body *body, stride move, int extras) {
    tw_space *space = run->near.space;
    const line way = move.way;
    run->body = body, run->at = (stance){box_of(body), body->upper};
    run->heading = way.heading, run->blocked = (tw_point){0, 0};
    run->first_report = space->report_count, run->met = 0, run->embedded = false;
    rect last;
    if (!extras && way.done < way.end && is_open(&run->near, body, way, &last))
        run->at.box = last;
    else
        travel(run, way);
    if (extras & LEANS && way.heading.x && !way.along_x) lean(run, way.heading.x, 0);
    if (extras & LEANS && way.heading.y && way.along_x == way.total) lean(run, 0, way.heading.y);
    const bool notes = extras & NOTES_FLUSH;
    const bool flush_x = notes && move.rest_x != 0 && is_flush(run, sign_of(move.rest_x), 0);
    const bool flush_y = notes && move.rest_y != 0 && is_flush(run, 0, sign_of(move.rest_y));
    if (body->is_sensor && !holds(run->near.area, run->at.box)) gather(&run->near, run->at.box);
    sense(run, TW_INSIDE);
    if (run->near.failed) return space->report_count = run->first_report, false;

    turn(body, move.dx, move.dy);
    if (body->x != run->at.box.left || body->y != run->at.box.top)
        body->x = run->at.box.left, body->y = run->at.box.top, body->moved_at = *space->clock;
    body->upper = run->at.upper;
    body->rest_x = run->blocked.x ? 0 : move.rest_x;
    body->rest_y = run->blocked.y ? 0 : move.rest_y;
    if (move.dx != 0 || move.dy != 0) body->flush_x = flush_x, body->flush_y = flush_y;
    return true;
}

bool sweep_body(sweep *run, tw_body *body, stride move, int extras) {
    return sweep_inline(run, body, move, extras);
}

bool move_body(tw_space *space, uint32_t index, stride move, bool all_bumps, tw_point *blocked) {
    tw_body *body = &space->bodies[index];
    const tw_point before = {body->x, body->y};
    sweep run = {
        .near = nothing_near(space, body, true),
        .index = (int32_t)index,
        .reported = all_bumps ? UINT32_MAX : body->is_sensor * TW_TRIGGER,
    };
    if (!sweep_inline(&run, body, move, all_bumps ? LEANS | NOTES_FLUSH : 0)) return false;
    if (body->x != before.x || body->y != before.y) tw_update_spatial_hash(space, index);
    *blocked = run.blocked;
    return true;
}

int32_t tw_move(tw_space *space, uint32_t index, double dx, double dy) {
    space->report_count = 0;
    if (!__builtin_isfinite(dx) || !__builtin_isfinite(dy)) return TW_AGAIN;
    if (index >= space->body_count) return 0;
    const stride move = stride_for(&space->bodies[index], dx, dy);
    const bool done = move_body(space, index, move, true, &(tw_point){0});
    return done ? (int32_t)space->report_count : TW_AGAIN;
}

/* A crowd's moves do not look for walls that a fraction of a pixel points into. So one that has
 * been stopped counts as flush until it moves or leans away, or it would be drawn trembling. The
 * value is the sign of that direction. */
static uint8_t still_flush(uint8_t before, int32_t stopped, int32_t moved, double rest) {
    return stopped ? (uint8_t)stopped : !moved && (int8_t)before * rest >= 0 ? before : 0;
}

uint32_t tw_move_many(tw_space *space, const int32_t *indices, const double *deltas,
                      int8_t *blocked, uint32_t first, uint32_t count) {
    for (size_t i = first; i < count; i++) {
        tw_point stopped = {0, 0};
        const uint32_t index = (uint32_t)indices[i];
        if (index >= space->body_count) continue;
        tw_body *body = &space->bodies[index];
        const tw_point from = {body->x, body->y}, flush = {body->flush_x, body->flush_y};
        const stride move = stride_for(body, deltas[2 * i], deltas[2 * i + 1]);
        if (!move_body(space, index, move, false, &stopped)) return (uint32_t)i;
        body->flush_x = still_flush((uint8_t)flush.x, stopped.x, body->x - from.x, body->rest_x);
        body->flush_y = still_flush((uint8_t)flush.y, stopped.y, body->y - from.y, body->rest_y);
        blocked[2 * i] = (int8_t)stopped.x, blocked[2 * i + 1] = (int8_t)stopped.y;
    }
    return count;
}
