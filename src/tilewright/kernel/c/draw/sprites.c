/* From sprites' rects in the world to those in sight, placed on the target. */
#include "api.h"

#define TIE 1e-6 /* As in viewport.py. */

static double stepped(double position, double step) {
    return step ? __builtin_floor(position / step + TIE) * step : position;
}

static int32_t to_pixel(double position) {
    return (int32_t)__builtin_fmin(__builtin_fmax(__builtin_ceil(position - 0.5 - TIE), -0x1p30),
                                   0x1p30);
}

uint32_t tw_place_sprites(const tw_camera *camera, const double *rects, const uint32_t *pictures,
                          uint32_t count, const tw_pair *sizes, uint32_t size_count,
                          tw_sprite *sprites, double *places, uint32_t *indices) {
    uint32_t seen = 0;
    for (uint32_t i = 0; i < count; i++, rects += 4) {
        if (pictures[i] >= size_count) continue;
        const tw_pair size = sizes[pictures[i]];
        const double x = stepped(rects[0], camera->step) - camera->canvas_x;
        const double y = stepped(rects[1], camera->step) - camera->canvas_y;
        if (!(size.x > 0 && size.y > 0 && x > -size.x && x < camera->width && y > -size.y &&
              y < camera->height))
            continue;
        sprites[seen] =
            (tw_sprite){to_pixel((x - camera->left) * camera->zoom),
                        to_pixel((y - camera->top) * camera->zoom), (int32_t)pictures[i], 0};
        double *place = places + 4 * (size_t)seen;
        place[0] = x + rects[2] / 2, place[1] = y + rects[3], place[2] = x, place[3] = y;
        indices[seen++] = i;
    }
    return seen;
}
