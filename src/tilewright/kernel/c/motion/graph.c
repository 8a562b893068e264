#include "graph.h"

static rect box_at(const tw_graph *graph, spot at) {
    const far_point corner = place_of(&graph->corners, at.x, at.y);
    return rect_at(corner.x, corner.y, graph->body.width, graph->body.height);
}

static __attribute__((noinline)) void look_at_cell(survey *map, spot at, tw_node *node) {
    const tw_graph *graph = map->graph;
    nearby *near = &map->near;
    const rect box = box_at(graph, at);
    const tw_span cell = graph->cell;
    gather(near,
           around(box, rect_at((int64_t)box.left + cell.left, (int64_t)box.top + cell.top,
                               (int64_t)cell.right - cell.left, (int64_t)cell.bottom - cell.top)));
    const rect middle =
        rect_at(box.left + (box.right - box.left) / 2, box.top + (box.bottom - box.top) / 2, 1, 1);
    node->weight = 1;
    for (uint32_t i = 0; i < near->count; i++) /* The topmost layer has the last word. */
        if (near->pieces[i].cost > 0 && meets(near->pieces[i].area, middle))
            node->weight = near->pieces[i].cost;
    const uint32_t stops = graph->body.stops, has_upper = TW_UPPER_GROUND | TW_STAIRS | DECK;
    node->ground = LOOKED_AT | STANDS_LOWER | BARE;
    if (!(near->flags & (stops | has_upper))) return;
    node->ground = LOOKED_AT | (blocks(near, box, stops, false) ? 0 : STANDS_LOWER) |
                   (near->flags & has_upper && !blocks(near, box, stops, true) ? STANDS_UPPER : 0);
}

INLINE uint8_t ground_at(survey *map, spot at) {
    tw_node *node = node_at(map, (spot){at.x, at.y, false});
    if (!node->ground) look_at_cell(map, at, node);
    return node->ground;
}

bool can_stand(survey *map, spot at) {
    return ground_at(map, at) & (at.upper ? STANDS_UPPER : STANDS_LOWER);
}

/* Whether the body gets from a spot to the next cell, and on which plane it arrives. */
static bool sweep_to(survey *map, spot from, spot *to) {
    stance at = {box_at(map->graph, from), from.upper};
    const rect end = box_at(map->graph, *to);
    gather(&map->near, around(at.box, end));
    const bool arrives =
        try_line(&map->near, &map->graph->body, &at, end.left - at.box.left, end.top - at.box.top);
    to->upper = at.upper;
    return arrives && can_stand(map, *to);
}

static void find_straights(survey *map, spot at, tw_node *node) {
    const tw_graph *graph = map->graph;
    const bool simple = graph->snug && !at.upper && ground_at(map, at) & BARE;
    node->open = node->flips = 0;
    for (int direction = 0; direction < graph->straights; direction++) {
        spot to = neighbour(graph, at, direction, false);
        const uint8_t ground = in_graph(graph, to) ? ground_at(map, to) : 0;
        if (!(ground & (STANDS_LOWER | STANDS_UPPER))) continue;
        if (!(simple && ground & BARE) && !sweep_to(map, at, &to)) continue;
        node->open |= 1 << direction, node->flips |= (to.upper != at.upper) << direction;
    }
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
        if (!(graph->snug && !at.upper && ground & BARE) && !sweep_to(map, at, &to)) continue;
        node->open |= 1 << direction, node->flips |= (to.upper != at.upper) << direction;
    }
}

void find_steps(survey *map, spot at, int level) {
    tw_node *node = node_at(map, at);
    if (!node->known) find_straights(map, at, node), node->known = KNOWS_STRAIGHTS;
    if (level == KNOWS_ALL) find_diagonals(map, at, node), node->known = KNOWS_ALL;
}
