/* A* and Dijkstra over a graph, with a radix heap: distances are whole numbers that only rise, and
 * the many that tie come off a plain stack, newest first, which heads straight for the goal. */
#include <stdlib.h>

#include "graph.h"

typedef struct {
    uint64_t key;
    int32_t x;
    uint32_t y : 31, upper : 1;
} entry;

typedef struct {
    struct {
        entry *items;
        size_t count, room;
    } buckets[65];
    uint64_t least;
    bool failed;
} heap;

INLINE void push_entry(heap *queue, entry item) {
    if (item.key < queue->least) item.key = queue->least;
    __auto_type bucket =
        &queue->buckets[item.key == queue->least ? 0
                                                 : 64 - __builtin_clzll(item.key ^ queue->least)];
    if (bucket->count == bucket->room) {
        entry *moved = realloc(bucket->items, (2 * bucket->room + 256) * sizeof *moved);
        if (!moved) return (void)(queue->failed = true);
        bucket->items = moved, bucket->room = 2 * bucket->room + 256;
    }
    bucket->items[bucket->count++] = item;
}

INLINE bool pop(heap *queue, spot *at) {
    if (!queue->buckets[0].count) {
        __auto_type bucket = queue->buckets + 1;
        while (!bucket->count)
            if (++bucket == queue->buckets + 65) return false;
        queue->least = UINT64_MAX;
        for (size_t i = 0; i < bucket->count; i++)
            if (bucket->items[i].key < queue->least) queue->least = bucket->items[i].key;
        for (size_t i = 0; i < bucket->count; i++) push_entry(queue, bucket->items[i]);
        bucket->count = 0;
    }
    if (queue->failed) return false;
    const entry item = queue->buckets[0].items[--queue->buckets[0].count];
    *at = (spot){item.x, item.y, item.upper};
    return true;
}

typedef struct {
    survey map;
    heap queue;
    uint32_t reached, settled; /* This search's marks in `visit`. */
    int level, directions;
} search;

static bool begin(search *run, tw_space *space, tw_graph *graph) {
    *run = (search){
        .map = {graph, nothing_near(space, NULL, false), (size_t)graph->width * graph->height}};
    run->reached = ++graph->visit, run->settled = ++graph->visit;
    run->directions = graph->straights + graph->diagonals;
    run->level = graph->diagonals ? KNOWS_ALL : KNOWS_STRAIGHTS;
    space->report_count = 0;
    return graph->width > 0 && graph->height > 0 && run->directions <= 8 &&
           graph->diagonals <= graph->straights;
}

static int32_t finish(search *run) {
    for (int i = 0; i < 65; i++) free(run->queue.buckets[i].items);
    return run->queue.failed || run->map.near.failed ? TW_AGAIN
                                                     : (int32_t)run->map.near.space->report_count;
}

INLINE uint64_t length_of(bool diagonal, float weight) {
    const double limited = weight > 0 ? (weight < 1e6f ? weight : 1e6f) : 0;
    return (uint64_t)(limited * (diagonal ? TW_STEP * 1.4142135623730951 : TW_STEP));
}

INLINE bool improve(search *run, spot at, uint64_t distance, uint64_t estimate, uint8_t from) {
    tw_node *node = node_at(&run->map, at);
    if (node->visit == run->settled || (node->visit == run->reached && node->distance <= distance))
        return false;
    node->visit = run->reached, node->distance = distance, node->from = from;
    push_entry(&run->queue, (entry){distance + estimate, at.x, (uint32_t)at.y, at.upper});
    return true;
}

/* The next spot whose distance is final. */
INLINE bool settle(search *run, spot *at) {
    while (!run->map.near.failed && pop(&run->queue, at)) {
        tw_node *node = node_at(&run->map, *at);
        if (node->visit != run->settled) return node->visit = run->settled, true;
    }
    return false;
}

INLINE int opposite(const tw_graph *graph, int direction) {
    const int half = graph->straights / 2,
              turned = (direction % graph->straights + half) % graph->straights;
    return direction < graph->straights ? turned : graph->straights + turned;
}

enum { FROM_START = 0xFF, FLIPPED = 8 };

