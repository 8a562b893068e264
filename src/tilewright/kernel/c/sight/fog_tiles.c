/* The fog's own tiles: from samples to a shade at every half tile, to keys, to ids and pictures. */
#include <stdbool.h>
#include <stdlib.h>

#include "fog_levels.h"

enum { MAX_SIDE = 1 << 14 }; /* In tiles. */

INLINE uint8_t least(uint8_t a, uint8_t b) { return a < b ? a : b; }

/* A point's light reaches half a tile each way, so it takes the least level in that square. The fog
 * then fades inside the lighter cell, and no secret shows. `step` samples are half a tile. */
INLINE void darkest_shades(const uint8_t *restrict levels, size_t width, int step,
                           uint8_t *restrict columns, uint8_t *restrict shades, size_t count) {
    for (size_t x = 0; x < width; x++) {
        uint8_t level = levels[x];
        for (int y = 1; y < 2 * step; y++) level = least(level, levels[y * width + x]);
        columns[x] = level;
    }
    for (size_t i = 0; i < count; i++) {
        uint8_t level = columns[i * step];
        for (int x = 1; x < 2 * step; x++) level = least(level, columns[i * step + x]);
        shades[i] = level == TW_NO_ROOM ? 0 : level * TW_SHADES;
    }
}

/* A point is dark if half of the square round it is, so that narrow passages still show. */
static void blurred_shades(const uint8_t *levels, size_t width, uint8_t *shades, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t counts = 0; /* A byte for each level. */
        for (int k = 0; k < 16; k++)
            counts += 1u << 8 * (levels[k / 4 * width + 2 * i + k % 4] & 3);
        const int in_rooms = 16 - (counts >> 8 * TW_NO_ROOM);
        int shade = 0;
        for (int level = TW_UNSEEN, darker = 0; level < TW_VISIBLE; level++) {
            darker += counts >> 8 * level & 255;
            if (in_rooms > 2 * darker) shade += (in_rooms - 2 * darker) * TW_SHADES / in_rooms;
        }
        shades[i] = (uint8_t)shade;
    }
}

static uint32_t *slot_for(const tw_fog *fog, uint64_t key) {
    for (uint32_t at = (uint32_t)(key * 0x9E3779B97F4A7C15u >> 36);; at++) {
        uint32_t *slot = &fog->slots[at & (2 * fog->key_room - 1)];
        if (!*slot || fog->keys[*slot - 1] == key) return slot;
    }
}

INLINE uint64_t three_shades(const uint8_t *shades) {
    return shades[0] | shades[1] << TW_SHADE_BITS | shades[2] << 2 * TW_SHADE_BITS;
}

/* One row of tiles, from three of shades. False if there is no room for a key. */
static bool find_ids(tw_fog *fog, const uint8_t *shades, size_t stride, uint32_t *ids, int count) {
    uint64_t last = ~0ull;
    uint32_t id = 0;
    for (int i = 0; i < count; i++, shades += 2) {
        const uint64_t key = three_shades(shades) |
                             three_shades(shades + stride) << 3 * TW_SHADE_BITS |
                             three_shades(shades + 2 * stride) << 6 * TW_SHADE_BITS;
        if (key != last) {
            uint32_t *slot = slot_for(fog, last = key);
            if (!*slot) {
                if (fog->key_count == fog->key_room) return false;
                fog->keys[fog->key_count] = key;
                *slot = fog->hashed_count = ++fog->key_count;
            }
            id = *slot - 1;
        }
        ids[i] = id;
    }
    return true;
}

int32_t tw_update_fog(tw_fog *fog, int32_t left, int32_t top, int32_t width, int32_t height) {
    const tw_area window = fog->window;
    const int64_t x = (int64_t)left - window.left, y = (int64_t)top - window.top;
    if (width <= 0 || height <= 0 || x < 0 || y < 0 || x + width > window.width ||
        y + height > window.height)
        return 0;
    if (width > MAX_SIDE || height > MAX_SIDE) return -1;
    if (fog->key_count > fog->key_room) return 1;
    for (; fog->hashed_count < fog->key_count; fog->hashed_count++)
        *slot_for(fog, fog->keys[fog->hashed_count]) = fog->hashed_count + 1;

    const int step = fog->is_fine ? 2 : 1; /* The samples reach half a tile past the tiles. */
    tw_area area = {(int32_t)((2ll * left - 1) * step), (int32_t)((2ll * top - 1) * step),
                    2 * (width + 1) * step, 2 * (height + 1) * step};
    const size_t across = area.width, count = 2 * (size_t)width + 1, lines = 2 * (size_t)height + 1;
    uint8_t *levels = calloc(area.height + 1 + lines, across);
    if (!levels) return -1;
    uint8_t *spare = levels + area.height * across, *shades = spare + across;
    tw_sample_fog(fog->rooms, fog->room_count, &fog->samples, &area, levels);
    for (uint32_t i = 0; i < fog->tall_count; i++)
        if (fog->tall[i]->room < fog->room_count)
            paint_tall_tiles(fog->tall[i], &fog->rooms[fog->tall[i]->room], area, levels);

    for (size_t line = 0; line < lines; line++) {
        const uint8_t *from = levels + line * step * across;
        if (!fog->is_fine)
            darkest_shades(from, across, 1, spare, shades + line * count, count);
        else if (fog->is_coarse)
            blurred_shades(from, across, shades + line * count, count);
        else
            darkest_shades(from, across, 2, spare, shades + line * count, count);
    }
    bool fits = true;
    for (int32_t row = 0; fits && row < height; row++)
        fits = find_ids(fog, shades + 2 * row * count, count,
                        fog->cells + (y + row) * window.width + x, width);
    free(levels);
    return !fits;
}

/* Between the values at the start, middle and end of a tile. `halves` is from 0 to 2. */
INLINE float between(const float *values, float halves) {
    return values[1] + (halves < 1 ? (values[0] - values[1]) * (1 - halves)
                                   : (values[2] - values[1]) * (halves - 1));
}

static uint32_t draw_tile(uint64_t key, uint32_t width, uint32_t height, const uint32_t *gradient,
                          uint32_t *pixels) {
    float shades[3][3]; /* By column, then row. */
    for (int k = 0; k < 9; k++, key >>= TW_SHADE_BITS)
        shades[k % 3][k / 3] =
            (key & ((1 << TW_SHADE_BITS) - 1)) * (255.0f / (TW_VISIBLE * TW_SHADES));
    const float across = 2.0f / width, down = 2.0f / height;
    uint32_t all = ~0u, any = 0;
    for (uint32_t y = 0; y < height; y++, pixels += width) {
        float row[3];
        for (int k = 0; k < 3; k++) row[k] = between(shades[k], (y + 0.5f) * down);
        for (uint32_t x = 0; x < width; x++)
            pixels[x] = (uint32_t)(between(row, (x + 0.5f) * across) + 0.5f) & 255;
        for (uint32_t x = 0; x < width; x++)
            pixels[x] = gradient[pixels[x]], all &= pixels[x], any |= pixels[x];
    }
    return all >> 24 == 255 ? TW_OPAQUE : any ? TW_SOFT : TW_EMPTY;
}

void tw_draw_fog_tiles(const uint64_t *keys, tw_picture *pictures, uint32_t count,
                       const uint32_t *gradient, uint32_t *pixels, uint32_t pixel_count) {
    for (tw_picture *each = pictures; each < pictures + count; each++, keys++)
        if (each->offset + (uint64_t)each->columns * each->rows <= pixel_count)
            each->kind =
                draw_tile(*keys, each->columns, each->rows, gradient, pixels + each->offset);
}
