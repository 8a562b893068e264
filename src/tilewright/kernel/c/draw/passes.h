/* Finding the tiles, stamps and sprites of a pass that touch a band. */
#pragma once
#include "lines.h"

/* A stamp or sprite that touches the canvas, and the rows that it touches. */
typedef struct {
    int32_t top, bottom;
    uint32_t index;
    /* Sprites come mostly from the top down, so these let a band pass over most of them: the least
     * top of this one and all later ones, and the greatest bottom of this and all earlier. */
    int32_t later_top, earlier_bottom;
} visible_item;

typedef struct {
    const tw_pass *pass;
    paint paint, sprite_paints[TW_BLENDS]; /* Only the first, unless a sprite has a blend. */
    box clip, sprite_clip;
    grid_in_view grid;
    range line_pairs; /* Those that hold any cell. */
    visible_item *stamps, *sprites;
    size_t stamp_count, sprite_count;
    bool has_phase;
    int64_t longest_fine_sprite; /* The longest side of those that are off the canvas's grid. */
    target_map map, sprite_map;  /* subpixel.c fills these in, if anything is off the grid. */
} pass_in_view;

/* Done once per frame, for each pass in order: `seen` follows `earlier` others. Takes up to
 * stamp_count + sprite_count items from `spare`. */
void prepare_pass(pass_in_view *seen, size_t earlier, const band *strip, const tw_pass *pass,
                  box canvas, visible_item **spare);

void offer_pass(band *strip, pass_in_view *seen);
