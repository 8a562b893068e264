/* The graph for a body that may stand anywhere in a cell, as one wider than a cell must.
 *
 * This is its configuration space, cut up by cell. The positions at which the body fits, with its
 * centre in a cell, make up that cell's regions. A region has one run of positions in each of its
 * rows, and each run overlaps the next, so the way across it needs no search. Links are single
 * steps out of a region. So there is a way through the graph just when there is one in pixels.
 * Positions here count from a cell's corner. */
#pragma once
#include "graph.h"

enum { SAME_CELL = 8 }; /* As a direction. */

typedef struct {
    tw_point door, entry; /* Either side of the step, each from its own cell's corner. */
    uint32_t region;      /* Its index in the cell that it leads to. */
    uint8_t direction;
    bool is_diagonal; /* A straight line between anchors, in place of a step. */
} link;

typedef struct {
    uint32_t count, room;
    bool is_shared;
    link links[];
} link_list;

typedef struct {
    const tw_interval *runs;
    link_list *lists[2]; /* Steps, then diagonals. Null until they are needed. */
    int32_t top, rows;
    tw_point anchor;               /* Its nearest position to the corner. */
    uint32_t from_part, from_link; /* How the last search that settled it came. */
    uint16_t visit;
    uint8_t from_direction;
    bool upper;
} region;

typedef struct {
    uint32_t count;
    float weight;
    bool is_open;     /* Its one region is the whole of it. */
    bool is_directed; /* A step between two free positions may be stopped, or change the plane. */
    region regions[];
} cell_regions;

/* What a graph's `regions` points to. */
typedef struct {
    rect used;                   /* Round the cells that have been looked at. */
    link_list *open_lists[4][2]; /* Those of an open cell among open cells, by its place. */
    cell_regions *cells[];
} region_store;

typedef struct {
    stance *items;
    size_t count, room;
} stances;

cell_regions *find_regions(survey *map, spot at);
const link_list *link_region(survey *map, spot at, uint32_t part, bool diagonal);

/* Any spot may be given. One outside the graph has no regions. */
INLINE cell_regions *regions_at(survey *map, spot at) {
    const region_store *store = map->graph->regions;
    if (!store || !in_graph(map->graph, at)) return find_regions(map, at);
    cell_regions *cell = store->cells[(size_t)at.y * map->graph->width + at.x];
    return cell ? cell : find_regions(map, at);
}

INLINE const link_list *links_of(survey *map, spot at, uint32_t part, bool diagonal) {
    const cell_regions *cell = regions_at(map, at);
    const link_list *list = part < cell->count ? cell->regions[part].lists[diagonal] : NULL;
    return list ? list : link_region(map, at, part, diagonal);
}

/* A region's steps and diagonals, which are counted as one list. */
typedef struct {
    const link_list *steps, *diagonals;
} all_links;

INLINE all_links links_from(survey *map, spot at, uint32_t part) {
    return (all_links){links_of(map, at, part, false),
                       map->graph->diagonals ? links_of(map, at, part, true) : NULL};
}

/* Null past the end. */
INLINE const link *link_at(all_links all, uint32_t index) {
    if (index < all.steps->count) return &all.steps->links[index];
    index -= all.steps->count;
    return all.diagonals && index < all.diagonals->count ? &all.diagonals->links[index] : NULL;
}

/* The index of the region that holds a position, or -1. */
INLINE int32_t region_holding(const cell_regions *cell, tw_point at, bool upper) {
    for (uint32_t i = 0; i < cell->count; i++) {
        const region *each = &cell->regions[i];
        if (each->upper == upper && runs_hold(each->runs, each->top, each->rows, at))
            return (int32_t)i;
    }
    return -1;
}

INLINE int64_t squared(tw_point by) { return (int64_t)by.x * by.x + (int64_t)by.y * by.y; }

/* The cell that a direction leads to, which may be beyond a seam. */
INLINE spot beyond(const tw_graph *graph, spot at, int direction) {
    return direction == SAME_CELL ? at : beside(graph, at, direction, false);
}

INLINE int most_directions(const tw_graph *graph) { return graph->straights == 6 ? 6 : 8; }

INLINE stance stance_at(const tw_graph *graph, tw_point at, bool upper) {
    return (stance){rect_at(at.x, at.y, graph->body.width, graph->body.height), upper};
}

INLINE tw_point top_left(stance at) { return (tw_point){at.box.left, at.box.top}; }

/* Add a stance, unless it is the last one again. */
void add_stance(survey *map, stances *way, stance at);
/* Carry a way on from its end, in a region whose cell's corner is given, to a position there. */
void cross_region(survey *map, stances *way, const region *through, tw_point corner, tw_point to);
/* Carry it on through a link. */
void take_link(survey *map, stances *way, spot at, const region *through, const link *by);
/* Whether a straight line leads from one stance to another. */
bool joins(survey *map, stance from, stance to);
/* The index of the last stance of a way that can be gone to straight, after `first`. */
size_t last_in_line(survey *map, const stances *way, size_t first);
