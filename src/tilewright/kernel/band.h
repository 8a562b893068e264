/* One horizontal strip of the canvas, small enough to stay in the processor's cache.
 *
 * Pictures are offered to it front to back, so that those under opaque ones can be dropped. The
 * rest queue up as blits, which then run back to front. */
#pragma once
#include "blit.h"
#include "pixels.h"

/* Canvas pixels; the right and bottom edges are exclusive. */
typedef struct { int64_t left, top, right, bottom; } box;

/* A sampled stamp's part of the band; the blit beside it says where it goes. */
typedef struct {
    const tw_stamp *stamp;
    const tw_picture *picture;
    const tw_pass *pass;
    int32_t x, y;
} sample;

typedef struct {
    const tw_frame *frame;
    uint32_t *pixels;
    ptrdiff_t stride;
    int32_t width, top, bottom;

    const int32_t *column_of; /* Mesh column by x, with one more past each end. */
    uint8_t *covered;         /* By mesh column: hidden by a picture already queued. */
    int32_t column_count, uncovered;

    blit *blits;
    sample *samples; /* One for each blit that has no loop, in the same order. */
    size_t blit_count, blit_room, sample_count, sample_room;
    bool failed;
} band;

INLINE int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }

INLINE box overlap(box a, box b) {
    return (box){max64(a.left, b.left), max64(a.top, b.top), min64(a.right, b.right),
                 min64(a.bottom, b.bottom)};
}

INLINE bool is_empty(box area) { return area.left >= area.right || area.top >= area.bottom; }

/* The first canvas pixel whose centre is at or past a world position. */
INLINE int64_t to_canvas(int64_t world, int level) { return (world + ((1ll << level) - 1) / 2) >> level; }

INLINE box box_to_canvas(int64_t x, int64_t y, int64_t width, int64_t height, int level) {
    return (box){to_canvas(x, level), to_canvas(y, level), to_canvas(x + width, level),
                 to_canvas(y + height, level)};
}

/* Null unless the index, and the pixels that the picture claims, are inside the atlas. */
INLINE const tw_picture *picture_at(const tw_atlas *atlas, uint64_t index) {
    if (index >= atlas->picture_count) return NULL;
    const tw_picture *picture = &atlas->pictures[index];
    if (picture->kind == TW_EMPTY || picture->kind >= TW_KINDS) return NULL;
    uint64_t end = picture->offset + (uint64_t)picture->columns * picture->rows;
    return end <= atlas->pixel_count ? picture : NULL;
}

INLINE const tw_picture *picture_of(const tw_atlas *atlas, uint32_t tile, uint32_t variant) {
    return tile < atlas->id_count ? picture_at(atlas, (uint64_t)atlas->shown[tile] + variant) : NULL;
}

/* Double an array's room. On failure the band is marked and the array left as it was. */
bool grow(band *strip, void **items, size_t *room, size_t item_size);

/* Queue a blit for `area`, which lies inside the band. Null if it would be hidden. */
INLINE blit *queue_blit(band *strip, box area, const paint *paint) {
    int32_t column = strip->column_of[area.left], last = strip->column_of[area.right - 1];
    while (strip->covered[column])
        if (column++ == last) return NULL;
    if (strip->blit_count == strip->blit_room &&
        !grow(strip, (void **)&strip->blits, &strip->blit_room, sizeof(blit)))
        return NULL;
    blit *job = &strip->blits[strip->blit_count++];
    job->paint = paint;
    job->to = strip->pixels + (area.top - strip->top) * strip->stride + area.left;
    job->width = (int32_t)(area.right - area.left);
    job->height = (int32_t)(area.bottom - area.top);
    return job;
}

/* Offer a picture placed at a world position. `clip` lies inside the band. */
INLINE void offer(band *strip, const tw_atlas *atlas, const tw_picture *picture, int64_t x,
                  int64_t y, tw_pair spread, int level, box clip, const paint *paint) {
    box whole = box_to_canvas(x + picture->x, y + picture->y, (int64_t)picture->width + spread.x,
                              (int64_t)picture->height + spread.y, level);
    whole.right = min64(whole.right, whole.left + picture->columns);
    whole.bottom = min64(whole.bottom, whole.top + picture->rows);
    box area = overlap(whole, clip);
    blit *job = is_empty(area) ? NULL : queue_blit(strip, area, paint);
    if (!job) return;
    job->loop = paint->loops[picture->kind];
    job->from_stride = (int32_t)picture->columns;
    job->from = atlas->pixels + picture->offset + (area.top - whole.top) * picture->columns +
                (area.left - whole.left);
    if (picture->kind != TW_OPAQUE || !paint->hides || job->height != strip->bottom - strip->top)
        return;
    int32_t end = strip->column_of[area.right];
#pragma clang loop unroll(disable) vectorize(disable)
    for (int32_t column = strip->column_of[area.left - 1] + 1; column < end; column++) {
        strip->uncovered -= !strip->covered[column];
        strip->covered[column] = 1;
    }
}

/* Fill what no opaque picture hides with the background, and run the queue. */
void paint_band(band *strip);
