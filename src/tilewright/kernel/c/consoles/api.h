/* The search for palettes that hold every tile's colours. */
#pragma once
#include "../export.h"

/* A set of up to 256 colours, a bit each. */
typedef struct {
    uint64_t bits[4];
} tw_colors;

/* What the search keeps for one set. The caller provides the room; its contents do not matter. */
typedef struct {
    uint64_t holders; /* A bit for each palette that holds the set. */
    int64_t weight;
    int32_t at_stake; /* A list of set numbers runs through this column. */
} tw_set_state;

/* Change 1 to 64 palettes, of at most `capacity` colours, until each set lies within one of them.
 * Returns the steps that it took, or -1 if `steps` were not enough or an argument is out of range.
 * The same arguments give the same palettes on every machine. */
TW_API int64_t tw_cover_sets(const tw_colors *sets, tw_set_state *states, int32_t set_count,
                             tw_colors *palettes, int32_t palette_count, int32_t capacity,
                             int64_t steps, uint64_t seed);
