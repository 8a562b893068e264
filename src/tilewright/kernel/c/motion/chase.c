/* Steering many bodies along a distance field. */
#include "regions.h"

typedef struct {
    survey map;
    const tw_field *field;
    stances way;
    const tw_body *body;
    tw_point inset; /* From its top left to that of the graph's body, with the same centre. */
} chaser;

/* The cell that holds the graph's body's centre, which may be beyond a seam. */
static spot cell_holding(const tw_graph *graph, tw_point at) {
    const tw_point across = graph->corners.across, down = graph->corners.down;
    const double area = ((double)across.x * down.y - (double)across.y * down.x) / 2;
    const double x = (double)at.x - graph->corners.start[0].x,
                 y = (double)at.y - graph->corners.start[0].y;
    const spot guess = {floor_of((x * down.y - y * down.x) / area + 0.5),
                        floor_of((y * across.x - x * across.y) / area + 0.5), false};
    for (int i = 0; i < 9; i++) { /* The guess comes first. */
        const spot cell = {guess.x + (i + 1) % 3 - 1, guess.y + (i / 3 + 1) % 3 - 1, false};
        if (runs_hold(shape_of(graph, cell), graph->shape_top, graph->shape_rows,
                      minus(at, corner_of(graph, cell))))
            return cell;
    }
    return guess;
}

/* A cell's place in one plane of the field, or -1. */
static ptrdiff_t index_of(const tw_graph *graph, spot at) {
    at = brought_in(graph, at);
    return in_graph(graph, at) ? (ptrdiff_t)at.y * graph->width + at.x : -1;
}

/* A chaser strays a pixel from a slanting line, and slides along what it then grazes. So between
 * slanted cells it is tried a pixel smaller, or it would turn back again and again. */
static bool is_clear_to(chaser *run, tw_point to) {
    const tw_graph *graph = run->map.graph;
    const rect box = box_of(run->body);
    const int32_t slack =
        !graph->snug && !graph->by_regions && lesser(run->body->width, run->body->height) > 2;
    stance at = {{box.left + slack, box.top + slack, box.right - slack, box.bottom - slack},
                 run->body->upper};
    return gets_to(&run->map.near, run->body, &at,
                   plus(minus(to, run->inset), (tw_point){slack, slack}));
}

static const tw_waypoint *waypoint_of(const chaser *run, spot at, int32_t part) {
    const ptrdiff_t index = index_of(run->map.graph, at);
    if (index < 0 || part < 0 || !run->field->firsts[index]) return NULL;
    const uint32_t place = (uint32_t)run->field->firsts[index] - 1 + part;
    if (place >= run->field->waypoint_count) return NULL;
    return run->field->waypoints[place].distance < __builtin_inff() ? &run->field->waypoints[place]
                                                                    : NULL;
}

/* These set where a body should head, and return its distance from the goal. */

/* For one in a cell that is partly wall: the best place nearby that it can go to straight. */
static float aim_off_the_field(chaser *run, spot at, tw_point *aim) {
    const tw_graph *graph = run->map.graph;
    float least = __builtin_inff();
    for (int direction = 0; direction <= SAME_CELL; direction++) {
        if (direction != SAME_CELL && direction >= most_directions(graph)) continue;
        const spot next = beyond(graph, at, direction);
        const ptrdiff_t index = index_of(graph, next);
        if (index < 0) continue;
        const tw_point corner = corner_of(graph, next);
        const float distance =
            run->field->distances[run->body->upper * run->map.plane_size + index];
        if (!(distance < least)) continue;
        if (!graph->by_regions && is_clear_to(run, corner)) least = distance, *aim = corner;
        const cell_regions *cell = graph->by_regions ? regions_at(&run->map, next) : NULL;
        for (uint32_t i = 0; cell && i < cell->count; i++) {
            const tw_waypoint *on = waypoint_of(run, next, (int32_t)i);
            const tw_point anchor = plus(corner, cell->regions[i].anchor);
            if (on && on->distance < least && is_clear_to(run, anchor))
                least = on->distance, *aim = anchor;
        }
    }
    return least + 1;
}

static float aim_by_cells(chaser *run, tw_point from, tw_point *aim) {
    const tw_graph *graph = run->map.graph;
    const spot at = cell_holding(graph, from);
    const ptrdiff_t index = index_of(graph, at);
    const size_t node = run->body->upper * run->map.plane_size + index;
    const float distance = index < 0 ? __builtin_inff() : run->field->distances[node];
    for (int direction = 0;
         distance > 0 && distance < __builtin_inff() && direction < most_directions(graph);
         direction++) {
        const spot next = beyond(graph, at, direction);
        if (index_of(graph, next) != run->field->onward[node]) continue;
        if (is_clear_to(run, corner_of(graph, next)))
            return *aim = corner_of(graph, next), distance;
    }
    if (distance < __builtin_inff() && is_clear_to(run, corner_of(graph, at)))
        return *aim = corner_of(graph, at), distance;
    return aim_off_the_field(run, at, aim);
}

/* The step that leaves least to go. Beside a diagonal, that is always nearer than its start. */
static const link *best_step(chaser *run, spot at, uint32_t part) {
    const link_list *steps = links_of(&run->map, at, part, false);
    const link *best = NULL;
    float least = __builtin_inff();
    for (const link *each = steps->links; each < steps->links + steps->count; each++) {
        const tw_waypoint *on =
            waypoint_of(run, beyond(run->map.graph, at, each->direction), (int32_t)each->region);
        if (on && on->distance < least && each->direction != SAME_CELL)
            least = on->distance, best = each;
    }
    return best;
}

INLINE bool is_simple(const cell_regions *cell) { return cell->count == 1 && !cell->is_directed; }

