/* Lines of sight, fields of view, the shadows of lamps, and fog of war.
 *
 * The first three stop at the same pixels, and touching the corner of one is a hit. Each returns
 * TW_AGAIN as the calls of motion/api.h do. `upper` is the plane of the eye. */
#pragma once
#include "../draw/api.h"
#include "../motion/api.h"

/* 1 if nothing opaque is between two points, else 0. */
TW_API int32_t tw_can_see(tw_space *space, double x, double y, double to_x, double to_y,
                          uint8_t upper);

/* A hash of the opaque bodies within some pixels of a point. It changes whenever they do. */
TW_API uint64_t tw_hash_opaque_bodies(tw_space *space, double x, double y, double across,
                                      double down);

/* The cells round an eye's, row after row. Those within TW_RING of an edge are out of reach. */
enum { TW_RING = 2 };
typedef struct {
    const float *x, *y; /* Each one's centre, in pixels from that of the eye's cell. */
    const float *away;  /* Its distance in cells. */
    int32_t width, height;
    tw_point reach; /* The largest `x` and `y` of any in reach. */
    /* From a cell's index to its neighbours', by (column & 1) + 2 * (row & 1). */
    int32_t steps[4][8];
    uint32_t step_count;
} tw_surroundings;

/* sight.py packs these fields in this order. */
typedef struct {
    double x, y, center_x, center_y;  /* The eye, and the centre of its cell. */
    float radius;                     /* In cells. */
    int32_t left, top, width, height; /* The part of the surroundings to look at. */
    uint8_t upper;
    uint8_t past_corners; /* A line that only grazes a corner goes on, for one more cell. */
} tw_eye;

/* Write 1 or 0 for each cell of the part: whether its centre is in sight, or is in something opaque
 * and beside a nearer cell that is in sight. */
TW_API int32_t tw_field_of_view(tw_space *space, const tw_surroundings *cells, const tw_eye *eye,
                                uint8_t *seen);

/* sight.py packs these fields in this order. */
typedef struct {
    double x, y;
    double holder_x, holder_y; /* A body that is here casts no shadow. */
    float radius, depth;       /* Light goes `depth` pixels into what stops it. */
    int32_t side;              /* Of its mask, which covers the square round it. */
    uint8_t upper;
} tw_light;

/* Write what a lamp lights, as the mask of a tw_stamp. Returns 1; or 0, with nothing written, if
 * nothing casts a shadow. */
TW_API int32_t tw_cast_shadows(tw_space *space, const tw_light *light, uint32_t *mask);

/* Fog of war. What is known of a cell is its level. */
enum { TW_UNSEEN, TW_REMEMBERED, TW_VISIBLE, TW_NO_ROOM };

/* Set the level of the cells of a box where `mask` is not 0, if it is above or below theirs. Cells
 * of a missing chunk are passed over. */
TW_API void tw_mark_fog(const tw_chunks *levels, int32_t left, int32_t top, int32_t width,
                        int32_t height, const uint8_t *mask, uint8_t level, uint8_t lowers);

/* Every other line of cells is shifted by `half` a cell. Lines are `pitch` pixels apart, and the
 * first `slant` of those belong partly to the line before. */
typedef struct {
    int32_t half, pitch, slant;
    uint8_t lines_are_columns, shifts_even_lines;
} tw_stagger;

typedef struct {
    const tw_chunks *levels; /* Of bytes. May be null. */
    uint8_t usual;           /* The level of a cell that is in no chunk. */
    double x, y;             /* The world position from which cells are counted. */
    /* A position's column is the floor of its product with `column`, and likewise for its row;
     * unless `stagger.half` is not 0. */
    double column[2], row[2];
    tw_stagger stagger;
    tw_point period;                  /* In cells. */
    int32_t left, top, right, bottom; /* The room's own cells. */
} tw_fog_room;

/* Sample (i, j) is at (x + (i + 0.5) * across, y + (j + 0.5) * down). */
typedef struct {
    double x, y, across, down;
} tw_samples;

typedef struct {
    int32_t left, top, width, height;
} tw_area;

/* Write the level at each sample of an area. Of rooms that overlap, the last counts. */
TW_API void tw_sample_fog(const tw_fog_room *rooms, uint32_t count, const tw_samples *samples,
                          tw_area *area, uint8_t *levels);

/* Samples of one row, from a tall tile's. */
typedef struct {
    int32_t y, left, right;
} tw_outline_row;

/* Something that rises from a cell, and has that cell's level all over its outline. */
typedef struct {
    int32_t x, y, column, row;
    uint32_t first, count; /* Its outline's rows. */
} tw_tall_tile;

typedef struct {
    const tw_tall_tile *tiles; /* From back to front. */
    const tw_outline_row *rows;
    uint32_t room, tile_count, row_count;
    int32_t left, top, right, bottom; /* The box round every outline. */
} tw_tall_layer;

/* The fog's own tiles. Each has a shade at nine points, and those make its key. */
enum { TW_SHADES = 16, TW_SHADE_BITS = 6 }; /* There are so many from one level to the next. */
typedef struct {
    const tw_fog_room *rooms;
    const tw_tall_layer *const *tall;
    uint32_t room_count, tall_count;
    tw_samples samples;
    uint8_t is_fine;   /* A tile is four samples each way, not two. */
    uint8_t is_coarse; /* Blur the samples, rather than take the darkest. */
    uint32_t *cells;   /* The id of each tile of `window`. */
    tw_area window;
    uint64_t *keys;  /* By id. */
    uint32_t *slots; /* A hash table of ids plus one, with twice `key_room` slots. */
    uint32_t key_count, key_room, hashed_count; /* `key_room` is a power of two. */
} tw_fog;

/* Work out the ids of some tiles of the window, adding the keys that are new. Returns 0; 1 if there
 * must be more room for keys first; or -1 when out of memory. */
TW_API int32_t tw_update_fog(tw_fog *fog, int32_t left, int32_t top, int32_t width, int32_t height);

/* Paint the pictures of some keys, which have been given their places in `pixels`, and set their
 * kinds. `gradient` has 256 premultiplied colours, from unseen to visible. */
TW_API void tw_draw_fog_tiles(const uint64_t *keys, tw_picture *pictures, uint32_t count,
                              const uint32_t *gradient, uint32_t *pixels, uint32_t pixel_count);
