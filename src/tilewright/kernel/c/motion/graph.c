#include "regions.h"

/* Whether the body gets from a spot to the next cell, and on which plane it arrives. */
static __attribute__((noinline)) bool sweep_to(survey *map, spot from, int direction, spot *to) {
    stance at = {box_at(map->graph, from), from.upper};
    const rect end = box_at(map->graph, beside(map->graph, from, direction, false));
    gather(&map->near, around(at.box, end));
    const line way = line_of(end.left - at.box.left, end.top - at.box.top);
    const bool arrives = try_line(&map->near, &map->graph->body, &at, way);
    to->upper = at.upper;
    return arrives && can_stand(map, *to);
}

static void find_straights(survey *map, spot at, tw_node *node) {
    const tw_graph *graph = map->graph;
    const uint8_t bare = graph->snug && !at.upper ? ground_at(map, at) & BARE : 0;
    uint8_t open = 0, flips = 0;
    for (int direction = 0; direction < graph->straights; direction++) {
        spot to = neighbour(graph, at, direction, false);
        const uint8_t ground = in_graph(graph, to) ? ground_at(map, to) : 0;
        if (ground & bare)
            open |= 1 << direction;
        else if (ground & (STANDS_LOWER | STANDS_UPPER) && sweep_to(map, at, direction, &to))
            open |= 1 << direction, flips |= (to.upper != at.upper) << direction;
    }
    node->open = open, node->flips = flips;
}

static bool goes_by(survey *map, spot at, int first, int second) {
    const tw_node *node = node_at(map, at);
    if (!(node->open >> first & 1)) return false;
    const spot corner = neighbour(map->graph, at, first, node->flips >> first & 1);
    return with_steps(map, corner, KNOWS_STRAIGHTS)->open >> second & 1;
}

/* A diagonal cuts no corner: both ways round it must be open too. */
static void find_diagonals(survey *map, spot at, tw_node *node) {
    const tw_graph *graph = map->graph;
    for (int first = 0; first < graph->diagonals; first++) {
        const int second = (first + 1) % graph->straights, direction = graph->straights + first;
        spot to = neighbour(graph, at, direction, false);
        if (!in_graph(graph, to) || !goes_by(map, at, first, second) ||
            !goes_by(map, at, second, first))
            continue;
        const uint8_t ground = ground_at(map, at) & ground_at(map, to) &
                               ground_at(map, neighbour(graph, at, first, false)) &
                               ground_at(map, neighbour(graph, at, second, false));
        if (!(graph->snug && !at.upper && ground & BARE) && !sweep_to(map, at, direction, &to))
            continue;
        node->open |= 1 << direction, node->flips |= (to.upper != at.upper) << direction;
    }
}

void find_steps(survey *map, spot at, int wanted) {
    tw_node *node = node_at(map, at);
    if (!(node->known & KNOWS_STRAIGHTS)) find_straights(map, at, node);
    node->known |= KNOWS_STRAIGHTS;
    if (wanted == KNOWS_DIAGONALS) find_diagonals(map, at, node);
    node->known |= wanted;
}

void tw_forget_steps(tw_graph *graph, tw_span cells) {
    const survey map = {.graph = graph, .plane_size = (size_t)graph->width * graph->height};
    for (int32_t y = (int32_t)greater(cells.top, 0); y < lesser(cells.bottom, graph->height); y++)
        for (int32_t x = (int32_t)greater(cells.left, 0); x < lesser(cells.right, graph->width);
             x++)
            for (int upper = 0; upper < 2; upper++)
                node_at(&map, (spot){x, y, upper})->known &= ~(KNOWS_STRAIGHTS | KNOWS_DIAGONALS);
}

int32_t tw_stands(tw_space *space, tw_graph *graph, tw_point cell, uint8_t upper) {
    survey map = survey_of(space, graph);
    const spot at = {cell.x, cell.y, upper};
    if (!in_graph(graph, at)) return false;
    bool stands = !graph->by_regions && can_stand(&map, at);
    const cell_regions *own = graph->by_regions ? regions_at(&map, at) : NULL;
    for (uint32_t i = 0; own && i < own->count; i++) stands |= own->regions[i].upper == at.upper;
    return map.near.failed ? TW_AGAIN : stands;
}

int32_t tw_gets_to(tw_space *space, tw_graph *graph, tw_point from, uint8_t upper, tw_point to) {
    survey map = survey_of(space, graph);
    stance at = {rect_at(from.x, from.y, graph->body.width, graph->body.height), upper};
    const bool gets = gets_to(&map.near, &graph->body, &at, to);
    return map.near.failed ? TW_AGAIN : gets;
}
