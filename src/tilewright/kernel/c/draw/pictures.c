/* Making atlas pictures from images and sprite surfaces. */
#include <stdbool.h>

#include "api.h"
#include "pixels.h"

typedef struct {
    words any, all, soft;
} alpha_tally;

static const alpha_tally NOTHING_SEEN = {.all = 255};

INLINE void tally(alpha_tally *seen, pack pixels) {
    words alpha = (words)pixels >> 24;
    seen->any |= alpha;
    seen->all &= alpha;
    seen->soft |= (alpha + 1) & 0xFE; /* Zero only for 0 and 255. */
}

static uint32_t kind_of(alpha_tally seen) {
    if (!__builtin_reduce_or(seen.any)) return TW_EMPTY;
    if (__builtin_reduce_and(seen.all) == 255) return TW_OPAQUE;
    return __builtin_reduce_or(seen.soft) ? TW_SOFT : TW_MASKED;
}

INLINE pack premultiplied(const tw_source *source, pack raw) {
    words pixels = (words)raw;
    if (!source->has_alpha) pixels |= ALPHA_BITS;
    if (source->has_key) pixels &= (words)(((pixels ^ source->key) & ~ALPHA_BITS) != 0);
    pack colour = source->red_first ? swap_red_and_blue((pack)pixels) : (pack)pixels;
    pack alpha = ALPHAS(colour);
    if (source->opacity < 255) alpha = times(alpha, source->opacity);
    return times(colour | all_of(ALPHA_BITS), alpha);
}

uint32_t tw_import(const tw_source *given, uint32_t *out) {
    const tw_source source = *given;
    const ptrdiff_t step = source.column_stride, width = source.width, height = source.height;
    alpha_tally seen = NOTHING_SEEN;
    for (ptrdiff_t y = 0; y < height; y++, out += width) {
        const uint32_t *row = source.pixels + y * source.row_stride;
        ptrdiff_t x = 0;
        for (; step == 1 && x + PACK <= width; x += PACK) {
            pack pixels = premultiplied(&source, load(row + x));
            tally(&seen, pixels);
            store(out + x, pixels);
        }
        for (; x < width; x++) {
            pack pixel = premultiplied(&source, all_of(row[x * step]));
            tally(&seen, pixel);
            out[x] = first_of(pixel);
        }
    }
    return kind_of(seen);
}

/* Shrink the box of a picture to the pixels that are not clear. */
static void trim(tw_picture *picture, const uint32_t *pixels) {
    const int32_t columns = (int32_t)picture->columns, rows = (int32_t)picture->rows;
    int32_t left = columns, right = 0, top = rows, bottom = 0;
    for (int32_t y = 0; y < rows; y++, pixels += columns) {
        int32_t first = 0, end = columns;
        while (first < columns && !pixels[first]) first++;
        if (first == columns) continue;
        while (end > right && !pixels[end - 1]) end--;
        left = first < left ? first : left, right = end > right ? end : right;
        top = y < top ? y : top, bottom = y + 1;
    }
    picture->x = left, picture->y = top, picture->width = right - left,
    picture->height = bottom - top;
}

uint32_t tw_import_all(const tw_source *sources, uint32_t count, tw_picture *pictures,
                       uint32_t *pixels, uint32_t room) {
    uint64_t used = 0;
    for (const tw_source *each = sources; each < sources + count; each++) {
        const uint64_t offset = (used / LINE_PIXELS + 1) * LINE_PIXELS;
        used = offset + (uint64_t)each->width * each->height;
        if (used > room) return 0;
        *pictures = (tw_picture){.kind = tw_import(each, pixels + offset),
                                 .offset = (uint32_t)offset,
                                 .columns = each->width,
                                 .rows = each->height,
                                 .width = (int32_t)each->width,
                                 .height = (int32_t)each->height};
        if (pictures->kind > TW_OPAQUE) trim(pictures, pixels + offset);
        pictures++;
    }
    return (uint32_t)used;
}

static uint32_t average(const uint32_t *pixels, size_t stride, size_t width, size_t height,
                        uint32_t gain) {
    uint64_t sums[4] = {0}, count = width * height;
    uint32_t highest = 0;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            uint32_t pixel = pixels[y * stride + x];
            for (int channel = 0; channel < 4; channel++)
                sums[channel] += pixel >> 8 * channel & 255;
            if (pixel >> 24 > highest) highest = pixel >> 24;
        }
    if (!highest) return 0;
    uint64_t alpha = (sums[3] * gain + count / 2) / count;
    if (alpha > highest) alpha = highest;
    uint32_t mean = 0;
    for (int channel = 0; channel < 4; channel++)
        mean |= (uint32_t)((sums[channel] * alpha + sums[3] / 2) / sums[3]) << 8 * channel;
    return mean;
}

/* Part `y` of `parts` of a strip that is `width` across and `height` down. */
static uint32_t shrunk(const uint32_t *strip, size_t stride, uint64_t height, size_t width,
                       uint64_t y, uint64_t parts, uint32_t gain) {
    size_t top = y * height / parts, bottom = ((y + 1) * height + parts - 1) / parts;
    return average(strip + top * stride, stride, width, bottom - top, gain);
}

uint32_t tw_shrink(const uint32_t *pixels, uint32_t width, uint32_t height, uint32_t *out,
                   uint32_t columns, uint32_t rows, uint32_t gain, uint8_t soft_top) {
    alpha_tally seen = NOTHING_SEEN;
    for (uint64_t x = 0; x < columns; x++) {
        size_t left = x * width / columns, right = ((x + 1) * width + columns - 1) / columns;
        uint64_t first_gained = 0;
        for (; soft_top && first_gained < rows; first_gained++)
            if (shrunk(pixels + left, width, height, right - left, first_gained, rows, 1) >=
                ALPHA_BITS)
                break;
        for (uint64_t y = 0; y < rows; y++) {
            const uint32_t own_gain = y < first_gained && first_gained < rows ? 1 : gain;
            uint32_t pixel = shrunk(pixels + left, width, height, right - left, y, rows, own_gain);
            tally(&seen, all_of(out[y * columns + x] = pixel));
        }
    }
    return kind_of(seen);
}
