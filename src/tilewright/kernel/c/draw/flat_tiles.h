/* Tiles of one colour, such as most of fog. A run of them is painted as one rectangle. */
#pragma once
#include "cells.h"

/* `offer_line`, for a pass with flat tiles. */
void offer_flat_line(band *strip, grid_in_view *grid, box clip, line cells);
