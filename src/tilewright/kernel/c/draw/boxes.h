/* Whole-number geometry, in 64 bits so that no 32-bit input can overflow it. */
#pragma once
#include <stdbool.h>

#include "../export.h"

/* Ends, right edges and bottom edges are exclusive. */
typedef struct {
    int64_t first, end;
} range;
typedef struct {
    int64_t left, top, right, bottom;
} box;

INLINE int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }

INLINE box overlap(box a, box b) {
    return (box){max64(a.left, b.left), max64(a.top, b.top), min64(a.right, b.right),
                 min64(a.bottom, b.bottom)};
}

INLINE bool is_empty(box area) { return area.left >= area.right || area.top >= area.bottom; }

/* The first canvas pixel whose centre is at or past a world position. */
INLINE int64_t to_canvas(int64_t world, int mip_level) {
    return (world + ((1ll << mip_level) - 1) / 2) >> mip_level;
}

INLINE box box_to_canvas(int64_t x, int64_t y, int64_t width, int64_t height, int mip_level) {
    return (box){to_canvas(x, mip_level), to_canvas(y, mip_level), to_canvas(x + width, mip_level),
                 to_canvas(y + height, mip_level)};
}

INLINE int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b < 0); }

/* Keep the places k where low <= at + k * step < high. */
INLINE range narrowed(range places, int64_t at, int64_t step, int64_t low, int64_t high) {
    if (!step) return low <= at && at < high ? places : (range){0, 0};
    if (step == 1) return (range){max64(places.first, low - at), min64(places.end, high - at)};
    range inside =
        step > 0 ? (range){floor_div(low - at - 1, step) + 1, floor_div(high - at - 1, step) + 1}
                 : (range){floor_div(at - high, -step) + 1, floor_div(at - low, -step) + 1};
    return (range){max64(places.first, inside.first), min64(places.end, inside.end)};
}
