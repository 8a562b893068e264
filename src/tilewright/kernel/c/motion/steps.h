/* The rules for a step of one pixel. */
#pragma once
#include <stdlib.h>

#include "broadphase.h"

typedef struct {
    rect box;
    bool upper;
} stance;

/* The pixels that a step would newly cover. */
INLINE rect ahead_of(rect box, int dx, int dy) {
    if (dx)
        return dx > 0 ? (rect){box.right, box.top, box.right + 1, box.bottom}
                      : (rect){box.left - 1, box.top, box.left, box.bottom};
    return dy > 0 ? (rect){box.left, box.bottom, box.right, box.bottom + 1}
                  : (rect){box.left, box.top - 1, box.right, box.top};
}

/* Part of a straight line, as single steps along one axis or the other. */
typedef struct {
    tw_point heading;       /* A sign for each axis. */
    int64_t along_x, total; /* The steps of the whole line. */
    int64_t done, end;      /* Those that come before the part; up to its end. */
} line;

/* Take the step if nothing stops it. On stairs it may change the plane. */
bool try_step(broadphase *near, const tw_body *body, stance *at, int dx, int dy);

/* Take every step; false as soon as one is stopped. */
bool try_line(broadphase *near, const tw_body *body, stance *at, line way);

INLINE int sign_of(double value) { return (value > 0) - (value < 0); }

INLINE line line_of(int32_t dx, int32_t dy) {
    const int64_t total = llabs(dx) + llabs(dy);
    return (line){{sign_of(dx), sign_of(dy)}, llabs(dx), total, 0, total};
}

/* How far the first `steps` of a line go. The two axes are spread evenly. */
INLINE tw_point offset_after(line way, int64_t steps) {
    const int64_t x = !steps || !way.along_x     ? 0
                      : way.along_x == way.total ? steps
                      : steps == way.total
                          ? way.along_x
                          : (2 * steps * way.along_x + way.total) / (2 * way.total);
    return (tw_point){(int32_t)x * way.heading.x, (int32_t)(steps - x) * way.heading.y};
}

INLINE tw_point offset_between(line way, int64_t first, int64_t last) {
    const tw_point from = offset_after(way, first), to = offset_after(way, last);
    return (tw_point){to.x - from.x, to.y - from.y};
}
