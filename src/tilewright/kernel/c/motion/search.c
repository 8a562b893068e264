/* A* and Dijkstra over a graph. A spot may wait in the queue more than once, and is settled when it
 * first comes out, so nodes need no room for a distance and far more of them stay in the cache. */
#include "graph.h"
#include "queue.h"

enum { FLIPPED = 8, FROM_START = 16 }; /* With a direction, in a node's `from`. */
enum { SIDE_BITS = 29, SIDE = 1 << SIDE_BITS };

typedef struct {
    survey map;
    queue waiting;
    int wanted, directions;
} search;

/* A spot, the step that led to it, and its key in the queue. */
typedef struct {
    spot at;
    uint8_t from;
    uint64_t key;
} arrival;

static bool begin(search *run, tw_space *space, tw_graph *graph) {
    *run = (search){
        .map = {graph, nothing_near(space, NULL, false), (size_t)graph->width * graph->height},
        .wanted = graph->diagonals ? KNOWS_DIAGONALS : KNOWS_STRAIGHTS,
        .directions = graph->straights + graph->diagonals,
    };
    graph->visit++;
    space->report_count = 0;
    return graph->width > 0 && graph->width < SIDE && graph->height > 0 && graph->height < SIDE &&
           graph->straights && run->directions <= 8 && graph->diagonals <= graph->straights;
}

static int32_t finish(search *run) {
    release(&run->waiting);
    const bool failed = run->waiting.failed || run->map.near.failed;
    return failed ? TW_AGAIN : (int32_t)run->map.near.space->report_count;
}

INLINE void offer(search *run, spot at, int from, uint64_t key) {
    const uint64_t place = (uint64_t)at.y << SIDE_BITS | (uint32_t)at.x;
    push(&run->waiting, (entry){key, place << 6 | at.upper << 5 | from});
}

/* The next spot whose distance is final. */
INLINE bool settle(search *run, arrival *next) {
    const uint16_t visit = run->map.graph->visit;
    for (entry item; !run->map.near.failed && pop(&run->waiting, &item);) {
        const spot at = {item.value >> 6 & (SIDE - 1), (int32_t)(item.value >> (6 + SIDE_BITS)),
                         item.value >> 5 & 1};
        tw_node *node = node_at(&run->map, at);
        if (node->visit == visit) continue;
        *next = (arrival){at, item.value & 31, item.key};
        node->visit = visit, node->from = next->from;
        return true;
    }
    return false;
}

INLINE uint64_t length_of(bool diagonal, float weight) {
    const double limited = weight > 0 ? (weight < 1e6f ? weight : 1e6f) : 0;
    return (uint64_t)(limited * (diagonal ? TW_STEP * 1.4142135623730951 : TW_STEP));
}

/* Of a step into a cell that has been looked at. */
INLINE uint64_t length_into(const tw_graph *graph, spot to, bool diagonal) {
    const size_t cell = (size_t)to.y * graph->width + to.x;
    if (graph->nodes[cell].known & WEIGHTED) return length_of(diagonal, graph->weights[cell]);
    return diagonal ? length_of(true, 1) : length_of(false, 1);
}

INLINE int opposite(const tw_graph *graph, int direction) {
    const int turned = (direction + graph->straights / 2) % graph->straights;
    return (direction < graph->straights ? turned : graph->straights + turned) % 8;
}

/* `round` is for a graph that wraps. As a constant, it costs other graphs nothing. */
INLINE spot step_on(const tw_graph *graph, spot at, int direction, bool flips, bool round) {
    return round ? neighbour(graph, at, direction, flips) : beside(graph, at, direction, flips);
}

INLINE spot step_back(const tw_graph *graph, spot at, uint8_t from, bool round) {
    return step_on(graph, at, opposite(graph, from % FLIPPED), from & FLIPPED, round);
}

static void report_path(search *run, spot at) {
    const tw_graph *graph = run->map.graph;
    for (size_t left = 2 * run->map.plane_size; left && in_graph(graph, at); left--) {
        add_report(&run->map.near, (tw_report){.x = at.x, .y = at.y, .flags = at.upper});
        const uint8_t from = node_at(&run->map, at)->from;
        if (from == FROM_START) return;
        at = step_back(graph, at, from, true);
    }
}

/* What the estimates of one search share. */
typedef struct {
    far_point goal;           /* On the graph's axes. */
    uint64_t straight, saved; /* The cheapest straight step; what a diagonal saves over two. */
} compass;

/* The length to the goal if nothing were in the way. */
INLINE uint64_t estimate(const tw_graph *graph, compass way, spot at, bool plain) {
    const far_point here = plain ? (far_point){at.x, at.y} : place_of(&graph->axes, at.x, at.y);
    const int64_t u = here.x - way.goal.x, v = here.y - way.goal.y;
    if (plain) return way.straight * (llabs(u) + llabs(v));
    if (graph->straights == 6)
        return way.straight * greater(greater(llabs(u), llabs(v)), llabs(u + v));
    return way.straight * (llabs(u) + llabs(v)) - way.saved * lesser(llabs(u), llabs(v));
}

/* The same, by the shortest way round. */
INLINE uint64_t least_estimate(const tw_graph *graph, compass way, spot at, bool plain,
                               bool round) {
    if (!round) return estimate(graph, way, at, plain);
    uint64_t least = UINT64_MAX;
    for (int j = -graph->wraps_y; j <= graph->wraps_y; j++)
        for (int i = -graph->wraps_x; i <= graph->wraps_x; i++) {
            const spot copy = {at.x + i * graph->width, at.y + j * graph->height, at.upper};
            const uint64_t length = estimate(graph, way, copy, false);
            if (length < least) least = length;
        }
    return least;
}

