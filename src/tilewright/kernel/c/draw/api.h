/* The compositor.
 *
 * A pixel is a premultiplied 0xAARRGGBB word. World pixels are the map's own. The canvas is the
 * part of the world being drawn, with one pixel for each 2^mip_level world pixels on a side. */
#pragma once
#include "../export.h"

enum { TW_EMPTY, TW_OPAQUE, TW_MASKED, TW_SOFT, TW_KINDS };

enum {
    TW_NORMAL,
    TW_ADD,
    TW_SUBTRACT,
    TW_MULTIPLY,
    TW_SCREEN,
    TW_OVERLAY,
    TW_DARKEN,
    TW_LIGHTEN,
    TW_COLOR_DODGE,
    TW_COLOR_BURN,
    TW_HARD_LIGHT,
    TW_SOFT_LIGHT,
    TW_DIFFERENCE,
    TW_EXCLUSION,
    TW_BLENDS
};

/* A tile's pictures lie together: one for each value of a cell's four orientation bits, then the
 * bare image for stamps that bring their own transform. */
enum { TW_BARE = 16, TW_VARIANTS = 17 };

enum { TW_FLAT_TILES = 2 };

typedef struct {
    uint32_t kind;
    uint32_t offset, columns, rows; /* Where its pixels are in the atlas, row after row. */
    int32_t x, y, width, height;    /* World pixels, from the point where it is placed. */
} tw_picture;

typedef struct {
    const uint32_t *pixels;
    const tw_picture *pictures;
    const uint32_t *shown; /* By tile id: the first picture of the tile that shows now. */
    const uint8_t *blends; /* By picture, for sprites. Those past the last are TW_NORMAL. */
    uint32_t pixel_count, picture_count, id_count, blend_count;
    /* May be null. As many pixels again, as tw_shade makes them with the colour `shade`. */
    uint32_t *shaded;
    uint32_t shade;
} tw_atlas;

/* Copy pixels as they are under a colour. Any that is not opaque becomes clear. */
TW_API void tw_shade(const uint32_t *from, uint32_t *to, size_t count, uint32_t color);

typedef struct {
    int32_t x, y;
} tw_pair;

/* Cells in drawing order. Place k of line 2m + p is at start[p] + m * advance + k * step. */
typedef struct {
    tw_pair start[2], step, advance;
} tw_walk;

typedef struct {
    const uint32_t *cells;
    ptrdiff_t column_stride, row_stride; /* In cells; 0 repeats one cell. */
    int32_t width, height;
    tw_walk indices, anchors;         /* The same walk, in `cells` and in world pixels. */
    int32_t left, top, right, bottom; /* The box round every picture, from its anchor. */
    tw_pair spread;                   /* World pixels to grow by, when the walk skips cells. */
} tw_grid;

/* The colours that multiply a range of a grid's cells, row after row. Each is straight 0xAABBGGRR
 * with every bit inverted, so that 0 changes nothing. `left` and `top` count in `cells`. */
typedef struct {
    const uint32_t *inverse; /* May be null. */
    int32_t left, top, width, height;
} tw_cell_colors;

/* A freely placed tile. With TW_BARE it is sampled: a point (x, y), measured from the box's
 * corner, shows the picture at u[0] + x * u[1] + y * u[2] of its width, and likewise for v.
 * It takes its atlas, paint, origin and clip from the pass `source` places before its own. */
typedef struct {
    int32_t x, y, width, height;
    uint32_t tile;
    uint8_t variant, opacity;
    uint16_t source;
    double u[3], v[3];
    uint32_t inverse_color; /* As in tw_cell_colors. */
    /* In a light: unless 0, one more than the index in the pass's `masks` of a bit for each pixel
     * of its picture, lowest first. Each row starts a new word. Only pixels with a 1 are added. */
    uint32_t mask;
} tw_stamp;

/* Drawn just before line (with no grid, stamp) number `before`, without the pass's paint.
 * Its corner is a target pixel, and the k-th from there shows the picture's floor(k * scale).
 * A sprite's picture is not moved by its box, but must be clear outside it. */
typedef struct {
    int32_t x, y, picture, before;
} tw_sprite;