static void report_path(search *run, spot at) {
    const tw_graph *graph = run->map.graph;
    for (size_t left = 2 * run->map.plane_size; left && in_graph(graph, at); left--) {
        add_report(&run->map.near, (tw_report){.x = at.x, .y = at.y, .flags = at.upper});
        const uint8_t from = node_at(&run->map, at)->from;
        if (from == FROM_START) return;
        at = neighbour(graph, at, opposite(graph, from % FLIPPED) % 8, from & FLIPPED);
    }
}

int32_t tw_find_path(tw_space *space, tw_graph *graph, tw_point start, uint8_t upper, tw_point goal,
                     uint8_t goal_planes) {
    search run;
    spot at = {start.x, start.y, upper};
    if (!begin(&run, space, graph) || !in_graph(graph, at) ||
        !in_graph(graph, (spot){goal.x, goal.y, false}))
        return 0;
    for (int plane = 0; plane < 2; plane++)
        if (!can_stand(&run.map, (spot){goal.x, goal.y, plane})) goal_planes &= ~(1 << plane);
    if (goal_planes && can_stand(&run.map, at)) improve(&run, at, 0, 0, FROM_START);

    const far_point end = place_of(&graph->axes, goal.x, goal.y);
    const uint64_t straight = length_of(false, graph->least_weight);
    const uint64_t saved =
        graph->diagonals ? 2 * straight - length_of(true, graph->least_weight) : 0;
    while (settle(&run, &at)) {
        if (at.x == goal.x && at.y == goal.y && goal_planes >> at.upper & 1) {
            report_path(&run, at);
            break;
        }
        const tw_node *node = with_steps(&run.map, at, run.level);
        for (uint32_t open = node->open & ((1u << run.directions) - 1); open; open &= open - 1) {
            const int direction = __builtin_ctz(open), flips = node->flips >> direction & 1;
            const spot to = neighbour(graph, at, direction, flips);
            if (!in_graph(graph, to) || node_at(&run.map, to)->visit == run.settled) continue;
            const far_point here = place_of(&graph->axes, to.x, to.y);
            const int64_t u = llabs(here.x - end.x), v = llabs(here.y - end.y);
            const uint64_t estimate =
                graph->straights == 6
                    ? straight * greater(greater(u, v), llabs(here.x - end.x + here.y - end.y))
                    : straight * (u + v) - saved * lesser(u, v);
            const uint64_t distance =
                node->distance + length_of(direction >= graph->straights, weight_at(&run.map, to));
            improve(&run, to, distance, estimate, (uint8_t)(direction | flips * FLIPPED));
        }
    }
    return finish(&run);
}

int32_t tw_flood(tw_space *space, tw_graph *graph, tw_point goal, uint8_t goal_planes, double limit,
                 float *distances, int32_t *next) {
    search run;
    spot at = {goal.x, goal.y, false};
    if (!begin(&run, space, graph) || !in_graph(graph, at)) return 0;
    for (int plane = 0; plane < 2; plane++) {
        at.upper = plane;
        if (goal_planes >> plane & 1 && can_stand(&run.map, at))
            improve(&run, at, 0, 0, FROM_START);
    }
    while (settle(&run, &at)) {
        const tw_node *node = node_at(&run.map, at);
        distances[node - graph->nodes] = (float)((double)node->distance / TW_STEP);
        /* Steps may be one-way, so ask each neighbour whether it can come here. */
        for (int way = 0; way < 2 * run.directions; way++) {
            const int direction = way / 2, back = opposite(graph, direction) % 8;
            const spot from = neighbour(graph, at, direction, way % 2);
            if (!in_graph(graph, from) || !can_stand(&run.map, from)) continue;
            const uint64_t distance =
                node->distance + length_of(direction >= graph->straights, weight_at(&run.map, at));
            const tw_node *source = with_steps(&run.map, from, run.level);
            const bool leads_here =
                source->open >> back & 1 && (source->flips >> back & 1) == way % 2;
            if (leads_here && (double)distance <= limit * TW_STEP &&
                improve(&run, from, distance, 0, 0))
                next[source - graph->nodes] = (int32_t)(node - graph->nodes);
        }
    }
    return finish(&run);
}
