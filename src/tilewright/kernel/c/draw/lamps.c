/* The pictures of lamps: a round glow, and the part of it that lies inside an outline. */
#include <stdlib.h>
#include <string.h>

#include "blit.h"
#include "boxes.h"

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

/* The first pixel whose centre is at or past a position, kept from 0 to `most`. */
INLINE int32_t pixel_from(float position, int32_t most) {
    const float pixel = __builtin_ceilf(position - 0.5f);
    return pixel > 0 ? pixel < most ? (int32_t)pixel : most : 0;
}

/* Flip a bit wherever the outline crosses the middle of a row. Each row has `words` of them. */
static void mark_crossings(const tw_lamp *lamp, const float *outline, uint64_t *crossings,
                           size_t words) {
    const float *from = outline + 2 * (lamp->corner_count - 1), *to = outline;
    const float x = (float)(lamp->radius - lamp->left), y = (float)(lamp->radius - lamp->top);
    int32_t from_row = pixel_from(from[1] + y, lamp->height);
    for (int32_t k = 0; k < lamp->corner_count; k++, from = to, to += 2) {
        const int32_t to_row = pixel_from(to[1] + y, lamp->height);
        if (to_row == from_row) continue;
        const float slope = (to[0] - from[0]) / (to[1] - from[1]);
        for (int64_t row = min64(from_row, to_row); row < max64(from_row, to_row); row++) {
            const float across = from[0] + (row + 0.5f - y - from[1]) * slope;
            const int32_t column = pixel_from(across + x, lamp->width);
            crossings[row * words + column / 64] ^= 1ull << column % 64;
        }
        from_row = to_row;
    }
}

int tw_draw_shadows(const tw_lamp *lamp, const uint32_t *glow, const float *outline,
                    uint32_t *out) {
    const int64_t side = 2ll * lamp->radius;
    if (lamp->corner_count < 1 || lamp->left < 0 || lamp->top < 0 || lamp->width < 1 ||
        lamp->height < 1 || lamp->width > side - lamp->left || lamp->height > side - lamp->top)
        return 0;
    const size_t width = lamp->width, words = width / 64 + 1;
    uint64_t *crossings = calloc(words * lamp->height, sizeof *crossings);
    if (!crossings) return -1;
    mark_crossings(lamp, outline, crossings, words);
    glow += lamp->top * side + lamp->left;
    for (int32_t row = 0; row < lamp->height; row++, glow += side, out += width) {
        memset(out, 0, width * sizeof *out);
        size_t start = 0;
        bool is_lit = false;
        for (size_t word = 0; word < words; word++)
            for (uint64_t bits = crossings[row * words + word]; bits; bits &= bits - 1) {
                const size_t x = 64 * word + __builtin_ctzll(bits);
                if (is_lit) memcpy(out + start, glow + start, (x - start) * sizeof *out);
                start = x, is_lit = !is_lit;
            }
    }
    free(crossings);
    return 0;
}
