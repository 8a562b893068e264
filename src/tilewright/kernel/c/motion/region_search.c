/* A* and Dijkstra over regions. */
#include "regions.h"
#include "search.h"

enum { NO_LINK = -1, AT_START = SAME_CELL + 1, AT_END }; /* In place of a direction. */

enum { LONG_SEARCH = 4 * MOST_SHUT_IN }; /* Regions. */

/* A region, and how a search gets to it: from the cell in a direction, by a part and a link. */
typedef struct {
    spot at;
    uint32_t part, from_part, from_link;
    uint8_t from_direction;
} move;

/* The queue holds indices of moves. */
typedef struct {
    search *run;
    move *moves;
    size_t count, room;
} frontier;

static void offer(frontier *open, move next, uint64_t key) {
    if (open->count == open->room) {
        move *moved = realloc(open->moves, (2 * open->room + 256) * sizeof *moved);
        if (!moved) return (void)(open->run->waiting.failed = true);
        open->moves = moved, open->room = 2 * open->room + 256;
    }
    open->moves[open->count] = next;
    push(&open->run->waiting, (entry){key, open->count++});
}

INLINE region *region_of(search *run, spot at, uint32_t part) {
    return &regions_at(&run->map, at)->regions[part];
}

/* The next move whose distance is final. */
static bool settle(frontier *open, move *next, uint64_t *key) {
    search *run = open->run;
    for (entry item; !run->map.near.failed && pop(&run->waiting, &item);) {
        *next = open->moves[item.value], *key = item.key;
        region *own = region_of(run, next->at, next->part);
        if (next->from_direction == AT_END) return true;
        if (own->visit == run->map.graph->visit) continue;
        own->visit = run->map.graph->visit, own->from_direction = next->from_direction;
        own->from_part = next->from_part, own->from_link = next->from_link;
        return true;
    }
    return false;
}

INLINE spot cell_beyond(const tw_graph *graph, spot at, int direction) {
    return direction >= SAME_CELL ? at : neighbour(graph, at, direction, false);
}

INLINE int reverse_of(const tw_graph *graph, int direction) {
    return direction == SAME_CELL ? direction : opposite(graph, direction);
}

INLINE uint64_t length_of_link(search *run, spot at, const link *by) {
    const tw_graph *graph = run->map.graph;
    if (by->direction == SAME_CELL) return 0;
    const float weight = regions_at(&run->map, beyond(graph, at, by->direction))->weight;
    if (by->is_diagonal || by->direction < graph->straights)
        return length_of(by->is_diagonal, weight);
    /* Slanted cells touch at their tips. A step over one is never cheaper than going round. */
    const float one = regions_at(&run->map, beyond(graph, at, by->direction % 4))->weight,
                other = regions_at(&run->map, beyond(graph, at, (by->direction + 1) % 4))->weight;
    return length_of(false, weight) + length_of(false, one > other ? one : other) + 1;
}

static void avoid_cells(search *run) {
    const tw_query *query = run->query;
    for (uint32_t i = 0; i < query->avoided_cell_count; i++) {
        const spot at = {query->avoided_cells[i].x, query->avoided_cells[i].y, false};
        const bool is_start = at.x == query->start.x && at.y == query->start.y;
        const int planes = query->avoided_cells[i].planes & ~(is_start << !!query->upper);
        cell_regions *cell = regions_at(&run->map, at);
        for (region *each = cell->regions; each < cell->regions + cell->count; each++)
            if (planes >> each->upper & 1) each->visit = run->map.graph->visit;
    }
}

/* Whether the body would pass over something to avoid, on the way to an anchor. */
static bool meets_avoided(search *run, spot at, const region *own, const link *by) {
    const tw_graph *graph = run->map.graph;
    const spot next = beyond(graph, at, by->direction);
    const region *end = region_of(run, next, by->region);
    const tw_point there = plus(corner_of(graph, next), end->anchor);
    const rect from = stance_at(graph, plus(corner_of(graph, at), own->anchor), false).box,
               to = stance_at(graph, there, false).box;
    for (uint32_t i = 0; i < run->query->avoided_box_count; i++) {
        const tw_span span = run->query->avoided_boxes[i];
        const rect box = {span.left, span.top, span.right, span.bottom};
        if (span.flags >> end->upper & 1 &&
            meets_a_copy(run->map.near.space, box, by->is_diagonal ? around(from, to) : to))
            return true;
    }
    return false;
}

/* The region that holds the start or, if the body does not fit there, the nearest. */
static void offer_start(frontier *open, uint64_t key) {
    const tw_query *query = open->run->query;
    const spot at = {query->start.x, query->start.y, false};
    const cell_regions *cell = regions_at(&open->run->map, at);
    int32_t part = region_holding(cell, query->start_offset, query->upper);
    int64_t least = part < 0 ? INT64_MAX : -1;
    for (uint32_t i = 0; i < cell->count; i++) {
        const int64_t far = squared(minus(cell->regions[i].anchor, query->start_offset));
        if (cell->regions[i].upper == query->upper && far < least) least = far, part = (int32_t)i;
    }
    if (part >= 0) offer(open, (move){at, part, part, NO_LINK, AT_START}, key);
}

