#include "worker.h"

#include <stdlib.h>
#include <string.h>

#include "colors.h"
#include "shading.h"

enum { SLICE_PIXELS = 4096 }; /* Half of a 32 KiB cache. */
enum { PAGE_PIXELS = 1024 };

/* The mesh line at or before 0. */
static int32_t mesh_start(int32_t origin, int32_t size) { return (origin % size - size) % size; }

plan plan_frame(const tw_frame *frame, const tw_pass *const *passes, size_t count) {
    const int32_t width = canvas_pixel(frame->x, frame->width - 1, frame->scale) + 1;
    const int32_t height = canvas_pixel(frame->y, frame->height - 1, frame->scale) + 1;
    const int32_t size = frame->mesh_size.y, top = mesh_start(frame->mesh_origin.y, size);
    return (plan){frame, passes, count, width, height, top, (height - top - 1) / size + 1};
}

static void lay_mesh(band *strip, int32_t *column_of) {
    const int32_t size = strip->frame->mesh_size.x, width = strip->width;
    strip->mesh_left = mesh_start(strip->frame->mesh_origin.x, size);
    int32_t column = 0;
    column_of[-1] = -1;
    for (int32_t left = strip->mesh_left; left < width; left += size, column++)
        for (int64_t x = max64(left, 0), end = min64(left + size, width); x < end; x++)
            column_of[x] = column;
    column_of[width] = strip->column_count = column;
    strip->column_of = column_of;
}

static scaling scaling_for(const tw_frame *frame, int32_t *source_of, uint32_t *picks) {
    const int32_t run = frame->scale <= 0.45 ? 16 : frame->scale <= 0.99 ? 8 : 4;
    const int32_t width = frame->width, picked = frame->scale <= 2 ? width / run * run : 0;
    for (int32_t x = 0; x < width; x++) source_of[x] = canvas_pixel(frame->x, x, frame->scale);
    for (int32_t x = 0; x < picked; x++)
        picks[x] = 0x03020100u + 0x04040404u * (uint32_t)(source_of[x] - source_of[x & -run]);
    return (scaling){source_of, picks, width, picked, run};
}

void prepare_worker(worker_state *worker, const plan *work) {
    const tw_frame *frame = work->frame;
    const size_t width = work->width, target_width = frame->width, count = work->pass_count;
    band *strip = &worker->strip;
    worker->plan = work;
    strip->frame = frame, strip->width = work->width, strip->failed = false;
    strip->zoom = zoom_of(frame);
    strip->baked_count = 0, strip->spots.count = 0;

    /* Rows share their margins. An odd number of cache lines keeps them in different cache sets. */
    worker->stride = (((width + MARGIN) / LINE_PIXELS + 1) | 1) * LINE_PIXELS;
    worker->slice_rows = FEWEST_ROWS;
    while (worker->slice_rows < MAX_MESH && 2 * worker->slice_rows * worker->stride <= SLICE_PIXELS)
        worker->slice_rows *= 2;
    const size_t slice_pixels = (size_t)worker->stride * worker->slice_rows + MARGIN + LINE_PIXELS;
    size_t things = 0;
    for (size_t i = 0; i < count; i++)
        things += (size_t)work->passes[i]->stamp_count + work->passes[i]->sprite_count;
    const size_t word_count = 2 * slice_pixels + 3 * target_width + width + 2;
    const size_t bytes =
        count * sizeof(pass_in_view) + things * sizeof(visible_item) + 4 * word_count + width + 18;
    if (!RESERVE(strip, worker->room, bytes) || !HAS_ROOM(strip, spots, 1)) return;
    strip->spots.items[0] = (spot){0, 0};

    worker->seen = (pass_in_view *)worker->room.items;
    visible_item *spare = (visible_item *)(worker->seen + count);
    uint32_t *pixels = (uint32_t *)(spare + things), *picks = pixels + 2 * slice_pixels;
    worker->scaled = picks + target_width;
    int32_t *source_of = (int32_t *)worker->scaled + target_width, *mesh = source_of + target_width;
    strip->covered = (uint8_t *)memset(mesh + width + 2, 1, width + 18) + 1;

    /* Start mesh columns on cache lines, so that a 16-pixel tile row is exactly one. */
    const size_t misfit = (uintptr_t)pixels / sizeof *pixels + (uint32_t)frame->mesh_origin.x;
    worker->scratch = pixels + MARGIN + LINE_PIXELS - misfit % LINE_PIXELS;
    worker->light = worker->scratch + slice_pixels;
    lay_mesh(strip, mesh + 1);
    const bool scaled = frame->scale != 1 || width != target_width;
    worker->scaling = scaled ? scaling_for(frame, source_of, picks) : (scaling){0};
    for (int32_t x = 0; x < frame->mesh_size.x; x++) worker->background[x] = frame->background;
    for (size_t i = 0; i < count; i++)
        prepare_pass(&worker->seen[i], i, strip, work->passes[i],
                     (box){0, 0, work->width, work->height}, &spare);
    prepare_fine_slice(&worker->fine, strip, worker->seen, count, work->height);
}

