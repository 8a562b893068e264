/* The links between regions, and the ways through them in pixels. */
#include "regions.h"

static link_list no_links = {.is_shared = true};

/* Of the steps that lead to one region, keep the one that is most on the way between anchors. */
static void add_link(survey *map, link_list **list, link new, tw_point from, tw_point to) {
    for (link *old = (*list)->links; old < (*list)->links + (*list)->count; old++) {
        if (old->direction != new.direction || old->region != new.region) continue;
        if (squared(minus(new.door, from)) + squared(minus(new.entry, to)) <
            squared(minus(old->door, from)) + squared(minus(old->entry, to)))
            *old = new;
        return;
    }
    if ((*list)->count == (*list)->room) {
        const uint32_t count = (*list)->count, room = 2 * count + 4;
        link_list *moved = realloc(count ? *list : NULL, sizeof *moved + room * sizeof(link));
        if (!moved) return (void)(map->near.failed = true);
        moved->count = count, moved->room = room, moved->is_shared = false;
        *list = moved;
    }
    (*list)->links[(*list)->count++] = new;
}

/* A cell and its neighbours, by direction. */
typedef struct {
    const cell_regions *cells[SAME_CELL + 1];
    const tw_interval *shapes[SAME_CELL + 1];
    tw_point corner, shifts[SAME_CELL + 1];
} block;

static void link_step(survey *map, const block *round, const region *own, link_list **list,
                      tw_point door, int dx, int dy) {
    const tw_graph *graph = map->graph;
    const tw_point next = {door.x + dx, door.y + dy};
    if (runs_hold(own->runs, own->top, own->rows, next)) return;
    for (int direction = 0; direction <= SAME_CELL; direction++) {
        const cell_regions *cell = round->cells[direction];
        const tw_point entry = minus(next, round->shifts[direction]);
        if (!cell ||
            !runs_hold(round->shapes[direction], graph->shape_top, graph->shape_rows, entry))
            continue;
        stance at = stance_at(graph, plus(round->corner, door), own->upper);
        if (round->cells[SAME_CELL]->is_directed &&
            !try_step(&map->near, &graph->body, &at, dx, dy))
            return;
        const int32_t part = region_holding(cell, entry, at.upper);
        if (part >= 0)
            add_link(map, list, (link){door, entry, part, direction, false}, own->anchor,
                     cell->regions[part].anchor);
        return;
    }
}

static link_list *find_region_steps(survey *map, const block *round, const region *own) {
    link_list *list = &no_links;
    for (int32_t row = 0; row < own->rows; row++) {
        const tw_interval run = own->runs[row];
        const int32_t y = own->top + row;
        if (run.left >= run.right) continue;
        link_step(map, round, own, &list, (tw_point){run.right - 1, y}, 1, 0);
        link_step(map, round, own, &list, (tw_point){run.left, y}, -1, 0);
        for (int dy = -1; dy <= 1; dy += 2) {
            const bool has_next = (uint32_t)(row + dy) < (uint32_t)own->rows;
            const tw_interval next = has_next ? own->runs[row + dy] : (tw_interval){0, 0};
            for (int32_t x = run.left; x < run.right; x++)
                if (next.left <= x && x < next.right)
                    x = next.right - 1;
                else
                    link_step(map, round, own, &list, (tw_point){x, y}, 0, dy);
        }
    }
    return list;
}

/* Whether two steps in given directions lead from one region to another. */
static bool goes_by(survey *map, spot at, uint32_t part, int first, int second, uint32_t end) {
    const link_list *out = links_of(map, at, part, false);
    for (const link *one = out->links; one < out->links + out->count; one++) {
        if (one->direction != first) continue;
        const link_list *on = links_of(map, beyond(map->graph, at, first), one->region, false);
        for (const link *two = on->links; two < on->links + on->count; two++)
            if (two->direction == second && two->region == end) return true;
    }
    return false;
}

