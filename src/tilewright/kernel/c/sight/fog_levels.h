/* The level of the fog at evenly spaced samples of the world. */
#pragma once
#include "api.h"

/* Give the samples under each of a layer's tiles the level of that tile's cell. */
void paint_tall_tiles(const tw_tall_layer *layer, const tw_fog_room *room, tw_area area,
                      uint8_t *levels);
