/* The steps that a body can take between cells, found by sweeping it and then remembered. */
#pragma once
#include "steps.h"

/* The bits of a node's `known`. The lower plane's node holds what is known of the cell itself. */
enum {
    SKIMMED = 0x1, /* Its block has been, which may not have settled it. */
    LOOKED_AT = 0x2,
    STANDS_LOWER = 0x4,
    STANDS_UPPER = 0x8,
    BARE = 0x10, /* Nothing in the cell could stop the body or change its plane. */
    WEIGHTED = 0x20,
    KNOWS_STRAIGHTS = 0x40,
    KNOWS_DIAGONALS = 0x80,
};

typedef struct {
    tw_graph *graph;
    broadphase near;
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

/* The next cell, which may be beyond a seam. */
INLINE spot beside(const tw_graph *graph, spot at, int direction, bool flips) {
    const tw_point by = graph->steps[(at.x & 1) + 2 * (at.y & 1)][direction];
    return (spot){(int32_t)((uint32_t)at.x + by.x), (int32_t)((uint32_t)at.y + by.y),
                  at.upper != flips};
}

INLINE spot neighbour(const tw_graph *graph, spot at, int direction, bool flips) {
    spot to = beside(graph, at, direction, flips);
    if (__builtin_expect(in_graph(graph, to), true)) return to;
    if (graph->wraps_x) to.x = (int32_t)wrapped(to.x, graph->width);
    if (graph->wraps_y) to.y = (int32_t)wrapped(to.y, graph->height);
    return to;
}

/* These take a spot that is in the graph. `wanted` is KNOWS_STRAIGHTS or KNOWS_DIAGONALS. */
void look_at_cell(survey *map, spot at);
void find_steps(survey *map, spot at, int wanted);

INLINE uint8_t ground_at(survey *map, spot at) {
    const tw_node *node = node_at(map, (spot){at.x, at.y, false});
    if (!(node->known & LOOKED_AT)) look_at_cell(map, at);
    return node->known;
}

INLINE bool can_stand(survey *map, spot at) {
    return ground_at(map, at) & (at.upper ? STANDS_UPPER : STANDS_LOWER);
}

INLINE tw_node *with_steps(survey *map, spot at, int wanted) {
    tw_node *node = node_at(map, at);
    if (!(node->known & wanted)) find_steps(map, at, wanted);
    return node;
}

INLINE rect box_at(const tw_graph *graph, spot at) {
    const far_point corner = place_of(&graph->corners, at.x, at.y);
    return rect_at(corner.x, corner.y, graph->body.width, graph->body.height);
}
