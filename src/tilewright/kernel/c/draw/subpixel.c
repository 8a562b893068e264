#include "subpixel.h"

#include <stdlib.h>

enum { CLEAR_RUN = 16 }; /* Pixels of a picture that are skipped at a time, if all are clear. */

static int32_t *fill_starts(int32_t *starts, int32_t count, double origin, double scale,
                            int32_t target_size) {
    for (int32_t k = 0; k < count; k++) starts[k] = first_target(origin, k, scale, target_size);
    return starts + count;
}

/* A pass with a phase shows one canvas pixel more, and each table ends one past the last. */
static int32_t *map_canvas(target_map *map, int32_t *spare, const tw_frame *frame, tw_pair size,
                           const double *phase) {
    map->columns = spare;
    spare = fill_starts(spare, size.x + 2, frame->x + phase[0], frame->scale, frame->width);
    map->rows = spare;
    return fill_starts(spare, size.y + 2, frame->y + phase[1], frame->scale, frame->height);
}

static box to_target(const target_map *canvas, box area) {
    if (is_empty(area)) return (box){0};
    return (box){canvas->columns[area.left], canvas->rows[area.top], canvas->columns[area.right],
                 canvas->rows[area.bottom]};
}

void prepare_fine_slice(fine_slice *fine, band *strip, pass_in_view *seen, size_t count,
                        int32_t canvas_height) {
    const tw_frame *frame = strip->frame;
    const tw_pair size = {strip->width, canvas_height};
    size_t phases = 0;
    int64_t longest = 0;
    for (size_t i = 0; i < count; i++)
        phases += seen[i].has_phase, longest = max64(longest, seen[i].longest_fine_sprite);
    if (!phases && !longest) return;

    fine->stride = (frame->width / LINE_PIXELS + 1 | 1) * LINE_PIXELS;
    const size_t entries = (phases + 1) * ((size_t)size.x + size.y + 4) + longest + 1;
    const size_t pixels = (FINE_ROWS + 1) * fine->stride + size.x + 2 * LINE_PIXELS;
    if (!RESERVE(strip, fine->tables, entries) || !RESERVE(strip, fine->memory, pixels) ||
        !RESERVE(strip, fine->promoted, (size_t)size.x + 1))
        return;
    fine->zoom = strip->zoom.factor;
    fine->rows = fine->memory.items;
    fine->stretched = fine->rows + FINE_ROWS * fine->stride;
    fine->sampled = fine->stretched + fine->stride + LINE_PIXELS;

    int32_t *sprite_starts = fine->tables.items, *spare = sprite_starts + longest + 1;
    for (int64_t k = 0; k <= longest; k++) sprite_starts[k] = sprite_start(k, &strip->zoom);
    spare = map_canvas(&fine->canvas, spare, frame, size, (double[2]){0});
    fine->canvas.clip = (box){0, 0, frame->width, frame->height};
    for (pass_in_view *each = seen; each < seen + count; each++) {
        each->sprite_map =
            (target_map){sprite_starts, sprite_starts, to_target(&fine->canvas, each->sprite_clip)};
        if (!each->has_phase) continue;
        spare = map_canvas(&each->map, spare, frame, size, each->pass->phase);
        each->map.clip = to_target(&fine->canvas, each->clip);
    }
}

/* The last of some pixels that starts at or before a target pixel, or else the first. */
INLINE int64_t pixel_at(const int32_t *starts, range among, int64_t target) {
    while (among.end - among.first > 1) {
        const int64_t middle = (among.first + among.end) / 2;
        if (starts[middle] <= target)
            among.first = middle;
        else
            among.end = middle;
    }
    return among.first;
}

/* Repeat each pixel up to the start of the next. This may write four pixels past `width`. */
INLINE void stretch(uint32_t *restrict to, const uint32_t *restrict from, const int32_t *starts,
                    int64_t count, int64_t first_target, int64_t width, double zoom) {
    if (zoom <= 4) { /* One store for each is enough. */
        memcpy(to, &(four_pixels){from[0], from[0], from[0], from[0]}, sizeof(four_pixels));
#pragma clang loop unroll_count(4) vectorize(disable)
        for (int64_t k = 1; k < count; k++) {
            const four_pixels four = from[k];
            memcpy(to + (starts[k] - first_target), &four, sizeof four);
        }
        return;
    }
    for (int64_t k = 0, x = 0; k < count; k++) {
        const four_pixels four = from[k];
        const int64_t end = min64(starts[k + 1] - first_target, width);
#pragma clang loop unroll(disable) vectorize(disable)
        do memcpy(to + x, &four, sizeof four);
        while ((x += 4) < end);
        x = end;
    }
}