static uint32_t unpremultiplied(uint32_t pixel) {
    uint32_t alpha = pixel >> 24, straight = pixel & ALPHA_BITS;
    if (alpha == 0 || alpha == 255) return pixel;
    for (int shift = 0; shift < 24; shift += 8)
        straight |= (uint32_t)min64(((pixel >> shift & 255) * 255 + alpha / 2) / alpha, 255)
                    << shift;
    return straight;
}

INLINE void convert(const tw_frame *frame, uint32_t *pixels, int32_t count) {
    if (frame->straight && frame->background < ALPHA_BITS)
        for (int32_t x = 0; x < count; x++) pixels[x] = unpremultiplied(pixels[x]);
    if (frame->red_first) loops->swap_row(pixels, pixels, count);
}

/* A row of the canvas, as the target wants it. */
static uint32_t *target_row_of(const worker_state *worker, uint32_t *row) {
    convert(worker->strip.frame, row, worker->strip.width);
    if (!worker->scaling.source_of) return row;
    loops->scale_row(worker->scaled, row, worker->scaling);
    return worker->scaled;
}

/* Put the promoted columns of a target row into a row that is otherwise ready. */
static void patch_row(const fine_slice *fine, const tw_frame *frame, int64_t y, uint32_t *row) {
    const uint32_t *from = fine->rows + (y - fine->target_rows.first) * fine->stride;
    for (size_t i = 0; i < fine->promoted.count; i++) {
        const int32_t left = fine->canvas.columns[fine->promoted.items[i].first];
        const int32_t width = fine->canvas.columns[fine->promoted.items[i].end] - left;
        copy_pixels(row + left, from + left, width);
        convert(frame, row + left, width);
    }
}

/* Whether a canvas row reaches the target as it is, but for the order of its channels. */
static bool stores_directly(const worker_state *worker) {
    const tw_frame *frame = worker->strip.frame;
    return !worker->scaling.source_of && !worker->strip.has_off_grid_jobs &&
           !(frame->straight && frame->background < ALPHA_BITS);
}

static void write_slice(const worker_state *worker, slice rows, range target_rows) {
    const tw_frame *frame = worker->strip.frame;
    const fine_slice *fine = &worker->fine;
    const bool all_fine = fine->promoted.count && fine->promoted.items[0].first == 0 &&
                          fine->promoted.items[0].end == worker->strip.width;
    uint32_t *ready = NULL;
    for (int64_t next = target_rows.first, ready_y = -1; next < target_rows.end; next++) {
        if (all_fine) {
            ready = fine->rows + (next - target_rows.first) * fine->stride;
            convert(frame, ready, frame->width);
        } else {
            const int32_t y = canvas_pixel(frame->y, (int32_t)next, frame->scale);
            if (y != ready_y)
                ready = target_row_of(worker, rows.pixels + (y - rows.top) * rows.stride);
            ready_y = y;
            if (fine->promoted.count) patch_row(fine, frame, next, ready);
        }
        uint32_t *to = frame->pixels + next * frame->stride;
        if (worker->strip.shades.count)
            store_shaded_row(&worker->strip, to, ready, (int32_t)ready_y);
        else
            memcpy(to, ready, frame->width * sizeof *ready);
    }
}

/* Touch each page of some target rows, so that the processor finds them while a slice is painted.
 */
