/* One move of one body, a pixel at a time, so that nothing tunnels. */
#pragma once
#include "steps.h"

typedef struct {
    broadphase near;
    const tw_body *body;
    int32_t index;
    stance at;
    tw_point heading;  /* The signs of the move asked for. */
    tw_point blocked;  /* The direction last stopped on each axis. */
    uint32_t reported; /* The flags of the bumps worth a report. */
    uint32_t first_report;
    uint8_t met; /* A `side_bit` for each direction in which it has bumped. */
    bool embedded;
} sweep;

INLINE uint8_t side_bit(int dx, int dy) {
    return dx ? (dx < 0 ? 1 : 2) : dy < 0 ? 4 : dy > 0 ? 8 : 0;
}

/* A move: its whole pixels, what was asked for, and the fractions that it leaves. */
typedef struct {
    line way;
    double dx, dy, rest_x, rest_y;
} stride;

enum { LEG = 64 }; /* Pixels. What is near a move is gathered for each leg of it. */

/* Whether a short line has nothing at all in its way, which is the usual case and much the
 * quickest to find. Then `last` is the box at its end. */
INLINE bool is_open(broadphase *near, const tw_body *body, line way, rect *last) {
    if (body->climb || body->upper || way.end - way.done > LEG) return false;
    const tw_point by = offset_between(way, way.done, way.end);
    *last = shifted(box_of(body), by.x, by.y);
    const rect swept = around(box_of(body), *last);
    if (!holds(near->area, swept)) gather(near, swept);
    return !near->flags && is_in_range(*last);
}

stride stride_for(const tw_body *body, double dx, double dy);

/* False, with nothing changed, if the move must be tried again. */
bool move_body(tw_space *space, uint32_t index, stride move, bool all_bumps, tw_point *blocked);

/* What a move finds out besides where it ends: the bumps of a push too small to gain a pixel, and
 * whether the fraction that is left points into a wall. */
enum { LEANS = 1, NOTES_FLUSH = 2 };

/* The same, but for the spatial hash. `run` needs its `near`, `index` and `reported`; what `near`
 * has gathered serves the next move too. */
bool sweep_body(sweep *run, tw_body *body, stride move, int extras);

/* contacts.c: report the triggers that the body overlaps; what is in the way of a step. */
void sense(sweep *run, int what);
void bump(sweep *run, int dx, int dy);

/* escape.c: a step for a body that is inside something. */
bool escape(sweep *run, int dx, int dy);

/* slopes.c: a step sideways for a blocked body; a step along x for one with weight. */
bool sidestep(sweep *run, int dx, int dy);
bool walk(sweep *run, int dx);
