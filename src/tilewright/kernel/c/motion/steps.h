/* The rules for a step of one pixel. */
#pragma once
#include "nearby.h"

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

/* Take the step if nothing stops it. On stairs it may change the plane. */
bool try_step(nearby *near, const tw_body *body, stance *at, int dx, int dy);

/* Take every step of a straight line; false as soon as one is stopped. */
bool try_line(nearby *near, const tw_body *body, stance *at, int32_t dx, int32_t dy);

/* How many of the first `step` steps of a line go along x. Spreads the two axes evenly. */
INLINE int64_t steps_along_x(int64_t step, int64_t along_x, int64_t total) {
    return (2 * step * along_x + total) / (2 * total);
}

INLINE int sign_of(double value) { return (value > 0) - (value < 0); }