/* Aim for the next anchor, if no way towards it meets a wall or a region that is off the way. */
static bool aim_straight(survey *map, spot at, stance here, const link *by, tw_point *aim) {
    const tw_graph *graph = map->graph;
    const spot next = beyond(graph, at, by->direction);
    const cell_regions *end = regions_at(map, next);
    if (!is_simple(regions_at(map, at)) || !is_simple(end)) return false;
    for (int side = 0; side < 2 && by->direction >= graph->straights; side++)
        if (!is_simple(regions_at(map, beyond(graph, at, (by->direction + side) % 4))))
            return false;
    const tw_point anchor = plus(corner_of(graph, next), end->regions[0].anchor);
    const rect area = around(here.box, stance_at(graph, anchor, here.upper).box);
    if (!holds(map->near.area, area)) gather(&map->near, area);
    if (blocks(&map->near, area, graph->body.collision_mask, here.upper)) return false;
    return *aim = anchor, true;
}

/* Whether a region holds every position in the box round two. */
static bool holds_between(const region *own, tw_point a, tw_point b) {
    for (int32_t y = (int32_t)lesser(a.y, b.y); y <= greater(a.y, b.y); y++)
        if (!runs_hold(own->runs, own->top, own->rows, (tw_point){a.x, y}) ||
            !runs_hold(own->runs, own->top, own->rows, (tw_point){b.x, y}))
            return false;
    return true;
}

/* A chaser has no memory, and strays from a slanting line. So that it never turns back, it is
 * aimed only where any way that heads there leaves its region for a better one. */
static float aim_by_regions(chaser *run, tw_point from, tw_point *aim) {
    survey *map = &run->map;
    const tw_graph *graph = map->graph;
    const spot at = cell_holding(graph, from);
    const tw_point corner = corner_of(graph, at), offset = minus(from, corner);
    const cell_regions *cell = regions_at(map, at);
    const int32_t part = region_holding(cell, offset, run->body->upper);
    const tw_waypoint *on = waypoint_of(run, at, part);
    if (!on) return aim_off_the_field(run, at, aim);

    const region *own = &cell->regions[part];
    const stance here = stance_at(graph, from, own->upper);
    const link *by = on->link < 0 ? NULL : link_at(links_from(map, at, part), on->link);
    if (by && aim_straight(map, at, here, by, aim)) return on->distance;
    if (by && by->is_diagonal && (by = best_step(run, at, part)) &&
        aim_straight(map, at, here, by, aim))
        return on->distance;
    run->way.count = 0;
    add_stance(map, &run->way, here);
    if (by)
        take_link(map, &run->way, at, own, by);
    else
        cross_region(map, &run->way, own, corner, own->anchor);
    for (size_t i = 1; i < run->way.count; i++) {
        const tw_point next = top_left(run->way.items[i]);
        const bool goes_on =
            (next.x == from.x && aim->x == from.x) || (next.y == from.y && aim->y == from.y);
        if (i > 1 && !goes_on && !holds_between(own, offset, minus(next, corner))) break;
        *aim = next;
    }
    return on->distance;
}

static tw_point aim_of(chaser *run, const tw_body *prey, uint8_t *is_lost) {
    const tw_body *body = run->body;
    const tw_graph *graph = run->map.graph;
    const tw_point here = {body->x, body->y};
    tw_point at_prey = here;
    if (prey) {
        /* From its centre to that of the nearest copy, in half pixels. */
        int64_t dx = 2 * ((int64_t)prey->x - body->x) + prey->width - body->width;
        int64_t dy = 2 * ((int64_t)prey->y - body->y) + prey->height - body->height;
        const tw_point laps = laps_in(run->map.near.space, (double)dx / 2, (double)dy / 2);
        dx -= 2ll * laps.x, dy -= 2ll * laps.y;
        at_prey = (tw_point){bounded(here.x + dx / 2), bounded(here.y + dy / 2)};
        if (llabs(dx) <= body->width + prey->width && llabs(dy) <= body->height + prey->height &&
            body->upper == prey->upper)
            return at_prey;
    }
    run->inset =
        (tw_point){(body->width - graph->body.width) / 2, (body->height - graph->body.height) / 2};
    const tw_point from = plus(here, run->inset);
    tw_point aim = from;
    const float distance =
        graph->by_regions ? aim_by_regions(run, from, &aim) : aim_by_cells(run, from, &aim);
    *is_lost = !(distance < __builtin_inff());
    return prey && distance == 0 ? at_prey : minus(aim, run->inset);
}

int32_t tw_chase(tw_space *space, tw_graph *graph, const tw_field *field, uint32_t prey,
                 const uint32_t *indices, const double *lengths, double *moves, uint8_t *lost,
                 uint32_t count) {
    chaser run = {.map = survey_of(space, graph), .field = field};
    if (!graph->shapes) return 0;
    for (size_t i = 0; i < count && !run.map.near.failed; i++) {
        if (indices[i] >= space->body_count) continue;
        const tw_body *body = run.body = &space->bodies[indices[i]];
        const tw_point aim =
            aim_of(&run, prey < space->body_count ? &space->bodies[prey] : NULL, &lost[i]);
        if (aim.x == body->x && aim.y == body->y) continue;
        const double dx = (double)aim.x - body->x - body->rest_x,
                     dy = (double)aim.y - body->y - body->rest_y;
        const double far = __builtin_sqrt(dx * dx + dy * dy),
                     share = lengths[i] < far ? lengths[i] / far : 1;
        moves[2 * i] = dx * share, moves[2 * i + 1] = dy * share;
    }
    free(run.way.items);
    return run.map.near.failed ? TW_AGAIN : 0;
}
