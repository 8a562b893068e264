/* Finding the tiles, stamps and sprites of a pass that touch a band. */
#pragma once
#include "lines.h"

/* A stamp or sprite that touches the canvas, and the rows that it touches. */
typedef struct {
    int32_t top, bottom;
    uint32_t index;
} visible_item;

typedef struct {
    const tw_pass *pass;
    paint paint, sprite_paint;
    box clip, sprite_clip;
    grid_in_view grid;
    range line_pairs; /* Those that hold any cell. */
    visible_item *stamps, *sprites;
    size_t stamp_count, sprite_count;
} pass_in_view;

/* Done once per frame. Takes up to stamp_count + sprite_count items from `spare`. */
void prepare_pass(pass_in_view *seen, const tw_frame *frame, const tw_pass *pass, box canvas,
                  visible_item **spare);

void offer_pass(band *strip, pass_in_view *seen);
