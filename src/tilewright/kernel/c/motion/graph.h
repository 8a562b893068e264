/* The steps that a body can take between cells, found by sweeping it and then remembered. */
#pragma once
#include "steps.h"

enum { LOOKED_AT = 1, STANDS_LOWER = 2, STANDS_UPPER = 4, BARE = 8 };
enum { KNOWS_STRAIGHTS = 1, KNOWS_ALL = 2 };

typedef struct {
    tw_graph *graph;
    nearby near;
    size_t plane_size;
} survey;

typedef struct {
    int32_t x, y;
    bool upper;
} spot;

INLINE bool in_graph(const tw_graph *graph, spot at) {
    return (uint32_t)at.x < (uint32_t)graph->width && (uint32_t)at.y < (uint32_t)graph->height;
}

INLINE tw_node *node_at(const survey *map, spot at) {
    return &map->graph->nodes[at.upper * map->plane_size + (size_t)at.y * map->graph->width + at.x];
}

INLINE spot neighbour(const tw_graph *graph, spot at, int direction, bool flips) {
    const tw_point by = graph->steps[(at.x & 1) + 2 * (at.y & 1)][direction];
    return (spot){(int32_t)((uint32_t)at.x + by.x), (int32_t)((uint32_t)at.y + by.y),
                  at.upper != flips};
}

/* These take a spot that is in the graph. */
bool can_stand(survey *map, spot at);
void find_steps(survey *map, spot at, int level);

INLINE tw_node *with_steps(survey *map, spot at, int level) {
    tw_node *node = node_at(map, at);
    if (node->known < level) find_steps(map, at, level);
    return node;
}

/* Of entering a cell, once it has been looked at. */
INLINE float weight_at(const survey *map, spot at) {
    return node_at(map, (spot){at.x, at.y, false})->weight;
}