static void prefetch_pages(const tw_frame *frame, range rows) {
    for (int64_t y = rows.first; y < rows.end; y++)
        for (int32_t x = 0; x < frame->width; x += PAGE_PIXELS)
            __builtin_prefetch(frame->pixels + y * frame->stride + x, 1, 2);
}

/* Each row is the same row of the target. A browser's screen has red first, so there the swap is
 * worth doing as part of the store. */
static void paint_unscaled_band(const worker_state *worker) {
    const band *strip = &worker->strip;
    const tw_frame *frame = strip->frame;
    for (int32_t top = strip->top; top < strip->bottom; top += worker->slice_rows) {
        const int32_t bottom = (int32_t)min64(top + worker->slice_rows, strip->bottom);
        prefetch_pages(frame, (range){top, bottom});
        paint_slice(strip, (slice){worker->scratch, worker->light, worker->stride, top, bottom});
        const uint32_t *from = worker->scratch;
        for (int64_t y = top; y < bottom; y++, from += worker->stride) {
            uint32_t *to = frame->pixels + y * frame->stride;
            if (frame->red_first)
                loops->swap_row(to, from, frame->width);
            else
                memcpy(to, from, frame->width * sizeof *to);
        }
    }
}

static void paint_band(worker_state *worker) {
    const band *strip = &worker->strip;
    const tw_frame *frame = strip->frame;
    if (stores_directly(worker) && !strip->shades.count && worker->plan->height == frame->height)
        return paint_unscaled_band(worker);
    const int32_t end = first_target(frame->y, strip->bottom, frame->scale, frame->height);
    for (int32_t first = first_target(frame->y, strip->top, frame->scale, end); first < end;) {
        const int32_t top = canvas_pixel(frame->y, first, frame->scale);
        int32_t next = first_target(frame->y, top + worker->slice_rows, frame->scale, end);
        if (strip->has_off_grid_jobs) next = (int32_t)min64(next, first + FINE_ROWS);
        const int32_t bottom = canvas_pixel(frame->y, next - 1, frame->scale) + 1;
        const slice rows = {worker->scratch, worker->light, worker->stride, top, bottom};
        prefetch_pages(frame, (range){first, next});
        if (strip->has_off_grid_jobs)
            paint_fine_slice(&worker->fine, strip, rows, (range){first, next});
        else
            paint_slice(strip, rows);
        write_slice(worker, rows, (range){first, next});
        first = next;
    }
}

void compose_band(worker_state *worker, int32_t number) {
    band *strip = &worker->strip;
    if (strip->failed) return;
    const int32_t size = strip->frame->mesh_size.y, top = worker->plan->top + number * size;
    strip->top = (int32_t)max64(top, 0);
    strip->bottom = (int32_t)min64(top + size, worker->plan->height);
    strip->uncovered = strip->column_count;
    strip->jobs.count = 0, strip->spots.count = 1, strip->gathered_count = 0;
    strip->colored_count = 0, strip->shades.count = 0;
    strip->has_off_grid_jobs = false, worker->fine.promoted.count = 0;
    memset(strip->covered, 0, strip->column_count);
    size_t flat_jobs = 0;
    for (size_t i = worker->plan->pass_count; i-- && strip->uncovered;) {
        pass_in_view *seen = &worker->seen[i];
        const bool is_uppermost = !strip->jobs.count;
        offer_pass(strip, seen);
        if (is_uppermost && seen->pass->has_flat_tiles && !seen->stamp_count && !seen->sprite_count)
            flat_jobs = strip->jobs.count;
    }
    queue_background(strip, worker->background);
    if (flat_jobs && stores_directly(worker))
        take_over_flat_runs(strip, flat_jobs, worker->plan->passes, worker->plan->pass_count);
    paint_band(worker);
}

void free_worker(worker_state *worker) {
    free(worker->room.items), free(worker->strip.baked), free(worker->strip.gathered);
    free(worker->strip.jobs.items), free(worker->strip.spots.items);
    free(worker->strip.shades.items), free(worker->strip.shading_room.items);
    free_colored_paints(&worker->strip);
    free_fine_slice(&worker->fine);
    *worker = (worker_state){0};
}
