/* Offering one line of a grid to a band. */
#pragma once
#include "cells.h"

void offer_line(band *strip, grid_in_view *grid, box clip, line cells);

/* Tiny tiles are not worth a blit each, so a line of them is gathered into one picture.
 * Returns false if there is no room for it. */
bool offer_tiny_tiles(band *strip, grid_in_view *grid, box clip, line given);
