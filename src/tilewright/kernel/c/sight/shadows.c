/* What a lamp lights. Rays go out at even diamond angles, and each occluder shortens only those in
 * its own arc. A ray's direction has |x| + |y| = 1, and distances are in those. The polygon through
 * their ends is then filled. */
#include <stdlib.h>
#include <string.h>

#include "occluders.h"

enum { MAX_SIDE = 1 << 14 };

static const float UNBLOCKED = 1e30f;

INLINE float least(float a, float b) { return a < b ? a : b; }
INLINE float most(float a, float b) { return a > b ? a : b; }

/* Rays lie half a step off the axes, so no direction has a 0. */
static void aim_rays(float *restrict x, float *restrict y, int32_t count) {
    const float step = 4.0f / count;
    for (int32_t k = 0; k < count; k++) {
        const float angle = (k + 0.5f) * step, down = 1 - __builtin_fabsf(angle - 2);
        const float across = 1 - __builtin_fabsf(down);
        x[k] = angle < 2 ? across : -across, y[k] = down;
    }
}

static void stop_rays(const occluder *box, const float *restrict x, const float *restrict y,
                      float *restrict ends, int32_t first, int32_t end) {
    const float left = (float)box->left, right = (float)box->right;
    const float top = (float)box->top, bottom = (float)box->bottom;
    const bool is_beside = touches_eye(box);
    for (int32_t k = first; k < end; k++) {
        const float enter =
            most((x[k] > 0 ? left : right) / x[k], (y[k] > 0 ? top : bottom) / y[k]);
        const bool leads_away =
            is_beside & (((x[k] > 0 ? right : left) == 0) | ((y[k] > 0 ? bottom : top) == 0));
        ends[k] = least(ends[k], leads_away ? UNBLOCKED : most(enter, 0));
    }
}

/* Replace each ray's direction by its end, in the mask's pixels from its top left. */
static void find_ends(const occluders *list, const tw_light *light, float *restrict x,
                      float *restrict y, float *restrict lengths, int32_t rays) {
    for (int32_t k = 0; k < rays; k++) lengths[k] = UNBLOCKED;
    for (const occluder *box = list->items; box < list->items + list->count; box++) {
        const arc span = arc_of(box);
        /* Rounding must open no crack between two boxes that meet. */
        const int32_t first = (int32_t)(span.first * (rays / 4) + 0.49f);
        const int32_t end = (int32_t)(span.last * (rays / 4) + 0.51f);
        stop_rays(box, x, y, lengths, first, (int32_t)lesser(end, rays));
        stop_rays(box, x, y, lengths, 0, (int32_t)lesser(end - rays, rays));
    }
    const float middle = light->side / 2.0f, scale = middle / light->radius;
    const float depth = light->depth, rim = light->radius + 1;
    for (int32_t k = 0; k < rays; k++) {
        const float per_pixel = 1 / __builtin_sqrtf(x[k] * x[k] + y[k] * y[k]);
        const float length = least(lengths[k] + depth * per_pixel, rim * per_pixel) * scale;
        x[k] = middle + x[k] * length, y[k] = middle + y[k] * length;
    }
}

/* The first pixel whose centre is at or past a position, kept from 0 to `side`. */
INLINE int32_t pixel_from(float position, float side) {
    return (int32_t)__builtin_ceilf(__builtin_fminf(__builtin_fmaxf(position - 0.5f, 0), side));
}

/* Flip a bit wherever an edge crosses the middle of a row. A pixel is inside after an odd number.
 */
static void fill_polygon(const float *x, const float *y, int32_t corners, uint32_t *mask,
                         int32_t side) {
    const int32_t words = (side + 31) / 32;
    memset(mask, 0, (size_t)words * side * sizeof *mask);
    int32_t from_row = pixel_from(y[corners - 1], side);
    for (int32_t from = corners - 1, to = 0; to < corners; from = to++) {
        const int32_t to_row = pixel_from(y[to], side);
        if (to_row == from_row) continue;
        const float slope = (x[to] - x[from]) / (y[to] - y[from]);
        const int32_t end = (int32_t)greater(from_row, to_row);
        for (int32_t row = (int32_t)lesser(from_row, to_row); row < end; row++) {
            const uint32_t column = pixel_from(x[from] + (row + 0.5f - y[from]) * slope, side);
            if (column < (uint32_t)side) mask[row * words + column / 32] ^= 1u << column % 32;
        }
        from_row = to_row;
    }
    for (int32_t i = 0; i < words * side; i++)
        for (int shift = 1; shift < 32; shift *= 2) mask[i] ^= mask[i] << shift;
    for (int32_t row = 0; row < side; row++, mask += words)
        for (int32_t i = 1; i < words; i++) mask[i] ^= -(mask[i - 1] >> 31);
}

int32_t tw_cast_shadows(tw_space *space, const tw_light *light, uint32_t *mask) {
    const vector lamp = {light->x, light->y}, holder = {light->holder_x, light->holder_y};
    if (light->side <= 0 || light->side > MAX_SIDE || !__builtin_isfinite(lamp.x + lamp.y))
        return 0;
    occluders list = {0};
    const rect area = pixels_round(lamp, light->radius, light->radius);
    const bool gathered = gather_occluders(&list, space, area, lamp, holder, light->upper);
    /* They are about a pixel apart at the rim. */
    const int32_t rays = 4 * (int32_t)greater(3 * light->side / 4, 16);
    float *x = gathered && list.count ? malloc(3 * sizeof *x * rays) : NULL;
    const int32_t answer = x ? 1 : gathered && !list.count ? 0 : TW_AGAIN;
    if (x) {
        aim_rays(x, x + rays, rays);
        find_ends(&list, light, x, x + rays, x + 2 * rays, rays);
        fill_polygon(x, x + rays, rays, mask, light->side);
    }
    free(list.items), free(x);
    return answer;
}