/* `plain` is for four ways on rectangular cells. As a constant, it lets the loop be unrolled. */
INLINE void seek(search *run, spot start, tw_point goal, uint8_t goal_planes, bool plain,
                 bool round) {
    static const tw_point square[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const tw_graph graph = *run->map.graph; /* A copy, which no store can be taken to change. */
    const uint64_t straight = length_of(false, graph.least_weight);
    const compass way = {
        plain ? (far_point){goal.x, goal.y} : place_of(&graph.axes, goal.x, goal.y), straight,
        graph.diagonals ? 2 * straight - length_of(true, graph.least_weight) : 0};
    const size_t plane_size = run->map.plane_size;
    offer(run, start, FROM_START, least_estimate(&graph, way, start, plain, round));
    for (arrival next; settle(run, &next);) {
        const spot at = next.at;
        if (at.x == goal.x && at.y == goal.y && goal_planes >> at.upper & 1)
            return report_path(run, at);
        const tw_node node = *with_steps(&run->map, at, run->wanted);
        const uint64_t distance = next.key - least_estimate(&graph, way, at, plain, round);
#pragma unroll 4
        for (int direction = 0; direction < (plain ? 4 : run->directions); direction++) {
            if (!(node.open >> direction & 1)) continue;
            const bool flips = node.flips >> direction & 1;
            const spot to = plain ? (spot){at.x + square[direction].x, at.y + square[direction].y,
                                           at.upper != flips}
                                  : step_on(&graph, at, direction, flips, round);
            if (!in_graph(&graph, to)) continue;
            const size_t index = to.upper * plane_size + (size_t)to.y * graph.width + to.x;
            if (graph.nodes[index].visit == graph.visit) continue;
            const uint64_t length = length_into(&graph, to, !plain && direction >= graph.straights);
            offer(run, to, direction | flips * FLIPPED,
                  distance + length + least_estimate(&graph, way, to, plain, round));
        }
    }
}

static __attribute__((noinline)) void seek_round(search *run, spot start, tw_point goal,
                                                 uint8_t goal_planes) {
    seek(run, start, goal, goal_planes, false, true);
}

int32_t tw_find_path(tw_space *space, tw_graph *graph, tw_point start, uint8_t upper, tw_point goal,
                     uint8_t goal_planes) {
    search run;
    const spot first = {start.x, start.y, upper};
    if (!begin(&run, space, graph) || !in_graph(graph, first) ||
        !in_graph(graph, (spot){goal.x, goal.y, false}))
        return 0;
    for (int plane = 0; plane < 2; plane++)
        if (!can_stand(&run.map, (spot){goal.x, goal.y, plane})) goal_planes &= ~(1 << plane);
    if (!goal_planes || !can_stand(&run.map, first)) return finish(&run);
    if (graph->wraps_x || graph->wraps_y)
        seek_round(&run, first, goal, goal_planes);
    else if (graph->snug && run.directions == 4)
        seek(&run, first, goal, goal_planes, true, false);
    else
        seek(&run, first, goal, goal_planes, false, false);
    return finish(&run);
}

/* Steps may be one-way, so each neighbour is asked whether it can come here. */
INLINE void offer_sources(search *run, arrival next, double limit, bool round) {
    const tw_graph *graph = run->map.graph;
    for (int direction = 0; direction < run->directions; direction++) {
        const int back = opposite(graph, direction);
        const uint64_t distance =
            next.key + length_into(graph, next.at, direction >= graph->straights);
        for (int flips = 0; flips < 2 && (double)distance <= limit * TW_STEP; flips++) {
            const spot from = step_on(graph, next.at, direction, flips, round);
            if (!in_graph(graph, from) || !can_stand(&run->map, from)) continue;
            const tw_node *source = with_steps(&run->map, from, run->wanted);
            const bool leads_here =
                source->open >> back & 1 && (source->flips >> back & 1) == flips;
            if (leads_here && source->visit != graph->visit)
                offer(run, from, direction | flips * FLIPPED, distance);
        }
    }
}

INLINE void spread(search *run, double limit, float *distances, int32_t *onward, bool round) {
    const tw_graph *graph = run->map.graph;
    for (arrival next; settle(run, &next);) {
        const size_t index = node_at(&run->map, next.at) - graph->nodes;
        const spot to =
            next.from == FROM_START ? next.at : step_back(graph, next.at, next.from, round);
        distances[index] = (float)((double)next.key / TW_STEP);
        onward[index] = (int32_t)((size_t)to.y * graph->width + to.x);
        offer_sources(run, next, limit, round);
    }
}

int32_t tw_flood(tw_space *space, tw_graph *graph, tw_point goal, uint8_t goal_planes, double limit,
                 float *distances, int32_t *onward) {
    search run;
    if (!begin(&run, space, graph) || !in_graph(graph, (spot){goal.x, goal.y, false})) return 0;
    for (int plane = 0; plane < 2; plane++) {
        const spot at = {goal.x, goal.y, plane};
        if (goal_planes >> plane & 1 && can_stand(&run.map, at)) offer(&run, at, FROM_START, 0);
    }
    if (graph->wraps_x || graph->wraps_y)
        spread(&run, limit, distances, onward, true);
    else
        spread(&run, limit, distances, onward, false);
    return finish(&run);
}
