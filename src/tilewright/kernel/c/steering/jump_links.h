/* The ways from one foothold to others. */
#pragma once
#include "leaps.h"

/* A cost is a time, counted in the pixels that the body could run in it, times this. */
#define COST_OF_PIXEL 16777216.0

typedef struct {
    tw_point by; /* From one foothold to the other. */
    uint64_t cost;
    uint32_t to; /* The graph's index for the other. */
    tw_leap leap;
} jump_link;

enum { MOST_LINKS = 64 };

/* No way that goes so far across and down costs less. */
INLINE uint64_t least_cost(int64_t dx, int64_t dy) {
    return (uint64_t)(4 * llabs(dx) + llabs(dy)) * (uint64_t)(COST_OF_PIXEL / 4);
}

/* Fill in all but `to` of the links from a foothold, and return how many there are. */
uint32_t find_links(scout *it, tw_point from, jump_link links[MOST_LINKS]);