/* With a compass it is A*. Of equal moves the last offered is taken first, so those to the middles
 * of cells are offered last. */
static void offer_links(frontier *open, move from, uint64_t distance, const compass *way) {
    search *run = open->run;
    const tw_graph *graph = run->map.graph;
    const region *own = region_of(run, from.at, from.part);
    const link *by;
    const all_links links = links_from(&run->map, from.at, from.part);
    for (int centred = 0; centred < 2; centred++)
        for (uint32_t i = 0; (by = link_at(links, i)); i++) {
            const spot to = cell_beyond(graph, from.at, by->direction);
            const cell_regions *cell = regions_at(&run->map, to);
            if (by->region >= cell->count || cell->regions[by->region].visit == graph->visit)
                continue;
            if ((squared(cell->regions[by->region].anchor) == 0) != centred) continue;
            if (run->query->avoided_box_count && meets_avoided(run, from.at, own, by)) continue;
            uint64_t key = distance + length_of_link(run, from.at, by);
            if (way)
                key += least_estimate(graph, *way, to, false, graph->wraps_x | graph->wraps_y);
            else if ((double)key > run->query->limit * TW_STEP)
                continue;
            offer(open, (move){to, by->region, from.part, i, reverse_of(graph, by->direction)},
                  key);
        }
}

static void add_corners(search *run, tw_query *query, stances *way) {
    for (size_t at = 0; at + 1 < way->count; query->corner_count++) {
        const tw_point next = top_left(way->items[at = last_in_line(&run->map, way, at)]);
        add_waypoint(run, (tw_waypoint){.x = next.x, .y = next.y});
    }
    if (way->count) way->items[0] = way->items[way->count - 1], way->count = 1;
}

/* The positions to walk through: an anchor in each cell, and what else it takes to get there.
 * `moves` run from the goal back. */
static void report_corners(search *run, tw_query *query, const move *moves, size_t count) {
    survey *map = &run->map;
    const tw_graph *graph = map->graph;
    spot at = moves[count - 1].at; /* This one goes on over seams. */
    stances way = {0};
    add_stance(map, &way,
               stance_at(graph, plus(corner_of(graph, at), query->start_offset), query->upper));
    bool is_visited = true;
    for (size_t i = count - 1; i; i--) {
        const region *own = region_of(run, at, moves[i].part);
        const link *by = link_at(links_from(map, at, moves[i].part), moves[i - 1].from_link);
        if (!by) break;
        const bool is_last_in_cell = by->direction != SAME_CELL;
        if (!is_visited && !query->is_detour && (is_last_in_cell || !squared(own->anchor))) {
            cross_region(map, &way, own, corner_of(graph, at), own->anchor);
            add_corners(run, query, &way), is_visited = true;
        }
        take_link(map, &way, at, own, by);
        at = beyond(graph, at, by->direction), is_visited &= !is_last_in_cell;
    }
    const region *last = region_of(run, moves[0].at, moves[0].part);
    cross_region(map, &way, last, corner_of(graph, at),
                 query->is_detour ? query->goal_offset : last->anchor);
    add_corners(run, query, &way);
    free(way.items);
}

/* The moves that are waiting are no longer needed, so the path takes their place. */
static void report_path(frontier *open, tw_query *query, spot at, uint32_t part) {
    search *run = open->run;
    size_t count = 0;
    for (bool is_new_cell = true; count < open->count;) {
        const region *own = region_of(run, at, part);
        open->moves[count++] =
            (move){at, part, own->from_part, own->from_link, own->from_direction};
        if (is_new_cell)
            add_waypoint(run, (tw_waypoint){.x = at.x, .y = at.y, .part = (int32_t)part});
        if (own->from_direction == AT_START) break;
        is_new_cell = own->from_direction != SAME_CELL;
        at = cell_beyond(run->map.graph, at, own->from_direction), part = own->from_part;
    }
    if (query->wants_corners) report_corners(run, query, open->moves, count);
}

static bool is_goal(const tw_query *query, const region *own) {
    return query->goal_planes >> own->upper & 1 &&
           (!query->is_detour || runs_hold(own->runs, own->top, own->rows, query->goal_offset));
}

/* Links may be one-way, so each region nearby is asked whether it leads here. */
static void offer_sources(frontier *open, move to, uint64_t distance) {
    search *run = open->run;
    const tw_graph *graph = run->map.graph;
    for (int direction = 0; direction <= SAME_CELL; direction++) {
        if (direction != SAME_CELL && direction >= most_directions(graph)) continue;
        const spot at = cell_beyond(graph, to.at, direction);
        const cell_regions *cell = regions_at(&run->map, at);
        const int back = reverse_of(graph, direction);
        const link *by;
        for (uint32_t part = 0; part < cell->count; part++) {
            if (cell->regions[part].visit == graph->visit) continue;
            const all_links links = links_from(&run->map, at, part);
            for (uint32_t i = 0; (by = link_at(links, i)); i++) {
                if (by->direction != back || by->region != to.part) continue;
                const uint64_t key = distance + length_of_link(run, at, by);
                if ((double)key <= run->query->limit * TW_STEP)
                    offer(open, (move){at, part, to.part, i, back}, key);
            }
        }
    }
}

