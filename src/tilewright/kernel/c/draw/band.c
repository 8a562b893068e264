#include "band.h"

#include <stdlib.h>

#include "colors.h"
#include "lamps.h"

enum { SAMPLE_RUN = 256 };

bool grow(band *strip, void **items, size_t *room, size_t needed, size_t item_size) {
    const uint64_t larger = 2 * (uint64_t)needed + 256; /* In 32 bits the size could wrap round. */
    void *moved = larger <= SIZE_MAX / item_size ? realloc(*items, larger * item_size) : NULL;
    if (!moved) {
        strip->failed = true;
        return false;
    }
    *items = moved;
    *room = larger;
    return true;
}

void queue_uncovered(band *strip, const tw_atlas *atlas, const tw_picture *picture, box whole,
                     box area, const paint *paint) {
    if (is_empty(area)) return;
    const int64_t size = strip->frame->mesh_size.x;
    const int32_t last = strip->column_of[min64(area.right, strip->width) - 1];
    for (int32_t column = strip->column_of[max64(area.left - 1, 0)]; column <= last; column++) {
        if (strip->covered[column]) continue;
        const int64_t left = strip->mesh_left + column * size;
        while (column < last && !strip->covered[column + 1]) column++;
        /* With a phase, a canvas column also shows part of the next pixel. */
        const box shown = {left, area.top, strip->mesh_left + (column + 1) * size + 1, area.bottom};
        queue_picture(strip, atlas, picture, whole, overlap(area, shown), paint);
    }
}

/* 32.32 fixed point, which wraps. A value out of range, or no number, lands outside any picture. */
static uint64_t fixed(double value) {
    return value > -2e9 && value < 2e9 ? (uint64_t)(int64_t)(value * 4294967296.0) : 1ull << 63;
}

paint paint_of_sampled(const job *work) {
    return mix_paint(work->pass->blend, work->pass->tint, work->stamp->opacity, false);
}

void sample_row(const job *work, int32_t column, int32_t row, int32_t count, int mip_level,
                uint32_t *out) {
    const tw_stamp *stamp = work->stamp;
    const tw_pass *pass = work->pass;
    const uint32_t width = work->picture->columns, height = work->picture->rows;
    const uint32_t *pixels = pass->atlas->pixels + work->picture->offset;

    /* Rows step from the stamp's own left edge, so clipping cannot change what a pixel shows. */
    const double size = (double)(1ll << mip_level);
    const int64_t left = (int64_t)pass->x + stamp->x, top = (int64_t)pass->y + stamp->y;
    const int64_t first = to_canvas(left, mip_level);
    const double x = (first + 0.5) * size - left, y = (row + 0.5) * size - top;
    const uint64_t du = fixed(stamp->u[1] * size * width), dv = fixed(stamp->v[1] * size * height);
    uint64_t u = fixed((stamp->u[0] + x * stamp->u[1] + y * stamp->u[2]) * width);
    uint64_t v = fixed((stamp->v[0] + x * stamp->v[1] + y * stamp->v[2]) * height);
    u += du * (uint64_t)(column - first);
    v += dv * (uint64_t)(column - first);
    for (int32_t i = 0; i < count; i++, u += du, v += dv) {
        bool inside = u >> 32 < width && v >> 32 < height;
        out[i] = inside ? pixels[(v >> 32) * width + (u >> 32)] : 0;
    }
    if (stamp->inverse_color) color_pixels(out, count, stamp->inverse_color);
}

static void paint_sampled(const job *work, uint32_t *to, slice rows, int mip_level) {
    const paint paint = paint_of_sampled(work);
    uint32_t run[SAMPLE_RUN];
    for (int32_t row = rows.top; row < rows.bottom; row++, to += rows.stride)
        for (int32_t done = 0; done < work->width; done += SAMPLE_RUN) {
            const int32_t count = (int32_t)min64(work->width - done, SAMPLE_RUN);
            sample_row(work, work->left + done, row, count, mip_level, run);
            paint_run(&paint, to + done, run, count);
        }
}

void queue_background(band *strip, const uint32_t *row) {
    if (!strip->uncovered || !HAS_ROOM(strip, spots, strip->column_count) ||
        !HAS_ROOM(strip, jobs, 1))
        return;
    const int32_t size = (int32_t)min64(strip->frame->mesh_size.x, strip->width);
    spot *first = strip->spots.items + strip->spots.count, *next = first;
    for (int64_t column = 0; column < strip->column_count; column++) {
        /* The outer columns slide inwards to fit. What they overlap is painted afterwards. */
        int64_t left = max64(strip->mesh_left + column * strip->frame->mesh_size.x, 0);
        *next = (spot){(uint32_t)min64(left, strip->width - size), 0};
        next += !strip->covered[column];
    }
    static const paint unused;
    strip->jobs.items[strip->jobs.count++] = (job){
        .loop = plain_paint().loops[TW_OPAQUE],
        .paint = &unused,
        .from = row,
        .first_spot = (uint32_t)strip->spots.count,
        .spot_count = (int32_t)(next - first),
        .width = size,
        .top = strip->top,
        .bottom = strip->bottom,
    };
    strip->spots.count += next - first;
}

static void fill_light(slice rows, int32_t width, uint32_t ambient) {
    for (int32_t y = rows.top; y < rows.bottom; y++, rows.light += rows.stride)
        for (int32_t x = 0; x < width; x++) rows.light[x] = ambient;
}

/* Alpha stays as it is, so what is clear stays clear. */
static void shine_light(slice rows, int32_t width) {
    static const paint unused;
    static const spot here;
    loops->blits[MULTIPLY_OPAQUES][PLAIN](&(blit){&unused, &here, rows.pixels, rows.light,
                                                  rows.stride, rows.stride, width,
                                                  rows.bottom - rows.top, 1});
}

INLINE void run_job(const band *strip, const job *work, slice rows) {
    slice part = {.stride = rows.stride,
                  .top = (int32_t)max64(rows.top, work->top),
                  .bottom = (int32_t)min64(rows.bottom, work->bottom)};
    if (part.top >= part.bottom) return;
    uint32_t *to = work->kind == PAINT_LIGHT ? rows.light : rows.pixels;
    to += (part.top - rows.top) * rows.stride + work->left;
    if (!work->loop) {
        if (work->kind == FILL_LIGHT)
            fill_light(rows, work->width, work->ambient);
        else if (work->kind == SHINE_LIGHT)
            shine_light(rows, work->width);
        else if (work->kind == PAINT_LIGHT && work->stamp->mask)
            paint_masked_lamp(work, to, part, strip->frame->mip_level);
        else
            paint_sampled(work, to, part, strip->frame->mip_level);
        return;
    }
    const uint32_t *from = work->from + (size_t)(part.top - work->top) * work->from_stride;
    work->loop(&(blit){work->paint, strip->spots.items + work->first_spot, to, from, rows.stride,
                       work->from_stride, work->width, part.bottom - part.top, work->spot_count});
}

void paint_job(const band *strip, const job *work, slice rows) { run_job(strip, work, rows); }

void paint_slice(const band *strip, slice rows) {
    for (size_t i = strip->jobs.count; i--;) run_job(strip, &strip->jobs.items[i], rows);
}
