/* The rectangles that stop sight near an eye, and the directions in which each lies. */
#pragma once
#include "../motion/broadphase.h"
#include "api.h"

typedef struct {
    double x, y;
} vector;

/* In pixels from the eye. */
typedef struct {
    double left, top, right, bottom;
} occluder;

/* Zeroed before its first use. The caller frees `items`. */
typedef struct {
    occluder *items;
    size_t count, room;
} occluders;

/* Replace the list with what is opaque in `area`. A body does not hide `eye` or `goal` if it holds
 * it. False if a room or chunk must be loaded first, or memory ran out. */
bool gather_occluders(occluders *list, tw_space *space, rect area, vector eye, vector goal,
                      bool upper);

/* The pixels within some distance of a point on each axis, and a few more. */
INLINE rect pixels_round(vector at, double across, double down) {
    return (rect){floor_of(at.x - across) - 2, floor_of(at.y - down) - 2,
                  floor_of(at.x + across) + 3, floor_of(at.y + down) + 3};
}

INLINE bool holds_point(const occluder *box, vector at) {
    return (box->left <= at.x) & (at.x < box->right) & (box->top <= at.y) & (at.y < box->bottom);
}

/* Whether the way from 0 to `to` is between two lines anywhere but at its ends. */
INLINE bool passes_between(double to, double low, double high) {
    return to > 0   ? (low < to) & (high > 0)
           : to < 0 ? (low < 0) & (high > to)
                    : (low <= 0) & (high > 0);
}

/* Whether the line from the eye to a point touches a box. Between cells' centres the products are
 * exact, so the answer is the same from either end. */
INLINE bool hides(const occluder *box, vector to) {
    const double a = box->left * to.y, b = box->right * to.y;
    const double c = box->top * to.x, d = box->bottom * to.x;
    const bool across = passes_between(to.x, box->left, box->right);
    const bool down = passes_between(to.y, box->top, box->bottom);
    return across & down & ((a < b ? a : b) <= (c < d ? d : c)) &
           ((c < d ? c : d) <= (a < b ? b : a));
}

/* A direction's "diamond angle", which needs no trigonometry: 0 for up, then clockwise to 4. */
INLINE float angle_of(float x, float y) {
    const float share = y / (__builtin_fabsf(x) + __builtin_fabsf(y) + 1e-30f);
    return x >= 0 ? 1 + share : 3 - share;
}

/* `last` is no less than `first`, and so may be over 4. */
typedef struct {
    float first, last;
} arc;

INLINE bool touches_eye(const occluder *box) {
    return (box->left <= 0) & (box->right >= 0) & (box->top <= 0) & (box->bottom >= 0);
}

/* The directions in which a box lies. */
INLINE arc arc_of(const occluder *box) {
    if (touches_eye(box)) return (arc){0, 4};
    const float left = (float)box->left, right = (float)box->right;
    const float top = (float)box->top, bottom = (float)box->bottom;
    const float near_x = left > 0 ? left : right, near_y = top > 0 ? top : bottom;
    const bool below = top > 0, above = bottom < 0, east = left > 0, west = right < 0;
    const float first = angle_of(below   ? right
                                 : above ? left
                                         : near_x,
                                 east   ? top
                                 : west ? bottom
                                        : near_y);
    const float last = angle_of(below   ? left
                                : above ? right
                                        : near_x,
                                east   ? bottom
                                : west ? top
                                       : near_y);
    /* No box spans more than 2, so a smaller step back is only rounding. */
    return (arc){first, last < first - 1 ? last + 4 : last < first ? first : last};
}
