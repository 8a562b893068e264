/* A frame: compose the canvas band by band, and write each band to the target. */
#include <stdlib.h>
#include <string.h>

#include "passes.h"

enum { MAX_SIDE = 1 << 24, MAX_LEVEL = 24, MAX_MESH = 256, LINE_PIXELS = 16 /* A cache line. */ };

typedef struct {
    const tw_frame *frame;
    const int32_t *source_of; /* Canvas x by target x; null when they are the same. */
    int32_t next_row;
} output;

static int32_t canvas_pixel(double origin, int32_t target_pixel, double scale) {
    return (int32_t)(origin + (target_pixel + 0.5) * scale);
}

static uint32_t unpremultiplied(uint32_t pixel) {
    uint32_t alpha = pixel >> 24, straight = pixel & ALPHA_BITS;
    if (alpha == 0 || alpha == 255) return pixel;
    for (int shift = 0; shift < 24; shift += 8)
        straight |= (uint32_t)min64(((pixel >> shift & 255) * 255 + alpha / 2) / alpha, 255) << shift;
    return straight;
}

static void convert_row(const tw_frame *frame, uint32_t *row, int32_t width) {
    if (frame->straight && frame->background < ALPHA_BITS)
        for (int32_t x = 0; x < width; x++) row[x] = unpremultiplied(row[x]);
    if (frame->red_first) {
        int32_t x = 0;
        for (; x + 4 <= width; x += 4) store(row + x, swap_red_and_blue(load(row + x)));
        for (; x < width; x++) row[x] = first_of(swap_red_and_blue(four_of(row[x])));
    }
}

/* `scaled` has room for one target row. */
static void write_band(output *out, const band *strip, uint32_t *restrict scaled) {
    const tw_frame *frame = out->frame;
    const int32_t width = frame->width;
    const uint32_t *ready = NULL;
    for (int32_t ready_y = -1; out->next_row < frame->height; out->next_row++) {
        int32_t y = canvas_pixel(frame->y, out->next_row, frame->scale);
        if (y >= strip->bottom) return;
        if (y != ready_y) {
            uint32_t *row = strip->pixels + (y - strip->top) * strip->stride;
            convert_row(frame, row, strip->width);
            for (int32_t x = 0; out->source_of && x < width; x++) scaled[x] = row[out->source_of[x]];
            ready = out->source_of ? scaled : row;
            ready_y = y;
        }
        memcpy(frame->pixels + out->next_row * frame->stride, ready, width * sizeof *ready);
    }
}

static bool in_range(const tw_frame *frame) {
    return frame->width > 0 && frame->width <= MAX_SIDE && frame->height > 0 &&
           frame->height <= MAX_SIDE && frame->level <= MAX_LEVEL && frame->scale > 0 &&
           frame->scale <= 4 && frame->x >= 0 && frame->x <= 1 && frame->y >= 0 && frame->y <= 1 &&
           frame->mesh_size.x > 0 && frame->mesh_size.x <= MAX_MESH && frame->mesh_size.y > 0 &&
           frame->mesh_size.y <= MAX_MESH;
}

/* The mesh line at or before 0. */
static int32_t mesh_start(int32_t origin, int32_t size) { return (origin % size - size) % size; }

static void lay_mesh(band *strip, int32_t *column_of) {
    const int32_t size = strip->frame->mesh_size.x;
    int32_t column = 0, next = mesh_start(strip->frame->mesh_origin.x, size) + size;
    column_of[-1] = -1;
    for (int32_t x = 0; x < strip->width; x++) {
        if (x == next) column++, next += size;
        column_of[x] = column;
    }
    column_of[strip->width] = strip->column_count = column + 1;
    strip->column_of = column_of;
}

static void compose_bands(band *strip, int32_t height, const pass_in_view *seen, size_t count,
                          output *out, uint32_t *scaled) {
    const int32_t size = strip->frame->mesh_size.y;
    for (int32_t y = mesh_start(strip->frame->mesh_origin.y, size); y < height; y += size) {
        strip->top = (int32_t)max64(y, 0);
        strip->bottom = (int32_t)min64(y + size, height);
        strip->uncovered = strip->column_count;
        memset(strip->covered, 0, strip->column_count);
        for (size_t i = count; i-- && strip->uncovered;) offer_pass(strip, &seen[i]);
        paint_band(strip);
        write_band(out, strip, scaled);
    }
}

int tw_compose(const tw_frame *frame, const tw_pass *const *passes, size_t count) {
    if (!in_range(frame)) return -1;
    const int32_t width = canvas_pixel(frame->x, frame->width - 1, frame->scale) + 1;
    const int32_t height = canvas_pixel(frame->y, frame->height - 1, frame->scale) + 1;
    size_t things = 1;
    for (size_t i = 0; i < count; i++) things += (size_t)passes[i]->stamp_count + passes[i]->sprite_count;

    /* An odd number of cache lines a row keeps a tile's rows in different cache sets. */
    band strip = {.frame = frame, .width = width, .stride = ((width / LINE_PIXELS + 1) | 1) * LINE_PIXELS};
    const size_t band_pixels = (size_t)strip.stride * frame->mesh_size.y + 2 * LINE_PIXELS;
    uint32_t *pixels = malloc((band_pixels + frame->width) * sizeof *pixels);
    int32_t *tables = malloc(((size_t)width + 2 + frame->width) * sizeof *tables);
    pass_in_view *seen = malloc((count + 1) * sizeof *seen);
    sighting *sightings = malloc(things * sizeof *sightings), *spare = sightings;
    strip.covered = malloc(width);
    strip.failed = !pixels || !tables || !seen || !sightings || !strip.covered;

    if (!strip.failed) {
        /* Start mesh columns on cache lines, so that a 16-pixel tile row is exactly one. */
        size_t misfit = (uintptr_t)pixels / sizeof *pixels + (uint32_t)frame->mesh_origin.x;
        strip.pixels = pixels + LINE_PIXELS - misfit % LINE_PIXELS;
        lay_mesh(&strip, tables + 1);
        output out = {.frame = frame};
        if (frame->scale != 1 || width != frame->width) {
            int32_t *source_of = tables + width + 2;
            for (int32_t x = 0; x < frame->width; x++) source_of[x] = canvas_pixel(frame->x, x, frame->scale);
            out.source_of = source_of;
        }
        for (size_t i = 0; i < count; i++)
            seen[i] = look_at(frame, passes[i], (box){0, 0, width, height}, &spare);
        compose_bands(&strip, height, seen, count, &out, pixels + band_pixels);
    }
    free(pixels), free(tables), free(seen), free(sightings);
    free(strip.covered), free(strip.blits), free(strip.samples);
    return strip.failed ? -1 : 0;
}
