/* Arithmetic that the autotiling loops share. */
#pragma once
#include <stdbool.h>

#include "api.h"

INLINE int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b < 0); }

INLINE int64_t floor_mod(int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); }

INLINE int64_t clamped(int64_t a, int64_t low, int64_t high) {
    return a < low ? low : a > high ? high : a;
}

INLINE bool run_fits(tw_run run, int32_t size) {
    return run.first >= 0 && run.count >= 0 && run.count <= (int64_t)size - run.first;
}

INLINE bool area_holds(const tw_cell_area *area, int64_t x, int64_t y) {
    return (uint64_t)(x - area->x) < (uint64_t)area->width &&
           (uint64_t)(y - area->y) < (uint64_t)area->height;
}

/* From 0 up to 1, and the same on every machine. The mixing is SplitMix64's. */
INLINE double random_at(uint64_t seed, int64_t x, int64_t y) {
    uint64_t bits = ((uint64_t)(uint32_t)y << 32 | (uint32_t)x) + (seed + 1) * 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return (double)(int64_t)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

/* The first of `count` rising shares that is above a draw, or the last. */
INLINE int32_t share_above(const double *shares, int32_t count, double draw) {
    int32_t at = 0;
    for (int32_t i = 0; i < count - 1; i++) at += shares[i] <= draw;
    return at;
}