/* A diagonal cuts no corner: both ways round it must be open too. */
static link_list *find_diagonals(survey *map, const block *round, spot at, uint32_t part) {
    const tw_graph *graph = map->graph;
    const region *own = &round->cells[SAME_CELL]->regions[part];
    link_list *list = &no_links;
    for (int first = 0; first < 4 && graph->straights == 4; first++) {
        const int second = (first + 1) % 4, direction = 4 + first;
        for (uint32_t end = 0; end < round->cells[direction]->count; end++) {
            const region *to = &round->cells[direction]->regions[end];
            const tw_point there = plus(round->corner, plus(round->shifts[direction], to->anchor));
            if (goes_by(map, at, part, first, second, end) &&
                goes_by(map, at, part, second, first, end) &&
                joins(map, stance_at(graph, plus(round->corner, own->anchor), own->upper),
                      stance_at(graph, there, to->upper)))
                add_link(map, &list, (link){own->anchor, to->anchor, end, direction, true},
                         own->anchor, to->anchor);
        }
    }
    return list;
}

const link_list *link_region(survey *map, spot at, uint32_t part, bool diagonal) {
    const tw_graph *graph = map->graph;
    cell_regions *cell = regions_at(map, at);
    if (part >= cell->count) return &no_links;
    link_list **list = &cell->regions[part].lists[diagonal];
    if (*list) return *list;

    block round = {.corner = corner_of(graph, at)};
    bool all_open = true;
    for (int direction = 0; direction <= SAME_CELL; direction++) {
        if (direction != SAME_CELL && direction >= most_directions(graph)) continue;
        const spot next = beyond(graph, at, direction);
        round.cells[direction] = regions_at(map, next);
        round.shapes[direction] = shape_of(graph, next);
        round.shifts[direction] = minus(corner_of(graph, next), round.corner);
        all_open &= round.cells[direction]->is_open;
    }
    link_list **shared =
        &((region_store *)graph->regions)->open_lists[(at.x & 1) + 2 * (at.y & 1)][diagonal];
    if (all_open && *shared) return *list = *shared;
    *list = diagonal ? find_diagonals(map, &round, at, part)
                     : find_region_steps(map, &round, &cell->regions[part]);
    if (all_open && (*list)->count) (*shared = *list)->is_shared = true;
    return *list;
}

void add_stance(survey *map, stances *way, stance at) {
    const stance *last = way->count ? &way->items[way->count - 1] : NULL;
    if (last && last->box.left == at.box.left && last->box.top == at.box.top) return;
    if (way->count == way->room) {
        stance *moved = realloc(way->items, (2 * way->room + 32) * sizeof *moved);
        if (!moved) return (void)(map->near.failed = true);
        way->items = moved, way->room = 2 * way->room + 32;
    }
    way->items[way->count++] = at;
}

void cross_region(survey *map, stances *way, const region *through, tw_point corner, tw_point to) {
    if (!way->count) return;
    const tw_graph *graph = map->graph;
    tw_point at = minus(top_left(way->items[way->count - 1]), corner);
    const bool is_inside = runs_hold(through->runs, through->top, through->rows, at) &&
                           runs_hold(through->runs, through->top, through->rows, to);
    for (const int dy = sign_of(to.y - at.y); is_inside && at.y != to.y; at.y += dy) {
        const tw_interval next = through->runs[at.y + dy - through->top];
        if (next.left <= at.x && at.x < next.right) continue;
        add_stance(map, way, stance_at(graph, plus(corner, at), through->upper));
        at.x = at.x < next.left ? next.left : next.right - 1;
        add_stance(map, way, stance_at(graph, plus(corner, at), through->upper));
    }
    add_stance(map, way, stance_at(graph, plus(corner, at), through->upper));
    add_stance(map, way, stance_at(graph, plus(corner, to), through->upper));
}

void take_link(survey *map, stances *way, spot at, const region *through, const link *by) {
    const tw_graph *graph = map->graph;
    const spot next = beyond(graph, at, by->direction);
    const cell_regions *cell = regions_at(map, next);
    if (by->region >= cell->count) return;
    cross_region(map, way, through, corner_of(graph, at), by->door);
    add_stance(
        map, way,
        stance_at(graph, plus(corner_of(graph, next), by->entry), cell->regions[by->region].upper));
}

bool joins(survey *map, stance from, stance to) {
    return gets_to(&map->near, &map->graph->body, &from, top_left(to)) && from.upper == to.upper;
}

size_t last_in_line(survey *map, const stances *way, size_t first) {
    if (joins(map, way->items[first], way->items[way->count - 1])) return way->count - 1;
    size_t last = first + 1;
    while (last + 2 < way->count && joins(map, way->items[first], way->items[last + 1])) last++;
    return last;
}
