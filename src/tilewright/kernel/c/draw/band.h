/* One horizontal strip of the canvas.
 *
 * Pictures are offered to it front to back, so that those under opaque ones can be dropped. The
 * rest queue up as jobs, which then run back to front, on a few rows at a time: few enough to
 * stay in the processor's first-level cache through every layer. */
#pragma once
#include "blit.h"
#include "scaling.h"

/* A light is made on rows of its own: first filled, then painted on, then put on the canvas. */
typedef enum { PAINT_CANVAS, FILL_LIGHT, PAINT_LIGHT, SHINE_LIGHT } job_kind;

/* Painting is a blit or, with no loop, a sampled stamp. Positions are canvas pixels, unless
 * it is off their grid: then `map`, moved by `map_origin`, says where they are on the target. */
typedef struct {
    blit_loop *loop;
    union {
        uint32_t ambient;
        struct {
            const paint *paint;
            const uint32_t *from;
            uint32_t from_stride, first_spot;
        };
        struct {
            const tw_pass *pass;
            const tw_stamp *stamp;
            const tw_picture *picture;
        };
    };
    int32_t left, width, top, bottom, spot_count;
    job_kind kind;
    const target_map *map;
    tw_pair map_origin,
        under; /* `under` is the first canvas column that it touches, and the end. */
} job;

/* Rows `top` to `bottom` of the canvas. Tiles may spill into a margin at each side, unclipped. */
enum { MARGIN = 32 };
typedef struct {
    uint32_t *pixels, *light;
    ptrdiff_t stride;
    int32_t top, bottom;
} slice;

enum { GATHERED_PIXELS = 1 << 20 };

/* A colour that goes over part of the band as its rows are stored. */
typedef struct {
    int32_t left, right, top, bottom;
    uint32_t color;
} shade;

#define LIST(type) \
    struct { \
        type *items; \
        size_t count, room; \
    }

typedef struct {
    const tw_frame *frame;
    int32_t width, top, bottom;
    zoom zoom;
    const target_map *map; /* While a pass with a phase is being offered. */
    bool has_off_grid_jobs;

    const int32_t *column_of; /* Mesh column by x, with one more past each end. */
    /* By mesh column: hidden by a picture already queued. One more before and 17 after are 1. */
    uint8_t *covered;
    uint32_t *rows_covered; /* By mesh column, for the flat tiles of one pass. May be null. */
    int32_t column_count, uncovered, mesh_left;

    LIST(job) jobs;
    LIST(spot) spots;   /* The first is always (0, 0), for jobs of a single picture. */
    uint32_t *baked;    /* Tiles with their layer's paint applied, for this frame. */
    uint32_t *gathered; /* Lines of tiny or flat tiles, each as one picture, for this band. */
    uint32_t baked_count, gathered_count;
    LIST(void *) colored_blocks; /* Paints for cells that have colours, for this band. */
    size_t colored_count;
    LIST(shade) shades;          /* Those of a row go from left to right. */
    LIST(uint32_t) shading_room; /* Working memory. */
    bool failed;
} band;

/* Null unless the index, and the pixels that the picture claims, are inside the atlas. */
INLINE const tw_picture *picture_at(const tw_atlas *atlas, uint64_t index) {
    if (index >= atlas->picture_count) return NULL;
    const tw_picture *picture = &atlas->pictures[index];
    if (picture->kind == TW_EMPTY || picture->kind >= TW_KINDS) return NULL;
    uint64_t end = picture->offset + (uint64_t)picture->columns * picture->rows;
    return end <= atlas->pixel_count ? picture : NULL;
}

INLINE const tw_picture *picture_of(const tw_atlas *atlas, uint32_t tile, uint32_t variant) {
    return tile < atlas->id_count ? picture_at(atlas, (uint64_t)atlas->shown[tile] + variant)
                                  : NULL;
}

/* Out of memory, this marks the band as failed and leaves the array as it was. */
bool grow(band *strip, void **items, size_t *room, size_t needed, size_t item_size);

#define RESERVE(strip, list, needed) \
    ((needed) <= (list).room || \
     grow(strip, (void **)&(list).items, &(list).room, needed, sizeof *(list).items))
