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
    KNOWS_STRAIGHTS = 0x40, /* Then the cells that it leads to have been looked at. */
    KNOWS_DIAGONALS = 0x80,
};

enum { HAS_UPPER = TW_UPPER_GROUND | TW_STAIRS | DECK };

typedef struct {
    tw_graph *graph;
    broadphase near;
    size_t plane_size;
} survey;

typedef struct {
    int32_t x, y;
    bool upper;
} spot;

INLINE survey survey_of(tw_space *space, tw_graph *graph) {
    const bool among = (uint32_t)graph->among - 1 < space->body_count;
    return (survey){graph,
                    nothing_near(space, among ? &space->bodies[graph->among - 1] : NULL, among),
                    (size_t)graph->width * graph->height};
}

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

INLINE spot brought_in(const tw_graph *graph, spot to) {
    if (__builtin_expect(in_graph(graph, to), true)) return to;
    if (graph->wraps_x) to.x = (int32_t)wrapped(to.x, graph->width);
    if (graph->wraps_y) to.y = (int32_t)wrapped(to.y, graph->height);
    return to;
}

INLINE spot neighbour(const tw_graph *graph, spot at, int direction, bool flips) {
    return brought_in(graph, beside(graph, at, direction, flips));
}

INLINE int opposite(const tw_graph *graph, int direction) {
    const int turned = (direction + graph->straights / 2) % graph->straights;
    return (direction < graph->straights ? turned : graph->straights + turned) % 8;
}

/* The gathered piece that gives the cost under the middle of a box, if any does. */
const piece *costly_under(const broadphase *near, rect box);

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

INLINE tw_point corner_of(const tw_graph *graph, spot at) {
    const rect box = box_at(graph, at);
    return (tw_point){box.left, box.top};
}

INLINE tw_point plus(tw_point a, tw_point b) { return (tw_point){a.x + b.x, a.y + b.y}; }
INLINE tw_point minus(tw_point a, tw_point b) { return (tw_point){a.x - b.x, a.y - b.y}; }

INLINE const tw_interval *shape_of(const tw_graph *graph, spot at) {
    return graph->shapes + ((at.x & 1) + 2 * (at.y & 1)) * graph->shape_rows;
}

INLINE bool runs_hold(const tw_interval *runs, int32_t top, int32_t rows, tw_point at) {
    const uint32_t row = (uint32_t)at.y - top;
    return row < (uint32_t)rows && runs[row].left <= at.x && at.x < runs[row].right;
}

/* Whether a body gets straight to a position, and the plane that it is then on. */
INLINE bool gets_to(broadphase *near, const tw_body *body, stance *at, tw_point to) {
    const rect end = shifted(at->box, to.x - at->box.left, to.y - at->box.top);
    if (!holds(near->area, around(at->box, end))) gather(near, around(at->box, end));
    if (at->upper || near->flags & HAS_UPPER ||
        flags_in(near, around(at->box, end)) & body->collision_mask)
        return try_line(near, body, at, line_of(to.x - at->box.left, to.y - at->box.top));
    return at->box = end, true;
}
