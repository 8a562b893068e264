/* A* and Dijkstra over a graph. A spot may wait in the queue more than once, and is settled when it
 * first comes out, so nodes need no room for a distance and far more of them stay in the cache. */
#include "search.h"

enum { FLIPPED = 8, FROM_START = 16 }; /* With a direction, in a node's `from`. */
enum { AVOIDED = 32 };
enum { LONG_SEARCH = 32 * MOST_SHUT_IN }; /* Spots. By then a look back costs little beside it. */

/* A spot, the step that led to it, and its key in the queue. */
typedef struct {
    spot at;
    uint8_t from;
    uint64_t key;
    tw_node *node;
} arrival;

INLINE void offer(search *run, spot at, int from, uint64_t key) {
    const uint64_t place = (uint64_t)at.y << SIDE_BITS | (uint32_t)at.x;
    push(&run->waiting, (entry){key, place << 6 | at.upper << 5 | from});
}

INLINE spot spot_in(entry item) {
    return (spot){item.value >> 6 & (SIDE - 1), (int32_t)(item.value >> (6 + SIDE_BITS)),
                  item.value >> 5 & 1};
}

/* The next spot whose distance is final. */
INLINE bool settle(search *run, const tw_graph *graph, arrival *next) {
    const uint16_t visit = graph->visit;
    for (entry item; !run->map.near.failed && pop(&run->waiting, &item);) {
        const spot at = spot_in(item);
        tw_node *node =
            &graph->nodes[((size_t)at.upper * graph->height + at.y) * graph->width + at.x];
        if (node->visit == visit) continue;
        *next = (arrival){at, item.value & 31, item.key, node};
        node->visit = visit, node->from = next->from;
        return true;
    }
    return false;
}

/* Of a step into a cell that has been looked at. */
INLINE uint64_t length_into(const tw_graph *graph, spot to, bool diagonal) {
    const size_t cell = (size_t)to.y * graph->width + to.x;
    if (graph->nodes[cell].known & WEIGHTED) return length_of(diagonal, graph->weights[cell]);
    return diagonal ? length_of(true, 1) : length_of(false, 1);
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
        add_waypoint(run, (tw_waypoint){.x = at.x, .y = at.y, .part = at.upper});
        const uint8_t from = node_at(&run->map, at)->from;
        if (from == FROM_START) return;
        at = step_back(graph, at, from, true);
    }
}

/* A cell to avoid counts as settled, which costs the search nothing. */
static void avoid_cells(search *run) {
    const tw_query *query = run->query;
    for (uint32_t i = 0; i < 2 * query->avoided_cell_count; i++) {
        const tw_avoided_cell cell = query->avoided_cells[i / 2];
        const spot at = {cell.x, cell.y, i % 2};
        if (!(cell.planes >> at.upper & 1) || !in_graph(run->map.graph, at)) continue;
        if (at.x == query->start.x && at.y == query->start.y && at.upper == query->upper) continue;
        node_at(&run->map, at)->visit = run->map.graph->visit;
        node_at(&run->map, at)->from = AVOIDED;
    }
}

