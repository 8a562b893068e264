/* The slab test: when a ray or a moving box is inside a rectangle. The rectangle is grown by the
 * size of the box, which makes the box a ray from its top left. */
#pragma once
#include "broadphase.h"

/* A box on its way, by its top left. A ray has no size. */
typedef struct {
    double x, y, dx, dy, width, height;
} ray;

/* The shares of the way for which it is inside, and the side by which it goes in. */
typedef struct {
    double enter, leave;
    tw_point normal;
} passage;

/* Narrow a passage to where it is between two lines. False if it never is. */
INLINE bool narrow_passage(passage *part, double from, double by, double size, int32_t low,
                           int32_t high, tw_point axis) {
    if (by == 0) return from < high && (size ? from + size > low : from >= low);
    const double first = ((by > 0 ? low - size : high) - from) / by,
                 last = ((by > 0 ? high : low - size) - from) / by;
    const int facing = by > 0 ? -1 : 1;
    if (first >= part->enter)
        part->enter = first, part->normal = (tw_point){facing * axis.x, facing * axis.y};
    if (last < part->leave) part->leave = last;
    return true;
}

/* A box that only grazes something passes it by, as a moving body does. A ray goes through it. */
INLINE bool goes_through(ray line, rect box, passage *part) {
    *part = (passage){0, 2, {0, 0}};
    return narrow_passage(part, line.x, line.dx, line.width, box.left, box.right,
                          (tw_point){1, 0}) &&
           narrow_passage(part, line.y, line.dy, line.height, box.top, box.bottom,
                          (tw_point){0, 1}) &&
           part->leave > 0 && (line.width ? part->enter < part->leave : part->enter <= part->leave);
}
