/* A frame: compose the canvas band by band, and write each band to the target. */
#include <stdlib.h>
#include <string.h>

#include "passes.h"

enum { MAX_SIDE = 1 << 24, MAX_LEVEL = 24, MAX_MESH = 256 };
enum { LINE_PIXELS = 16 /* A cache line. */, SLICE_PIXELS = 4096 /* Half of a 32 KiB cache. */ };

typedef struct {
    const tw_frame *frame;
    uint32_t *scratch, *scaled; /* Room for a slice, and for a row of the target. */
    ptrdiff_t stride;
    int32_t width, slice_rows, next_row;
    const int32_t *source_of; /* Canvas x by target x; null when they are the same. */
} output;

static int32_t canvas_pixel(double origin, int32_t target_pixel, double scale) {
    return (int32_t)(origin + (target_pixel + 0.5) * scale);
}

static uint32_t unpremultiplied(uint32_t pixel) {
    uint32_t alpha = pixel >> 24, straight = pixel & ALPHA_BITS;
    if (alpha == 0 || alpha == 255) return pixel;
    for (int shift = 0; shift < 24; shift += 8)
        straight |= (uint32_t)min64(((pixel >> shift & 255) * 255 + alpha / 2) / alpha, 255)
                    << shift;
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

static void write_slice(output *out, slice rows) {
    const tw_frame *frame = out->frame;
    const int32_t width = frame->width, *source_of = out->source_of;
    uint32_t *restrict scaled = out->scaled;
    const uint32_t *ready = NULL;
    for (int32_t ready_y = -1; out->next_row < frame->height; out->next_row++) {
        int32_t y = canvas_pixel(frame->y, out->next_row, frame->scale);
        if (y >= rows.bottom) return;
        if (y != ready_y) {
            uint32_t *row = rows.pixels + (y - rows.top) * rows.stride;
            convert_row(frame, row, out->width);
            for (int32_t x = 0; source_of && x < width; x++) scaled[x] = row[source_of[x]];
            ready = source_of ? scaled : row;
            ready_y = y;
        }
        memcpy(frame->pixels + out->next_row * frame->stride, ready, width * sizeof *ready);
    }
}

static void paint_band(const band *strip, output *out) {
    for (int32_t y = strip->top; y < strip->bottom; y += out->slice_rows) {
        slice rows = {out->scratch, out->stride, y,
                      (int32_t)min64(y + out->slice_rows, strip->bottom)};
        paint_slice(strip, rows);
        write_slice(out, rows);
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
    strip->mesh_left = mesh_start(strip->frame->mesh_origin.x, size);
    int32_t column = 0, next = strip->mesh_left + size;
    column_of[-1] = -1;
    for (int32_t x = 0; x < strip->width; x++) {
        if (x == next) column++, next += size;
        column_of[x] = column;
    }
    column_of[strip->width] = strip->column_count = column + 1;
    strip->column_of = column_of;
}

static void compose_bands(band *strip, int32_t height, pass_in_view *seen, size_t count,
                          output *out) {
    const int32_t size = strip->frame->mesh_size.y;
    uint32_t background[MAX_MESH];
    for (int32_t x = 0; x < strip->frame->mesh_size.x; x++)
        background[x] = strip->frame->background;
    for (int32_t y = mesh_start(strip->frame->mesh_origin.y, size); y < height; y += size) {
        strip->top = (int32_t)max64(y, 0);
        strip->bottom = (int32_t)min64(y + size, height);
        strip->uncovered = strip->column_count;
        strip->jobs.count = 0, strip->spots.count = 1, strip->gathered_count = 0;
        memset(strip->covered, 0, strip->column_count);
        for (size_t i = count; i-- && strip->uncovered;) offer_pass(strip, &seen[i]);
        queue_background(strip, background);
        paint_band(strip, out);
    }
}

int tw_compose(const tw_frame *frame, const tw_pass *const *passes, size_t count) {
    if (!in_range(frame)) return -1;
    const int32_t width = canvas_pixel(frame->x, frame->width - 1, frame->scale) + 1;
    const int32_t height = canvas_pixel(frame->y, frame->height - 1, frame->scale) + 1;
    size_t things = 1;
    for (size_t i = 0; i < count; i++)
        things += (size_t)passes[i]->stamp_count + passes[i]->sprite_count;

    /* Rows share their margins. An odd number of cache lines keeps them in different cache sets. */
    band strip = {.frame = frame, .width = width};
    output out = {.frame = frame,
                  .width = width,
                  .stride = (((width + MARGIN) / LINE_PIXELS + 1) | 1) * LINE_PIXELS};
    for (out.slice_rows = 2;
         out.slice_rows < MAX_MESH && 2 * out.slice_rows * out.stride <= SLICE_PIXELS;)
        out.slice_rows *= 2;
    const size_t slice_pixels = (size_t)out.stride * out.slice_rows + MARGIN + LINE_PIXELS;
    uint32_t *pixels = malloc((slice_pixels + frame->width) * sizeof *pixels);
    int32_t *tables = malloc(((size_t)width + 2 + frame->width) * sizeof *tables);
    pass_in_view *seen = malloc((count + 1) * sizeof *seen);
    sighting *sightings = malloc(things * sizeof *sightings), *spare = sightings;
    uint8_t *covered = malloc(width + 18);
    strip.failed = !pixels || !tables || !seen || !sightings || !covered;

    if (!strip.failed && HAS_ROOM(&strip, spots, 1)) {
        strip.spots.items[strip.spots.count++] = (spot){0, 0};
        /* Start mesh columns on cache lines, so that a 16-pixel tile row is exactly one. */
        size_t misfit = (uintptr_t)pixels / sizeof *pixels + (uint32_t)frame->mesh_origin.x;
        out.scratch = pixels + MARGIN + LINE_PIXELS - misfit % LINE_PIXELS;
        out.scaled = pixels + slice_pixels;
        strip.covered = (uint8_t *)memset(covered, 1, width + 18) + 1;
        lay_mesh(&strip, tables + 1);
        if (frame->scale != 1 || width != frame->width) {
            int32_t *source_of = tables + width + 2;
            for (int32_t x = 0; x < frame->width; x++)
                source_of[x] = canvas_pixel(frame->x, x, frame->scale);
            out.source_of = source_of;
        }
        for (size_t i = 0; i < count; i++)
            look_at(&seen[i], frame, passes[i], (box){0, 0, width, height}, &spare);
        compose_bands(&strip, height, seen, count, &out);
    }
    free(pixels), free(tables), free(seen), free(sightings);
    free(covered), free(strip.baked), free(strip.gathered);
    free(strip.jobs.items), free(strip.spots.items);
    return strip.failed ? -1 : 0;
}
