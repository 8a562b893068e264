/* The floors and ladders round a foothold, found by sampling columns. They only suggest leaps, so
 * they need not be exact. */
#pragma once
#include "footholds.h"

/* Positions are for the body's top left, and count from the foothold. */
typedef struct {
    tw_point ends[2]; /* Left and right. For a ladder, both are its highest place. */
    int32_t y_over;   /* In the foothold's own column, if it spans that. */
    int32_t highest, lowest;
    bool is_ladder;
    bool is_open; /* Whether it can be come at from underneath. */
} floor_span;

enum { MOST_FLOORS = 256 };

/* Those within `area` of a foothold, but for the one that it is on. */
uint32_t find_floors(scout *it, tw_point from, rect area, floor_span floors[MOST_FLOORS]);

bool is_on_floor(const scout *it, const floor_span *floor, tw_point at);
