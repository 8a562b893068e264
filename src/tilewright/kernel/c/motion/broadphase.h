/* The spans near one place, gathered once so that many questions can be asked of them. */
#pragma once
#include <stdbool.h>

#include "api.h"

enum {
    DECK = TW_DECK_X | TW_DECK_Y,
    WALLS = TW_SOLID | TW_WATER,
    EDGES = TW_EDGE_SIDE | TW_EDGE_TOP | TW_EDGE_BOTTOM,
    FARTHEST = 1 << 29, /* No body goes beyond this, so sums of two positions fit 32 bits. */
};

typedef struct {
    int32_t left, top, right, bottom;
} rect;

typedef struct {
    rect area;
    uint32_t flags;
    float cost;
    int32_t source, x, y;
} piece;

typedef struct {
    tw_space *space;
    const tw_body *self; /* Left out. */
    bool with_bodies, with_fixtures;
    bool failed;
    rect area;
    uint32_t flags; /* Of all the pieces together. */
    uint32_t count;
    piece *pieces;
} broadphase;

INLINE int64_t lesser(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t greater(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE int32_t bounded(int64_t value) {
    return (int32_t)greater(lesser(value, FARTHEST), -FARTHEST);
}

INLINE bool meets(rect a, rect b) {
    return (a.left < b.right) & (b.left < a.right) & (a.top < b.bottom) & (b.top < a.bottom);
}

INLINE rect shifted(rect r, int32_t dx, int32_t dy) {
    return (rect){r.left + dx, r.top + dy, r.right + dx, r.bottom + dy};
}

INLINE rect around(rect a, rect b) {
    return (rect){(int32_t)lesser(a.left, b.left), (int32_t)lesser(a.top, b.top),
                  (int32_t)greater(a.right, b.right), (int32_t)greater(a.bottom, b.bottom)};
}

/* The part of `a` in `b`, which it meets. */
INLINE rect within(rect a, rect b) {
    return (rect){(int32_t)greater(a.left, b.left), (int32_t)greater(a.top, b.top),
                  (int32_t)lesser(a.right, b.right), (int32_t)lesser(a.bottom, b.bottom)};
}

INLINE bool holds(rect outer, rect inner) {
    return (outer.left <= inner.left) & (outer.top <= inner.top) & (inner.right <= outer.right) &
           (inner.bottom <= outer.bottom);
}

INLINE bool is_in_range(rect box) {
    return greater(greater(box.left, -box.left), greater(box.top, -box.top)) < FARTHEST / 2;
}

INLINE rect rect_at(int64_t x, int64_t y, int64_t width, int64_t height) {
    return (rect){bounded(x), bounded(y), bounded(x + width), bounded(y + height)};
}

INLINE rect box_of(const tw_body *body) {
    return rect_at(body->x, body->y, body->width, body->height);
}

typedef struct {
    int64_t x, y;
} far_point;

INLINE far_point place_of(const tw_lattice *lattice, int64_t i, int64_t j) {
    const tw_point start = lattice->start[(i & 1) + 2 * (j & 1)];
    return (far_point){start.x + (i >> 1) * lattice->across.x + (j >> 1) * lattice->down.x,
                       start.y + (i >> 1) * lattice->across.y + (j >> 1) * lattice->down.y};
}

INLINE int64_t divided(int64_t a, int32_t b) { return a / b - (a % b < 0); }

INLINE bool wraps(const tw_space *space) { return space->period.x | space->period.y; }

INLINE int64_t wrapped(int64_t at, int32_t period) {
    return period ? at - divided(at, period) * period : at;
}

/* Rounded down, and brought into range. */
INLINE int32_t floor_of(double value) {
    return (int32_t)__builtin_floor(__builtin_fmin(__builtin_fmax(value, -FARTHEST), FARTHEST));
}

/* From the first copy to another. */
INLINE tw_point lap_to(const tw_space *space, int64_t i, int64_t j) {
    return (tw_point){bounded(i * space->laps[0].x + j * space->laps[1].x),
                      bounded(i * space->laps[0].y + j * space->laps[1].y)};
}

/* How far a position is along one axis of a slanted period. */
INLINE double along(const tw_space *space, int axis, double x, double y) {
    return space->unslant[axis][0] * x + space->unslant[axis][1] * y;
}

/* Bounds on that, for all the positions in a box. */
INLINE far_point reach_along(const tw_space *space, int axis, double left, double top, double right,
                             double bottom) {
    const double middle = along(space, axis, (left + right) / 2, (top + bottom) / 2);
    const double half = (__builtin_fabs(space->unslant[axis][0]) * (right - left) +
                         __builtin_fabs(space->unslant[axis][1]) * (bottom - top)) /
                        2;
    return (far_point){(int64_t)(middle - half) - 2, (int64_t)(middle + half) + 2};
}

/* Which copies of a box meet an area, counted in periods. */
INLINE rect copies_meeting(tw_point period, rect box, rect area) {
    rect copies = {0, 0, box.left < area.right && area.left < box.right,
                   box.top < area.bottom && area.top < box.bottom};
    if (period.x) {
        copies.left = bounded(divided((int64_t)area.left - box.right, period.x) + 1);
        copies.right = bounded(divided(area.right - 1ll - box.left, period.x) + 1);
    }
    if (period.y) {
        copies.top = bounded(divided((int64_t)area.top - box.bottom, period.y) + 1);
        copies.bottom = bounded(divided(area.bottom - 1ll - box.top, period.y) + 1);
    }
    return copies;
}

/* The same for a space's pixels. If its laps slant, some of these may not meet the area. */
INLINE rect copies_near(const tw_space *space, rect box, rect area) {
    if (!space->is_slanted) return copies_meeting(space->period, box, area);
    const double left = (double)area.left - box.right, right = (double)area.right - box.left;
    const double top = (double)area.top - box.bottom, bottom = (double)area.bottom - box.top;
    const far_point across = reach_along(space, 0, left, top, right, bottom);
    const far_point down = reach_along(space, 1, left, top, right, bottom);
    const tw_point period = space->period;
    return (rect){period.x ? bounded(divided(across.x, period.x) + 1) : 0,
                  period.y ? bounded(divided(down.x, period.y) + 1) : 0,
                  period.x ? bounded(divided(across.y, period.x) + 1) : 1,
                  period.y ? bounded(divided(down.y, period.y) + 1) : 1};
}

INLINE bool copy_meets(const tw_space *space, rect box, int64_t i, int64_t j, rect area) {
    const tw_point lap = lap_to(space, i, j);
    return meets(shifted(box, lap.x, lap.y), area);
}

INLINE bool meets_a_copy(const tw_space *space, rect box, rect area) {
    if (!wraps(space)) return meets(box, area);
    const rect copies = copies_near(space, box, area);
    if (copies.left >= copies.right || copies.top >= copies.bottom) return false;
    /* In a large area the middle one does, and in a small one there are few to try. */
    if (!space->is_slanted || copy_meets(space, box, (copies.left + copies.right) / 2,
                                         (copies.top + copies.bottom) / 2, area))
        return true;
    for (int32_t j = copies.top; j < copies.bottom; j++)
        for (int32_t i = copies.left; i < copies.right; i++)
            if (copy_meets(space, box, i, j, area)) return true;
    return false;
}

INLINE bool has_copy_in(const tw_space *space, const tw_body *body, rect area) {
    return meets_a_copy(space, box_of(body), area);
}

/* What to take from an offset, to leave the short way round. */
INLINE tw_point laps_in(const tw_space *space, double x, double y) {
    const tw_point period = space->period;
    const double across = space->is_slanted ? along(space, 0, x, y) : x;
    const double down = space->is_slanted ? along(space, 1, x, y) : y;
    return lap_to(space, period.x ? floor_of(across / period.x + 0.5) : 0,
                  period.y ? floor_of(down / period.y + 0.5) : 0);
}

INLINE broadphase nothing_near(tw_space *space, const tw_body *self, bool with_bodies) {
    return (broadphase){.space = space, .self = self, .with_bodies = with_bodies};
}

/* Replace what is gathered. Only one `broadphase` of a space is valid at a time. */
void gather(broadphase *near, rect area);

/* Make sure that `area` is gathered. */
INLINE void reach(broadphase *near, rect area) {
    enum { SPARE = 16 };
    if (!holds(near->area, area))
        gather(near, (rect){area.left - SPARE, area.top - SPARE, area.right + SPARE,
                            area.bottom + SPARE});
}

INLINE uint32_t flags_in(broadphase *near, rect area) {
    reach(near, area);
    uint32_t flags = 0;
    for (uint32_t i = 0; i < near->count; i++)
        flags |= meets(near->pieces[i].area, area) ? near->pieces[i].flags : 0;
    return flags;
}

/* Whether any pixel of `area` blocks a body with that `collision_mask`. */
bool blocks(broadphase *near, rect area, uint32_t collision_mask, bool upper);

/* Null if memory ran out. */
tw_report *add_report(broadphase *near, tw_report report);

/* Call `visit` once for each body that meets `area`, or has a copy that does, among those with
 * flags or those without. */
void each_body(const tw_space *space, rect area, bool with_flags,
               void (*visit)(void *context, int32_t index), void *context);
