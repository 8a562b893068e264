#include "lamps.h"

#include <string.h>

void tw_draw_glow(uint32_t *pixels, int32_t radius, float red, float green, float blue) {
    const float per_square = 1.0f / ((float)radius * radius);
    const size_t side = 2 * (size_t)radius;
    for (int32_t y = 0; y < radius; y++) {
        uint32_t *row = pixels + y * side;
        const float down = y - radius + 0.5f;
        for (int32_t x = 0; x < 2 * radius; x++) {
            const float across = x - radius + 0.5f;
            const float left = 1 - (across * across + down * down) * per_square;
            const float strength = left > 0 ? left * left : 0;
            row[x] = ALPHA_BITS | (uint32_t)(strength * red + 0.5f) << 16 |
                     (uint32_t)(strength * green + 0.5f) << 8 | (uint32_t)(strength * blue + 0.5f);
        }
        memcpy(pixels + (side - 1 - y) * side, row, side * sizeof *row);
    }
}

INLINE size_t words_across(const tw_picture *picture) { return (picture->columns + 31ull) / 32; }

/* On the canvas. */
INLINE box lamp_box(const tw_pass *pass, const tw_stamp *lamp, int mip_level) {
    return box_to_canvas((int64_t)pass->x + lamp->x, (int64_t)pass->y + lamp->y, lamp->width,
                         lamp->height, mip_level);
}

void offer_masked_lamp(band *strip, const tw_pass *pass, const tw_stamp *lamp, box clip) {
    const tw_picture *picture = picture_of(pass->atlas, lamp->tile, lamp->variant);
    if (!picture ||
        lamp->mask - 1 + (uint64_t)words_across(picture) * picture->rows > pass->mask_words)
        return;
    box whole = lamp_box(pass, lamp, strip->frame->mip_level);
    whole.right = min64(whole.right, whole.left + picture->columns);
    whole.bottom = min64(whole.bottom, whole.top + picture->rows);
    const box area = overlap(whole, clip);
    job *queued = is_empty(area) ? NULL : queue_job(strip, area);
    if (queued) queued->pass = pass, queued->stamp = lamp, queued->picture = picture;
}

void paint_masked_lamp(const job *work, uint32_t *to, slice rows, int mip_level) {
    const tw_picture *picture = work->picture;
    const box whole = lamp_box(work->pass, work->stamp, mip_level);
    const size_t words = words_across(picture), first = work->left - whole.left,
                 row = rows.top - whole.top;
    const uint32_t *from =
        work->pass->atlas->pixels + picture->offset + row * picture->columns + first;
    const uint32_t *bits = work->pass->masks + (work->stamp->mask - 1) + row * words;
    for (int32_t y = rows.top; y < rows.bottom; y++) {
        loops->add_masked(to, from, bits, first, work->width);
        to += rows.stride, from += picture->columns, bits += words;
    }
}