#define HAS_ROOM(strip, list, more) RESERVE(strip, (strip)->list, (strip)->list.count + (more))

/* Queue a job for `area`, which touches the canvas columns `under`. Null if it would be hidden. */
INLINE job *queue_job_over(band *strip, box area, range under, const target_map *map) {
    int32_t column = strip->column_of[under.first], last = strip->column_of[under.end - 1];
    while (strip->covered[column])
        if (column++ == last) return NULL;
    if (!HAS_ROOM(strip, jobs, 1)) return NULL;
    job *queued = &strip->jobs.items[strip->jobs.count++];
    *queued = (job){.left = (int32_t)area.left,
                    .width = (int32_t)(area.right - area.left),
                    .top = (int32_t)area.top,
                    .bottom = (int32_t)area.bottom,
                    .spot_count = 1,
                    .map = map,
                    .under = {(int32_t)under.first, (int32_t)under.end}};
    strip->has_off_grid_jobs |= map != NULL;
    return queued;
}

/* `area` lies inside the band or, with a phase, up to a pixel past its right and bottom. */
INLINE job *queue_job(band *strip, box area) {
    range under = {area.left, area.right};
    if (strip->map) under = (range){max64(area.left - 1, 0), min64(area.right, strip->width)};
    return queue_job_over(strip, area, under, strip->map);
}

/* Note that an opaque picture spans the band's height here. */
INLINE void cover(band *strip, int32_t left, int32_t right) {
    const int32_t end = strip->column_of[right];
#pragma clang loop unroll(disable) vectorize(disable)
    for (int32_t column = strip->column_of[left - 1] + 1; column < end; column++) {
        strip->uncovered -= !strip->covered[column];
        strip->covered[column] = 1;
    }
}

/* Queue the part `area` of a picture that fills `whole`. False if it would be hidden. */
INLINE bool queue_picture(band *strip, const tw_atlas *atlas, const tw_picture *picture, box whole,
                          box area, const paint *paint) {
    job *queued = is_empty(area) ? NULL : queue_job(strip, area);
    if (!queued) return false;
    queued->loop = paint->loops[picture->kind];
    queued->paint = paint;
    queued->from_stride = picture->columns;
    queued->from = atlas->pixels + picture->offset + (area.top - whole.top) * picture->columns +
                   (area.left - whole.left);
    return true;
}

/* The same, for a picture with a phase. Whatever lies over it must be painted at the target's
 * resolution, so of a backdrop only the parts that show are queued. */
void queue_uncovered(band *strip, const tw_atlas *atlas, const tw_picture *picture, box whole,
                     box area, const paint *paint);

/* Offer a picture placed at a world position. `clip` lies inside the band. */
INLINE void offer(band *strip, const tw_atlas *atlas, const tw_picture *picture, int64_t x,
                  int64_t y, tw_pair spread, int mip_level, box clip, const paint *paint) {
    box whole = box_to_canvas(x + picture->x, y + picture->y, (int64_t)picture->width + spread.x,
                              (int64_t)picture->height + spread.y, mip_level);
    whole.right = min64(whole.right, whole.left + picture->columns);
    whole.bottom = min64(whole.bottom, whole.top + picture->rows);
    const box area = overlap(whole, clip);
    if (strip->map)
        queue_uncovered(strip, atlas, picture, whole, area, paint);
    else if (queue_picture(strip, atlas, picture, whole, area, paint) &&
             picture->kind == TW_OPAQUE && paint->hides && area.top == strip->top &&
             area.bottom == strip->bottom)
        cover(strip, (int32_t)area.left, (int32_t)area.right);
}

/* Last of all: fill what no opaque picture hides. `row` is a mesh cell's width of background. */
void queue_background(band *strip, const uint32_t *row);

/* For a sampled stamp: how it is painted, and `count` of its pixels from canvas pixel (x, y). */
paint paint_of_sampled(const job *work);
void sample_row(const job *work, int32_t x, int32_t y, int32_t count, int mip_level, uint32_t *out);

void paint_job(const band *strip, const job *work, slice rows);

/* No job may be off the grid. */
void paint_slice(const band *strip, slice rows);