/* Paint `area` of a job's picture, whose pixel (0, 0) is `from`, at the target's resolution. */
static void paint_stretched(fine_slice *fine, const job *work, const uint32_t *from, box area,
                            int mip_level) {
    const target_map *map = work->map ? work->map : &fine->canvas;
    const int64_t dx = work->map_origin.x, dy = work->map_origin.y;
    box shown = {map->columns[area.left] + dx, map->rows[area.top] + dy,
                 map->columns[area.right] + dx, map->rows[area.bottom] + dy};
    shown = overlap(overlap(shown, map->clip),
                    (box){0, fine->target_rows.first, INT32_MAX, fine->target_rows.end});
    if (is_empty(shown)) return;
    const range columns = {area.left, area.right};
    const int64_t first = pixel_at(map->columns, columns, shown.left - dx);
    const int64_t count = pixel_at(map->columns, columns, shown.right - 1 - dx) + 1 - first;
    const int32_t width = (int32_t)(shown.right - shown.left);

    paint sampled_paint;
    blit rows = {work->paint, &(spot){0, 0}, NULL, fine->stretched, fine->stride, 0, width, 0, 1};
    blit_loop *loop = work->loop;
    if (!loop) {
        sampled_paint = paint_of_sampled(work);
        rows.paint = &sampled_paint, loop = sampled_paint.loops[TW_SOFT];
    } else if (loop == loops->blits[OVER_BAKED][PLAIN]) {
        loop = loops->blits[TW_NORMAL][PLAIN];
    }
    int64_t y = pixel_at(map->rows, (range){area.top, area.bottom}, shown.top - dy);
    for (int64_t top = shown.top; top < shown.bottom; y++, top += rows.height) {
        rows.height = (int32_t)(min64(map->rows[y + 1] + dy, shown.bottom) - top);
        if (!rows.height) continue;
        const uint32_t *row = fine->sampled;
        if (work->loop)
            row = from + (y - work->top) * work->from_stride + (first - area.left);
        else
            sample_row(work, (int32_t)first, (int32_t)y, (int32_t)count, mip_level, fine->sampled);
        stretch(fine->stretched, row, map->columns + first, count, shown.left - dx, width,
                fine->zoom);
        rows.to = fine->rows + (top - fine->target_rows.first) * fine->stride + shown.left;
        loop(&rows);
    }
}

/* The job that multiplies by the light that is ready for some rows. */
static job shining(slice rows, int32_t width) {
    static const paint unused;
    return (job){.loop = loops->blits[MULTIPLY_OPAQUES][PLAIN],
                 .paint = &unused,
                 .from = rows.light,
                 .from_stride = (uint32_t)rows.stride,
                 .width = width,
                 .top = rows.top,
                 .bottom = rows.bottom,
                 .spot_count = 1};
}

/* Fill some columns of the fine rows from the canvas. */
static void copy_stretched(fine_slice *fine, slice rows, range columns) {
    const int32_t *starts = fine->canvas.columns;
    const int64_t left = starts[columns.first], width = starts[columns.end] - left;
    uint32_t *to = fine->rows + left;
    const uint32_t *from = rows.pixels + columns.first;
    for (int64_t y = rows.top, row = fine->target_rows.first; y < rows.bottom;
         y++, from += rows.stride) {
        stretch(fine->stretched, from, starts + columns.first, columns.end - columns.first, left,
                width, fine->zoom);
        for (; row < min64(fine->canvas.rows[y + 1], fine->target_rows.end);
             row++, to += fine->stride)
            copy_pixels(to, fine->stretched, width);
    }
}

static void promote(fine_slice *fine, slice rows, range wanted) {
    range *spans = fine->promoted.items, *end = spans + fine->promoted.count, *first = spans;
    while (first < end && first->end < wanted.first) first++;
    range joined = wanted, *next = first;
    for (int64_t x = wanted.first;; x = next++->end) {
        const bool meets = next < end && next->first <= wanted.end;
        const range gap = {x, meets ? next->first : wanted.end};
        if (gap.first < gap.end) copy_stretched(fine, rows, gap);
        if (!meets) break;
        joined = (range){min64(joined.first, next->first), max64(joined.end, next->end)};
    }
    memmove(first + 1, next, (end - next) * sizeof *next);
    *first = joined;
    fine->promoted.count += 1 - (next - first);
}

