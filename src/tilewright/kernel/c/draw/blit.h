/* Loops that put clipped pictures on the canvas. */
#pragma once
#include <stdbool.h>

#include "api.h"

/* The height of a slice of a wide picture. In wasm, finding each tile costs more, so there taller
 * slices are worth the cache that they take. */
#ifdef __wasm__
enum { FEWEST_ROWS = 4 };
#else
enum { FEWEST_ROWS = 2 };
#endif

#define ALPHA_BITS 0xFF000000u
#define NO_TINT 0xFFFFFFFFu

enum { LINE_PIXELS = 16 }; /* A cache line. */

typedef struct paint paint;

/* Offsets in pixels from a blit's `to` and `from`. */
typedef struct {
    uint32_t to, from;
} spot;

/* Pictures of one kind, clipped to one size. */
typedef struct {
    const paint *paint;
    const spot *spots;
    uint32_t *to;
    const uint32_t *from;
    ptrdiff_t to_stride, from_stride;
    int32_t width, height, spot_count;
} blit;

typedef void blit_loop(const blit *);

struct paint {
    blit_loop *loops[TW_KINDS];
    uint32_t tint;
    uint8_t opacity;
    bool hides; /* An opaque picture replaces what is under it. */
};

/* Short cuts that give the same pixels as a blend mode does, for some pictures or canvases. */
enum {
    COPY = TW_BLENDS,
    MASK,
    MULTIPLY_ON_OPAQUE,
    MULTIPLY_OPAQUES,
    OVER_BAKED,
    OVER_COLORED,
    OVER_FLAT,
    MODES
};
enum { PLAIN, FADED, TINTED, STYLES };

/* Up to `picked`, each `run` of pixels comes from the eight that start at the source of the first,
 * and `picks` holds the numbers of their bytes among those. */
typedef struct {
    const int32_t *source_of;
    const uint32_t *picks;
    int32_t width, picked, run;
} scaling;

typedef struct {
    blit_loop *blits[MODES][STYLES];
    void (*scale_row)(uint32_t *to, const uint32_t *from, scaling how);
    void (*swap_row)(uint32_t *to, const uint32_t *from, int32_t width); /* Red and blue. */
    void (*shade_row)(uint32_t *to, const uint32_t *from, ptrdiff_t width, uint32_t color);
    /* Add the pixels whose bits are 1, counting those from bit `first`. */
    void (*add_masked)(uint32_t *to, const uint32_t *from, const uint32_t *bits, size_t first,
                       size_t width);
} loop_set;

/* The quickest that this processor can run. */
extern const loop_set *loops;

/* A blit of a single row. */
static inline void paint_run(const paint *paint, uint32_t *to, const uint32_t *from,
                             int32_t width) {
    static const spot here = {0, 0};
    paint->loops[TW_SOFT](&(blit){paint, &here, to, from, 0, 0, width, 1, 1});
}

/* `tint` is premultiplied; opaque white is none. `on_opaque` allows shorter formulas. */
paint mix_paint(uint32_t blend, uint32_t tint, uint8_t opacity, bool on_opaque);

static inline paint plain_paint(void) { return mix_paint(TW_NORMAL, NO_TINT, 255, false); }
