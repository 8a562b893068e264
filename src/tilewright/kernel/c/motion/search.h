/* What the searches of cells and of regions share. */
#pragma once
#include "graph.h"
#include "queue.h"

enum { SIDE_BITS = 29, SIDE = 1 << SIDE_BITS };

typedef struct {
    survey map;
    queue waiting;
    const tw_query *query;
    int wanted, directions;
} search;

INLINE bool begin(search *run, tw_space *space, tw_graph *graph, const tw_query *query) {
    *run = (search){
        .map = survey_of(space, graph),
        .query = query,
        .wanted = graph->diagonals ? KNOWS_DIAGONALS : KNOWS_STRAIGHTS,
        .directions = graph->straights + graph->diagonals,
    };
    graph->visit += 2; /* The number between is for a look back from the goal. */
    space->report_count = 0;
    return graph->width > 0 && graph->width < SIDE && graph->height > 0 && graph->height < SIDE &&
           graph->straights && run->directions <= 8 && graph->diagonals <= graph->straights &&
           (!graph->by_regions || (graph->shapes && run->map.plane_size <= UINT32_MAX));
}

INLINE int32_t finish(search *run) {
    release(&run->waiting);
    const bool failed = run->waiting.failed || run->map.near.failed;
    return failed ? TW_AGAIN : (int32_t)run->map.near.space->report_count;
}

/* With no way to its goal, a search would go through all that it can reach. Most such goals are in
 * a small closed space, so a search that has gone on for long floods back from its goal, this far.
 */
enum { MOST_SHUT_IN = 1024 };

/* Set a search aside for that flood, and take it up again. */
INLINE queue suspend(search *run) {
    const queue kept = run->waiting;
    run->waiting = (queue){0}, run->map.graph->visit--;
    return kept;
}

INLINE void resume(search *run, queue kept) {
    kept.failed |= run->waiting.failed;
    release(&run->waiting);
    run->waiting = kept, run->map.graph->visit++;
}

INLINE void add_waypoint(search *run, tw_waypoint point) {
    _Static_assert(sizeof(tw_waypoint) == sizeof(tw_report), "they share one array");
    tw_report *slot = add_report(&run->map.near, (tw_report){0});
    if (slot) *(tw_waypoint *)slot = point;
}

INLINE float in_steps(uint64_t distance) { return (float)((double)distance / TW_STEP); }

INLINE uint64_t length_of(bool diagonal, float weight) {
    const double limited = weight > 0 ? (weight < 1e6f ? weight : 1e6f) : 0;
    return (uint64_t)(limited * (diagonal ? TW_STEP * 1.4142135623730951 : TW_STEP));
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

INLINE compass compass_for(const tw_graph *graph, tw_point goal, bool plain) {
    const uint64_t straight = length_of(false, graph->least_weight);
    return (compass){plain ? (far_point){goal.x, goal.y} : place_of(&graph->axes, goal.x, goal.y),
                     straight,
                     graph->diagonals ? 2 * straight - length_of(true, graph->least_weight) : 0};
}

/* The searches of api.h, for a graph of regions. */
void find_path_in_regions(search *run, tw_query *query);
void reach_in_regions(search *run);
void flood_regions(search *run, const tw_field *field);