INLINE bool is_clear(const job *work, range rows, int64_t left, int64_t right) {
    uint32_t any = 0;
    for (int64_t y = rows.first; y < rows.end; y++) {
        const uint32_t *row = work->from + (y - work->top) * work->from_stride;
        for (int64_t x = left - work->left; x < right - work->left; x++) any |= row[x];
    }
    return !any;
}

static void paint_part(fine_slice *fine, const band *strip, slice rows, const job *work, box part) {
    const int32_t *starts = work->map->columns, *canvas = fine->canvas.columns;
    const range under = {work->under.x, work->under.y};
    const int64_t dx = work->map_origin.x;
    const int64_t first = pixel_at(canvas, under, starts[part.left] + dx);
    const int64_t last = pixel_at(canvas, (range){first, under.end}, starts[part.right] + dx - 1);
    promote(fine, rows, (range){first, last + 1});
    paint_stretched(fine, work, work->from + (part.left - work->left), part,
                    strip->frame->mip_level);
}

/* A wide picture, such as clouds or rain, is often mostly clear. Those parts are not promoted. */
static void paint_unless_clear(fine_slice *fine, const band *strip, slice rows, const job *work,
                               box area) {
    const int32_t *starts = work->map->rows;
    const int64_t dy = work->map_origin.y;
    range shown = {area.top, area.bottom};
    shown.first = pixel_at(starts, shown, fine->target_rows.first - dy);
    shown.end = pixel_at(starts, shown, fine->target_rows.end - 1 - dy) + 1;
    box part = area;
    for (int64_t x = area.left; x < area.right; x += CLEAR_RUN) {
        const int64_t end = x + CLEAR_RUN; /* A constant length, where it can be, is quicker. */
        if (end <= area.right ? !is_clear(work, shown, x, end)
                              : !is_clear(work, shown, x, area.right))
            continue;
        if ((part.right = x) > part.left) paint_part(fine, strip, rows, work, part);
        part.left = x + CLEAR_RUN;
    }
    if ((part.right = area.right) > part.left) paint_part(fine, strip, rows, work, part);
}

static void paint_off_grid(fine_slice *fine, const band *strip, slice rows, const job *work) {
    const box area = {work->left, work->top, (int64_t)work->left + work->width, work->bottom};
    const target_map *map = work->map;
    if ((int64_t)map->rows[area.top] + work->map_origin.y >= fine->target_rows.end ||
        (int64_t)map->rows[area.bottom] + work->map_origin.y <= fine->target_rows.first)
        return;
    if (work->loop && work->width > 2 * CLEAR_RUN)
        return paint_unless_clear(fine, strip, rows, work, area);
    promote(fine, rows, (range){work->under.x, work->under.y});
    paint_stretched(fine, work, work->loop ? work->from : NULL, area, strip->frame->mip_level);
}

static void paint_promoted(fine_slice *fine, const band *strip, const job *work) {
    const range *spans = fine->promoted.items, *end = spans + fine->promoted.count;
    const spot *spots = strip->spots.items + (work->loop ? work->first_spot : 0);
    for (const spot *at = spots; at < spots + work->spot_count; at++) {
        const int64_t left = (int64_t)work->left + at->to, right = left + work->width;
        for (const range *span = spans; span < end && span->first < right; span++) {
            if (span->end <= left) continue;
            const box area = {max64(left, span->first), work->top, min64(right, span->end),
                              work->bottom};
            const uint32_t *from = work->loop ? work->from + at->from + (area.left - left) : NULL;
            paint_stretched(fine, work, from, area, strip->frame->mip_level);
        }
    }
}

void paint_fine_slice(fine_slice *fine, const band *strip, slice rows, range target_rows) {
    fine->promoted.count = 0, fine->target_rows = target_rows;
    for (size_t i = strip->jobs.count; i--;) {
        const job *work = &strip->jobs.items[i];
        if (work->map) {
            paint_off_grid(fine, strip, rows, work);
            continue;
        }
        if (work->top >= rows.bottom || work->bottom <= rows.top) continue;
        paint_job(strip, work, rows);
        if (!fine->promoted.count) continue;
        if (work->kind == PAINT_CANVAS) {
            paint_promoted(fine, strip, work);
        } else if (work->kind == SHINE_LIGHT) {
            const job shine = shining(rows, strip->width);
            paint_promoted(fine, strip, &shine);
        }
    }
}

void free_fine_slice(fine_slice *fine) {
    free(fine->tables.items), free(fine->memory.items), free(fine->promoted.items);
}
