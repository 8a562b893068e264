/* Loops that put clipped pictures on the canvas. */
#pragma once
#include <stdbool.h>

#include "api.h"

#define NO_TINT 0xFFFFFFFFu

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

/* A blit of a single row. */
static inline void paint_run(const paint *paint, uint32_t *to, const uint32_t *from,
                             int32_t width) {
    static const spot here = {0, 0};
    paint->loops[TW_SOFT](&(blit){paint, &here, to, from, 0, 0, width, 1, 1});
}

/* `tint` is premultiplied; opaque white is none. `on_opaque` allows shorter formulas. */
paint mix_paint(uint32_t blend, uint32_t tint, uint8_t opacity, bool on_opaque);

static inline paint plain_paint(void) { return mix_paint(TW_NORMAL, NO_TINT, 255, false); }