typedef struct {
    const tw_atlas *atlas;
    const tw_grid *grid; /* May be null. Stamps go over it. */
    const tw_stamp *stamps;
    const tw_sprite *sprites; /* In order of `before`. */
    /* From 0 to 1: the share of a canvas pixel by which the grid and stamps, but not their clip,
     * are moved left and up when the canvas is scaled. A light has none. */
    double phase[2];
    uint32_t stamp_count, sprite_count;
    int32_t x, y; /* World pixels from the canvas's corner to the pass's origin. */
    int32_t clip[4], sprite_clip[4]; /* Left, top, right, bottom, measured likewise. */
    uint32_t blend, tint;
    /* Unless 0, the pass is a light, and has only stamps. They are painted on a field of this
     * opaque colour, which then multiplies the whole canvas. */
    uint32_t ambient;
    uint8_t opacity;
    /* Whether the tiles 1 to TW_FLAT_TILES are each one colour, and fill the places of an upright
     * grid, in which no tiles overlap. They are then painted in runs, to within a level. */
    uint8_t has_flat_tiles;
    tw_cell_colors colors;
    const uint32_t *masks;
    uint32_t mask_words;
} tw_pass;

/* compose.py packs these fields in this order. */
typedef struct {
    double x, y, scale; /* Target pixel i shows canvas pixel x + (i + 0.5) * scale. */
    uint32_t *pixels;
    const tw_atlas *sprite_atlas;
    ptrdiff_t stride; /* In pixels. */
    int32_t width, height;
    /* The canvas is composed in bands along this mesh, and whatever lies under an opaque mesh
     * cell is skipped. It affects only speed. Canvas pixels. */
    tw_pair mesh_size, mesh_origin;
    uint32_t background;
    uint8_t red_first, straight; /* Write 0xAABBGGRR; write straight alpha. */
    uint8_t mip_level;
} tw_frame;

/* Returns how many threads took part, or -1 for a frame out of range or when out of memory. */
TW_API int tw_compose(const tw_frame *frame, const tw_pass *const *passes, size_t count);

enum { TW_MAX_THREADS = 16 };

/* The most threads for a frame, the caller's included. Unless `always`, others are called only when
 * that is likely to pay. There is one until this is called. */
TW_API void tw_set_threads(uint32_t most, uint8_t always);

/* "neon", "avx2", "sse2" or "plain". */
TW_API const char *tw_instruction_set(void);

/* atlas.py packs these fields in this order. */
typedef struct {
    const uint32_t *pixels; /* Straight alpha. */
    ptrdiff_t column_stride, row_stride;
    uint32_t width, height;
    uint8_t red_first, has_alpha, has_key, opacity;
    uint32_t key; /* The colour, in the source's own order, that stands for clear. */
} tw_source;

/* Premultiply `source` into `out` and return its kind. */
TW_API uint32_t tw_import(const tw_source *source, uint32_t *out);

/* Import sources as pictures 0, 1, 2... They start on cache lines, with a spare one between them.
 * Each one's box is that of its pixels that are not clear.
 * Returns the pixels used, or 0 if there are not `room` enough. */
TW_API uint32_t tw_import_all(const tw_source *sources, uint32_t count, tw_picture *pictures,
                              uint32_t *pixels, uint32_t room);

/* Average a picture down and return its kind. Coverage is multiplied by `gain`, up to the
 * highest alpha averaged, so that pictures that interlock still leave no gap. With `soft_top`,
 * pixels above the first opaque one of their column are exempt. */
TW_API uint32_t tw_shrink(const uint32_t *pixels, uint32_t width, uint32_t height, uint32_t *out,
                          uint32_t columns, uint32_t rows, uint32_t gain, uint8_t soft_top);

/* Fill a square of side 2 * radius with a lamp's light. Channels are from 0 to 255. */
TW_API void tw_draw_glow(uint32_t *pixels, int32_t radius, float red, float green, float blue);

/* World pixels. `left` and `top` are the target's corner, from the canvas's. Unless `step` is 0,
 * positions round down to multiples of it. sprites.py packs these fields in this order. */
typedef struct {
    double canvas_x, canvas_y, width, height, left, top, zoom, step;
} tw_camera;

/* For each rect whose picture reaches the canvas, write a sprite, its index, and four `places`: the
 * x and y of its feet and of its corner, from the canvas's corner. Returns how many there are. */
TW_API uint32_t tw_place_sprites(const tw_camera *camera, const double *rects,
                                 const uint32_t *pictures, uint32_t count, const tw_pair *sizes,
                                 uint32_t size_count, tw_sprite *sprites, double *places,
                                 uint32_t *indices);

/* Something that stands on the line from (x0, y0) to (x1, y1), and the box of its picture. */
typedef struct {
    double x0, y0, x1, y1, left, top, right, bottom;
} tw_standing;

/* Given things in order of the lesser y of their lines, write their indices from back to front.
 * `spare` has room for 2 * count. */
TW_API void tw_sort_by_depth(const tw_standing *items, uint32_t count, uint32_t *order,
                             uint32_t *spare);