static void offer_goal(frontier *open) {
    const tw_query *query = open->run->query;
    const spot goal = {query->goal.x, query->goal.y, false};
    const cell_regions *cell = regions_at(&open->run->map, goal);
    for (uint32_t part = 0; part < cell->count; part++)
        if (is_goal(query, &cell->regions[part]))
            offer(open, (move){goal, part, part, NO_LINK, AT_START}, 0);
}

/* Whether few regions lead to the goal, and the search has come to none of them. */
static bool is_shut_in(search *run) {
    const uint16_t onward = run->map.graph->visit;
    const queue kept = suspend(run);
    frontier back = {.run = run};
    int left = MOST_SHUT_IN;
    offer_goal(&back);
    for (entry item; left && pop(&run->waiting, &item);) {
        const move next = back.moves[item.value];
        region *own = region_of(run, next.at, next.part);
        if (own->visit == onward) left = 0;
        if (own->visit == onward || own->visit == run->map.graph->visit) continue;
        own->visit = run->map.graph->visit, left--;
        offer_sources(&back, next, item.key);
    }
    free(back.moves);
    resume(run, kept);
    return left;
}

void find_path_in_regions(search *run, tw_query *query) {
    const tw_graph *graph = run->map.graph;
    const compass way = compass_for(graph, query->goal, false);
    const bool round = graph->wraps_x | graph->wraps_y;
    avoid_cells(run);
    const cell_regions *goal = regions_at(&run->map, (spot){query->goal.x, query->goal.y, false});
    bool can_end = false;
    for (const region *each = goal->regions; each < goal->regions + goal->count; each++)
        can_end |= is_goal(query, each) && each->visit != graph->visit;
    frontier open = {.run = run};
    const spot start = {query->start.x, query->start.y, false};
    if (can_end) offer_start(&open, least_estimate(graph, way, start, false, round));
    uint64_t key;
    size_t settled = 0;
    for (move next; settle(&open, &next, &key);) {
        if (next.from_direction == AT_END) {
            const region *end = region_of(run, next.at, next.part);
            query->cost = (double)(key - squared(end->anchor)) / TW_STEP;
            query->end_plane = end->upper, query->end_part = (int32_t)next.part;
            report_path(&open, query, next.at, next.part);
            break;
        }
        if (++settled == LONG_SEARCH && is_shut_in(run)) break;
        /* Of the goal's regions that are as near, it ends in the one nearest to the middle. */
        const region *own = region_of(run, next.at, next.part);
        if (next.at.x == query->goal.x && next.at.y == query->goal.y && is_goal(query, own))
            offer(&open, (move){next.at, next.part, 0, 0, AT_END}, key + squared(own->anchor));
        offer_links(&open, next, key - least_estimate(graph, way, next.at, false, round), &way);
    }
    free(open.moves);
}

void reach_in_regions(search *run) {
    frontier open = {.run = run};
    avoid_cells(run);
    offer_start(&open, 0);
    uint64_t key;
    for (move next; settle(&open, &next, &key);) {
        const spot from = cell_beyond(run->map.graph, next.at, next.from_direction);
        add_waypoint(run, (tw_waypoint){next.at.x, next.at.y, (int32_t)next.part, from.x, from.y,
                                        (int32_t)next.from_part, 0, in_steps(key)});
        offer_links(&open, next, key, NULL);
    }
    free(open.moves);
}

static void fill_in(search *run, const tw_field *field, move done, float distance) {
    const tw_graph *graph = run->map.graph;
    const tw_space *space = run->map.near.space;
    const cell_regions *cell = regions_at(&run->map, done.at);
    const size_t index = (size_t)done.at.y * graph->width + done.at.x;
    if (!field->firsts[index]) {
        field->firsts[index] = (int32_t)space->report_count + 1;
        for (uint32_t i = 0; i < cell->count; i++)
            add_waypoint(run, (tw_waypoint){.link = NO_LINK, .distance = __builtin_inff()});
    }
    if (run->map.near.failed) return;
    tw_waypoint *own = (tw_waypoint *)space->reports + field->firsts[index] - 1;
    const spot to = cell_beyond(graph, done.at, done.from_direction);
    own[done.part] = done.from_direction == SAME_CELL
                         ? own[done.from_part]
                         : (tw_waypoint){.from_x = to.x, .from_y = to.y};
    own += done.part, own->link = (int32_t)done.from_link, own->distance = distance;
    const size_t node = cell->regions[done.part].upper * run->map.plane_size + index;
    if (distance >= field->distances[node]) return;
    field->distances[node] = distance;
    field->onward[node] = (int32_t)((size_t)own->from_y * graph->width + own->from_x);
}

void flood_regions(search *run, const tw_field *field) {
    frontier open = {.run = run};
    offer_goal(&open);
    uint64_t key;
    for (move next; settle(&open, &next, &key);) {
        fill_in(run, field, next, in_steps(key));
        offer_sources(&open, next, key);
    }
    free(open.moves);
}
