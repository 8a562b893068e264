/* Cells and stamps that have a colour of their own. */
#pragma once
#include "cells.h"

/* A paint that multiplies pictures by a colour first. It lasts until the next band is begun.
 * Out of memory, this marks the band as failed and returns `plain`. */
const paint *colored_paint(band *strip, const paint *plain, uint32_t inverse_color);

void free_colored_paints(band *strip);

/* Multiply pixels by a colour, in place. */
void color_pixels(uint32_t *pixels, int32_t count, uint32_t inverse_color);

/* `offer_line`, for a pass with colours. The line starts at the cell `first` of the grid. */
void offer_colored_line(band *strip, grid_in_view *grid, box clip, line cells, tw_pair first);
