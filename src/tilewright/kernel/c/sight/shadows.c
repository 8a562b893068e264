/* What a lamp lights. Rays go out at even diamond angles, and each occluder shortens only those in
 * its own arc. A ray's direction has |x| + |y| = 1, and distances are in those. */
#include <stdlib.h>

#include "occluders.h"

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

int32_t tw_outline_light(tw_space *space, const tw_light *light, float *outline) {
    const vector lamp = {light->x, light->y}, holder = {light->holder_x, light->holder_y};
    const float radius = light->radius, depth = light->depth;
    const int32_t rays = light->rays;
    if (rays <= 0 || rays % 4 || !__builtin_isfinite(lamp.x + lamp.y)) return 0;
    occluders list = {0};
    const rect area = pixels_round(lamp, radius, radius);
    const bool gathered = gather_occluders(&list, space, area, lamp, holder, light->upper);
    float *across = gathered && list.count ? malloc(3 * sizeof *across * rays) : NULL;
    if (!across) return free(list.items), gathered && !list.count ? 0 : TW_AGAIN;

    float *down = across + rays, *ends = down + rays;
    aim_rays(across, down, rays);
    for (int32_t k = 0; k < rays; k++) ends[k] = UNBLOCKED;
    for (const occluder *box = list.items; box < list.items + list.count; box++) {
        const arc span = arc_of(box);
        /* Rounding must open no crack between two boxes that meet. */
        const int32_t first = (int32_t)(span.first * (rays / 4) + 0.49f);
        const int32_t end = (int32_t)(span.last * (rays / 4) + 0.51f);
        stop_rays(box, across, down, ends, first, (int32_t)lesser(end, rays));
        stop_rays(box, across, down, ends, 0, (int32_t)lesser(end - rays, rays));
    }
    for (int32_t k = 0; k < rays; k++) {
        const float per_pixel = 1 / __builtin_sqrtf(across[k] * across[k] + down[k] * down[k]);
        const float length = least(ends[k] + depth * per_pixel, (radius + 1) * per_pixel);
        outline[2 * k] = across[k] * length, outline[2 * k + 1] = down[k] * length;
    }
    free(list.items), free(across);
    return rays;
}
