#include "shading.h"

#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1024, PROBE_STEP = 389, SHADED_PIXELS = 1 << 17 };

/* A hash table of the rows of tiles, all shaded with one colour. It is never over half full. */
struct shaded_tiles {
    uint32_t color, count, pixel_count;
    struct {
        const uint32_t *from;
        uint32_t size, offset;
    } slots[SLOTS];
    uint32_t pixels[SHADED_PIXELS + LINE_PIXELS];
};

INLINE uint32_t *pixels_of(shaded_tiles *tiles) {
    return __builtin_align_up(&tiles->pixels[0], LINE_PIXELS * sizeof *tiles->pixels);
}

/* Null if there is no memory, or this frame's are of another colour. */
static shaded_tiles *tiles_for(band *strip, uint32_t color) {
    if (!strip->shaded && !(strip->shaded = malloc(sizeof *strip->shaded))) return NULL;
    shaded_tiles *tiles = strip->shaded;
    if (!strip->has_shaded) {
        memset(tiles, 0, offsetof(shaded_tiles, pixels));
        tiles->color = color, strip->has_shaded = true;
    }
    return tiles->color == color ? tiles : NULL;
}

/* Returns its offset, or 0 if there is no room. */
static uint32_t add_copy(shaded_tiles *tiles, size_t at, const uint32_t *from, uint32_t size,
                         bool masked) {
    /* A spare line between tiles spreads their rows over the cache's sets. */
    const uint32_t offset = (tiles->pixel_count / LINE_PIXELS + 1) * LINE_PIXELS;
    if (tiles->count == SLOTS / 2 || offset + size > SHADED_PIXELS) return 0;
    tiles->count++, tiles->pixel_count = offset + size;
    tiles->slots[at].from = from, tiles->slots[at].size = size, tiles->slots[at].offset = offset;
    uint32_t *to = pixels_of(tiles) + offset;
    loops->shade_row(to, from, size, tiles->color);
    if (masked)
        for (uint32_t i = 0; i < size; i++) to[i] = from[i] >> 31 ? to[i] : 0;
    return offset;
}

/* Tiles that lie together in an atlas get slots of their own, so a search seldom takes a step. */
INLINE uint32_t shaded_copy(shaded_tiles *tiles, const uint32_t *from, uint32_t size, bool masked) {
    size_t at = (((uintptr_t)from / sizeof *from >> (31 - __builtin_clz(size))) + size) % SLOTS;
    for (; tiles->slots[at].from != from || tiles->slots[at].size != size;
         at = (at + PROBE_STEP) % SLOTS)
        if (!tiles->slots[at].from) return add_copy(tiles, at, from, size, masked);
    return tiles->slots[at].offset;
}

INLINE bool is_flat_run(const job *work) { return work->loop == loops->blits[OVER_FLAT][PLAIN]; }

/* Whether a job replaces pixels with those of tiles that are as wide as a mesh column. */
INLINE bool has_plain_tiles(const band *strip, const job *work) {
    const int32_t width = strip->frame->mesh_size.x;
    return (work->loop == loops->blits[COPY][PLAIN] || work->loop == loops->blits[MASK][PLAIN]) &&
           work->kind == PAINT_CANVAS && work->first_spot && work->width == width &&
           work->from_stride == (uint32_t)width;
}

INLINE void rule_out(const band *strip, uint8_t *chosen, int32_t left, int32_t width) {
    const int32_t last = strip->column_of[min64(left + width, strip->width) - 1];
    for (int32_t column = strip->column_of[max64(left, 0)]; column <= last; column++)
        chosen[column] = 0;
}

/* Leave chosen only the columns in which all that is drawn has a copy. `copies` gets each spot's
 * column, as `to`, and copy. */
static void find_copies(const band *shared, size_t first_job, uint8_t *chosen, spot *copies) {
    const band strip = *shared; /* So that no store makes it be read again. */
    for (size_t i = first_job; i < strip.jobs.count; i++) {
        const job work = strip.jobs.items[i];
        if (!work.loop) {
            rule_out(&strip, chosen, work.left, work.width);
            continue;
        }
        const bool plain = has_plain_tiles(&strip, &work);
        const bool masked = work.loop == loops->blits[MASK][PLAIN];
        const uint32_t size = (uint32_t)(work.width * (work.bottom - work.top));
        for (size_t k = work.first_spot, end = k + work.spot_count; k < end; k++) {
            const spot at = strip.spots.items[k];
            const int32_t x = work.left + (int32_t)at.to, column = strip.column_of[max64(x, 0)];
            const bool fits = plain && x == strip.mesh_left + column * work.width && chosen[column];
            const uint32_t copy =
                fits ? shaded_copy(strip.shaded, work.from + at.from, size, masked) : 0;
            copies[k] = (spot){column, copy};
            if (!copy) rule_out(&strip, chosen, x, work.width);
        }
    }
}

