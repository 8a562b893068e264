/* Between the pixels of the canvas and those of the target. */
#pragma once
#include "api.h"
#include "boxes.h"

/* The canvas pixel that a target pixel shows. */
INLINE int32_t canvas_pixel(double origin, int32_t target_pixel, double scale) {
    return (int32_t)(origin + (target_pixel + 0.5) * scale);
}

/* The first of `size` target pixels that shows a canvas pixel or a later one; else `size`. */
INLINE int32_t first_target(double origin, int32_t pixel, double scale, int32_t size) {
    const double near = (pixel - origin) / scale - 0.75;
    int32_t target = near < 0 ? 0 : near < size ? (int32_t)near : size;
    while (target < size && canvas_pixel(origin, target, scale) < pixel) target++;
    return target;
}

typedef struct {
    double factor;  /* Target pixels for each canvas pixel. */
    int32_t whole;  /* The same if it is a whole number, or else 0. */
    tw_pair origin; /* If so, the target pixel at which canvas pixel (0, 0) would start. */
} zoom;

INLINE zoom zoom_of(const tw_frame *frame) {
    const double factor = __builtin_fmin(1 / frame->scale, 1 << 24);
    const int32_t whole = (int32_t)(factor + 0.5);
    if (!whole || __builtin_fabs(factor - whole) > 1e-12) return (zoom){.factor = factor};
    const int32_t x = first_target(frame->x, 1, frame->scale, INT32_MAX);
    const int32_t y = first_target(frame->y, 1, frame->scale, INT32_MAX);
    return (zoom){factor, whole, {x - whole, y - whole}};
}

/* Target pixels from a sprite's corner to the start of one of its own. Rounding up means that
 * sprites which abut never part. */
INLINE int32_t sprite_start(int64_t pixel, const zoom *by) {
    return (int32_t)__builtin_fmin(__builtin_ceil(pixel * by->factor - 1e-6), 1 << 30);
}

/* For what is off the canvas's grid: the target pixel at which each of its own pixels starts. */
typedef struct {
    const int32_t *columns, *rows;
    box clip; /* Target pixels. */
} target_map;
