/* Offering one line of a grid to a band. */
#pragma once
#include "band.h"

enum { MEMO_SIZE = 512 };

/* A grid in one frame. `memo` remembers how each cell value lately met is drawn. */
typedef struct {
    const tw_pass *pass;
    paint paint;
    tw_picture shape; /* What a picture that fills the box round them all looks like. */
    bool specks;      /* Such pictures are tiny, and abut along a line. */
    struct {
        uint32_t cell, treatment;
    } memo[MEMO_SIZE];
} grid_in_view;

/* Cells in drawing order, and the first one's anchor in world pixels from the canvas's corner. */
typedef struct {
    const uint32_t *cells;
    ptrdiff_t cell_step;
    int64_t count, x, y;
} line;

void look_at_grid(grid_in_view *grid, const tw_pass *pass, paint paint, int level);

void offer_line(band *strip, grid_in_view *grid, box clip, line cells);