/* Tiles in chosen columns move to new jobs. Nothing else touches those, so these can run first. */
static void use_copies(band *strip, size_t first_job, const uint8_t *chosen, const spot *copies) {
    for (size_t i = first_job, end = strip->jobs.count; i < end; i++) {
        job *work = &strip->jobs.items[i], moved = *work;
        if (!has_plain_tiles(strip, work)) continue;
        spot *spots = strip->spots.items, *kept = spots + work->first_spot;
        spot *first = spots + strip->spots.count, *next = first;
        for (size_t k = moved.first_spot, last = k + moved.spot_count; k < last; k++)
            if (chosen[copies[k].to])
                *next++ = (spot){spots[k].to, copies[k].from};
            else
                *kept++ = spots[k];
        moved.from = pixels_of(strip->shaded), moved.first_spot = (uint32_t)strip->spots.count;
        moved.spot_count = (int32_t)(next - first), work->spot_count -= moved.spot_count;
        strip->spots.count += moved.spot_count;
        if (moved.spot_count) strip->jobs.items[strip->jobs.count++] = moved;
    }
}

/* Mark in `chosen` the columns that are drawn from shaded tiles. */
static void shade_tiles(band *strip, size_t count, uint8_t *chosen, spot *copies) {
    bool any = false;
    for (const job *run = strip->jobs.items; run < strip->jobs.items + count; run++) {
        if (!is_flat_run(run) || run->top != strip->top || run->bottom != strip->bottom) continue;
        const int32_t first = strip->column_of[run->left - 1] + 1;
        const int32_t end = strip->column_of[run->left + run->width];
        if (first >= end || !tiles_for(strip, *run->from)) continue;
        memset(chosen + first, 1, end - first);
        any = true;
    }
    if (!any) return;
    find_copies(strip, count, chosen, copies);
    use_copies(strip, count, chosen, copies);
}

void take_over_flat_runs(band *strip, size_t count) {
    const size_t spots = strip->spots.count, jobs = strip->jobs.count;
    const int32_t columns = strip->column_count, size = strip->frame->mesh_size.x;
    if (!HAS_ROOM(strip, spots, spots) || !HAS_ROOM(strip, jobs, jobs) ||
        !HAS_ROOM(strip, shading_room, spots + columns))
        return;
    spot *copies = strip->shading_room.items;
    uint8_t *chosen = memset(copies + spots, 0, columns);
    shade_tiles(strip, count, chosen, copies);
    for (job *run = strip->jobs.items; run < strip->jobs.items + count; run++) {
        if (!is_flat_run(run) || !HAS_ROOM(strip, shades, columns)) continue;
        const int32_t right = run->left + run->width, last = strip->column_of[right - 1];
        uint32_t color = *run->from;
        if (strip->frame->red_first) loops->swap_row(&color, 1);
        for (int32_t first = strip->column_of[run->left], end; first <= last; first = end + 1) {
            for (end = first; end <= last && !chosen[end];) end++;
            if (end == first) continue;
            strip->shades.items[strip->shades.count++] = (shade){
                (int32_t)max64(strip->mesh_left + first * size, run->left),
                (int32_t)min64(strip->mesh_left + end * size, right), run->top, run->bottom, color};
        }
        run->bottom = run->top;
    }
}

void store_shaded_row(const band *strip, uint32_t *to, const uint32_t *from, int32_t y) {
    int32_t x = 0;
    for (size_t i = 0; i < strip->shades.count; i++) {
        const shade run = strip->shades.items[i];
        if (y < run.top || y >= run.bottom || run.left < x) continue;
        memcpy(to + x, from + x, (run.left - x) * sizeof *to);
        loops->shade_row(to + run.left, from + run.left, run.right - run.left, run.color);
        x = run.right;
    }
    memcpy(to + x, from + x, (strip->width - x) * sizeof *to);
}