/* A diagonal step cuts the corner of an avoided cell no more than that of a wall. */
static __attribute__((noinline)) bool cuts_avoided(search *run, spot at, int direction) {
    const tw_graph *graph = run->map.graph;
    for (int side = 0; side < 2 && direction >= graph->straights; side++) {
        const spot by = neighbour(graph, at, (direction + side) % graph->straights, false);
        if (!in_graph(graph, by)) continue;
        const tw_node *node = node_at(&run->map, by);
        if (node->visit == graph->visit && node->from == AVOIDED) return true;
    }
    return false;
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

static void offer_goal(search *run, uint8_t planes) {
    for (int plane = 0; plane < 2; plane++) {
        const spot at = {run->query->goal.x, run->query->goal.y, plane};
        if (planes >> plane & 1 && can_stand(&run->map, at)) offer(run, at, FROM_START, 0);
    }
}

/* Whether few spots lead to the goal, and the search has come to none of them. */
static __attribute__((noinline)) bool is_shut_in(search *run, uint8_t goal_planes) {
    const uint16_t onward = run->map.graph->visit;
    const queue kept = suspend(run);
    int left = MOST_SHUT_IN;
    offer_goal(run, goal_planes);
    for (entry item; left && pop(&run->waiting, &item);) {
        tw_node *node = node_at(&run->map, spot_in(item));
        if (node->visit == onward && node->from != AVOIDED) left = 0;
        if (node->visit == onward || node->visit == run->map.graph->visit) continue;
        node->visit = run->map.graph->visit, left--;
        offer_sources(run, (arrival){.at = spot_in(item), .key = item.key}, __builtin_inf(), true);
    }
    resume(run, kept);
    return left;
}

/* `plain` is for four ways on rectangular cells. As a constant, it lets the loop be unrolled. */
INLINE void seek(search *run, spot start, tw_query *query, uint8_t goal_planes, bool plain,
                 bool round) {
    const tw_point goal = query->goal;
    const bool avoids = !plain && query->avoided_cell_count;
    static const tw_point square[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const tw_graph graph = *run->map.graph; /* A copy, which no store can be taken to change. */
    const compass way = compass_for(&graph, goal, plain);
    const size_t plane_size = run->map.plane_size;
    offer(run, start, FROM_START, least_estimate(&graph, way, start, plain, round));
    size_t settled = 0;
    for (arrival next; settle(run, &graph, &next);) {
        const spot at = next.at;
        if (at.x == goal.x && at.y == goal.y && goal_planes >> at.upper & 1) {
            query->cost = (double)next.key / TW_STEP;
            query->end_plane = query->end_part = at.upper;
            return report_path(run, at);
        }
        if (++settled == LONG_SEARCH && is_shut_in(run, goal_planes)) return;
        const int wanted = plain ? KNOWS_STRAIGHTS : run->wanted;
        if (!(next.node->known & wanted)) find_steps(&run->map, at, wanted);
        const tw_node node = *next.node;
        const bool nears[] = {at.x < goal.x, at.y < goal.y, goal.x < at.x, goal.y < at.y};
        const uint64_t left = least_estimate(&graph, way, at, plain, round);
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
            if (avoids && cuts_avoided(run, at, direction)) continue;
            const uint64_t length = length_into(&graph, to, !plain && direction >= graph.straights);
            /* A plain step changes the estimate by one step's worth. */
            const uint64_t change = !plain ? least_estimate(&graph, way, to, false, round) - left
                                    : nears[direction] ? -way.straight
                                                       : way.straight;
            offer(run, to, direction | flips * FLIPPED, next.key + length + change);
        }
    }
}

/* Each is a function of its own, so that its loop has the registers to itself. */
static __attribute__((noinline)) void seek_plain(search *run, spot start, tw_query *query,
                                                 uint8_t goal_planes) {
    seek(run, start, query, goal_planes, true, false);
}

static __attribute__((noinline)) void seek_round(search *run, spot start, tw_query *query,
                                                 uint8_t goal_planes) {
    seek(run, start, query, goal_planes, false, true);
}

/* False if it must be tried again. */
static bool choose_plane(tw_space *space, tw_graph *graph, tw_query *query) {
    if (query->upper != TW_LOWEST_PLANE) return true;
    const int32_t stands = tw_stands(space, graph, query->start, false);
    if (stands != TW_AGAIN) query->upper = !stands;
    return stands != TW_AGAIN;
}

int32_t tw_find_path(tw_space *space, tw_graph *graph, tw_query *query) {
    if (!choose_plane(space, graph, query)) return TW_AGAIN;
    search run;
    const spot first = {query->start.x, query->start.y, query->upper};
    const tw_point goal = query->goal;
    uint8_t goal_planes = query->goal_planes;
    query->corner_count = 0;
    if (!begin(&run, space, graph, query) || !in_graph(graph, first) ||
        !in_graph(graph, (spot){goal.x, goal.y, false}))
        return 0;
    if (graph->by_regions) return find_path_in_regions(&run, query), finish(&run);
    avoid_cells(&run);
    for (int plane = 0; plane < 2; plane++) {
        const spot end = {goal.x, goal.y, plane};
        if (!can_stand(&run.map, end) || node_at(&run.map, end)->visit == graph->visit)
            goal_planes &= ~(1 << plane);
    }
    if (!goal_planes || !can_stand(&run.map, first)) return finish(&run);
    if (graph->wraps_x || graph->wraps_y)
        seek_round(&run, first, query, goal_planes);
    else if (graph->snug && run.directions == 4)
        seek_plain(&run, first, query, goal_planes);
    else
        seek(&run, first, query, goal_planes, false, false);
    return finish(&run);
}

static void reach_cells(search *run, spot start) {
    const tw_graph *graph = run->map.graph;
    avoid_cells(run);
    if (can_stand(&run->map, start)) offer(run, start, FROM_START, 0);
    for (arrival next; settle(run, graph, &next);) {
        const spot at = next.at;
        const spot from = next.from == FROM_START ? at : step_back(graph, at, next.from, true);
        add_waypoint(run, (tw_waypoint){at.x, at.y, at.upper, from.x, from.y, from.upper, 0,
                                        in_steps(next.key)});
        const tw_node node = *with_steps(&run->map, at, run->wanted);
        for (int direction = 0; direction < run->directions; direction++) {
            const bool flips = node.flips >> direction & 1;
            const spot to = neighbour(graph, at, direction, flips);
            if (!(node.open >> direction & 1) || !in_graph(graph, to)) continue;
            const uint64_t distance =
                next.key + length_into(graph, to, direction >= graph->straights);
            if ((double)distance <= run->query->limit * TW_STEP &&
                !cuts_avoided(run, at, direction))
                offer(run, to, direction | flips * FLIPPED, distance);
        }
    }
}

int32_t tw_reach(tw_space *space, tw_graph *graph, tw_query *query) {
    if (!choose_plane(space, graph, query)) return TW_AGAIN;
    search run;
    const spot start = {query->start.x, query->start.y, query->upper};
    if (!begin(&run, space, graph, query) || !in_graph(graph, start)) return 0;
    if (graph->by_regions)
        reach_in_regions(&run);
    else
        reach_cells(&run, start);
    return finish(&run);
}

INLINE void spread(search *run, double limit, float *distances, int32_t *onward, bool round) {
    const tw_graph *graph = run->map.graph;
    for (arrival next; settle(run, graph, &next);) {
        const size_t index = next.node - graph->nodes;
        const spot to =
            next.from == FROM_START ? next.at : step_back(graph, next.at, next.from, round);
        distances[index] = in_steps(next.key);
        onward[index] = (int32_t)((size_t)to.y * graph->width + to.x);
        offer_sources(run, next, limit, round);
    }
}

int32_t tw_flood(tw_space *space, tw_graph *graph, const tw_query *query, const tw_field *field) {
    search run;
    const tw_point goal = query->goal;
    if (!begin(&run, space, graph, query) || !in_graph(graph, (spot){goal.x, goal.y, false}))
        return 0;
    if (graph->by_regions) return flood_regions(&run, field), finish(&run);
    offer_goal(&run, query->goal_planes);
    if (graph->wraps_x || graph->wraps_y)
        spread(&run, query->limit, field->distances, field->onward, true);
    else
        spread(&run, query->limit, field->distances, field->onward, false);
    return finish(&run);
}
