/* The cheapest way from a foothold to a goal. */
#pragma once
#include "jump_links.h"

typedef struct {
    bool exists;
    double left;           /* Its cost, in pixels. */
    const jump_link *next; /* Null at the goal. It is valid until the next search. */
} way;

/* `reach` bounds the search to so many cells round the goal, unless it is zero. If the scout has
 * failed afterwards, the answer means nothing. */
way way_from(scout *it, tw_point from, tw_point goal, tw_point reach);

/* The foothold of a body that is being gone to, and the place to stand. Remembered while it stays.
 */
bool locate_target(scout *it, uint32_t index, tw_point *foothold, tw_point *place);

/* The shorter way round, on a map that wraps. */
INLINE tw_point displacement(const tw_space *space, tw_point from, tw_point to) {
    const tw_point by = minus(to, from);
    return minus(by, laps_in(space, by.x, by.y));
}
