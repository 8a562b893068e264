/* Loops that put one clipped picture on the canvas. */
#pragma once
#include <stdbool.h>

#include "kernel.h"

typedef struct blit blit;
typedef void blit_loop(const blit *, ptrdiff_t canvas_stride);

typedef struct {
    blit_loop *loops[TW_KINDS];
    uint32_t tint;
    uint8_t opacity;
    bool hides; /* An opaque picture replaces what is under it. */
} paint;

struct blit {
    blit_loop *loop;
    const paint *paint;
    uint32_t *to;
    const uint32_t *from;
    int32_t from_stride, width, height;
};

/* `tint` is premultiplied; opaque white is none. `on_opaque` allows shorter formulas. */
paint mix_paint(uint32_t blend, uint32_t tint, uint8_t opacity, bool on_opaque);
