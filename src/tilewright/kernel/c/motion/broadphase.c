#include "broadphase.h"

#include <stdlib.h>

#include "chunks.h"

typedef struct {
    size_t room;
    piece pieces[];
} scratch;

void tw_release(tw_space *space) {
    free(space->scratch), free(space->reports);
    space->scratch = space->reports = NULL;
    space->report_count = space->report_room = 0;
}

tw_report *add_report(broadphase *near, tw_report report) {
    tw_space *space = near->space;
    if (space->report_count >= space->report_room) {
        const uint32_t room = 2 * space->report_room + 64;
        tw_report *moved = room < INT32_MAX ? realloc(space->reports, room * sizeof *moved) : NULL;
        if (!moved) return near->failed = true, NULL;
        space->reports = moved, space->report_room = room;
    }
    space->reports[space->report_count] = report;
    return &space->reports[space->report_count++];
}

static __attribute__((noinline)) bool make_room(broadphase *near) {
    const size_t room = 2 * (size_t)near->count + 64;
    scratch *moved = realloc(near->space->scratch, sizeof *moved + room * sizeof(piece));
    if (!moved) return !(near->failed = true);
    moved->room = room;
    near->space->scratch = moved, near->pieces = moved->pieces;
    return true;
}

INLINE void add_piece(broadphase *near, piece found) {
    const scratch *kept = near->space->scratch;
    if ((!kept || near->count == kept->room) && !make_room(near)) return;
    near->pieces[near->count++] = found;
    near->flags |= found.flags;
}

INLINE void add_mask(broadphase *near, tw_mask mask, far_point at, int32_t source, int32_t x,
                     int32_t y) {
    if ((uint64_t)mask.first + mask.count > near->space->span_count) return;
    const tw_span *span = near->space->spans + mask.first;
    for (const tw_span *end = span + mask.count; span < end; span++) {
        rect area = {bounded(at.x + span->left), bounded(at.y + span->top),
                     bounded(at.x + span->right), bounded(at.y + span->bottom)};
        if (meets(area, near->area))
            add_piece(near, (piece){area, span->flags, span->cost, source, x, y});
    }
}

INLINE tw_mask mask_of(const tw_layer *layer, uint32_t value) {
    uint32_t slot = value * 0x9E3779B1u >> 12;
    for (uint32_t tries = layer->mask_slots; tries; tries--, slot++) {
        const tw_mask *mask = &layer->masks[slot & (layer->mask_slots - 1)];
        if (mask->value == value) return *mask;
        if (!mask->value) break;
    }
    return (tw_mask){0};
}

/* The cells whose masks may meet the gathered area. */
INLINE rect cells_near(const broadphase *near, const tw_layer *layer) {
    const tw_lattice *lattice = &layer->anchors;
    const tw_point across = lattice->across, down = lattice->down, *start = lattice->start;
    /* The first and last anchors in reach, from cell (0, 0). */
    const int64_t xs[] = {near->area.left + 1ll - layer->reach.right - start[0].x,
                          near->area.right - 1ll - layer->reach.left - start[0].x};
    const int64_t ys[] = {near->area.top + 1ll - layer->reach.bottom - start[0].y,
                          near->area.bottom - 1ll - layer->reach.top - start[0].y};
    const bool staggered = start[1].y != start[0].y || start[2].x != start[0].x;
    if (!staggered && !across.y && !down.x && across.x > 1 && down.y > 1) {
        const int32_t width = across.x / 2, height = down.y / 2;
        return (rect){bounded(divided(xs[0] - 1, width) + 1),
                      bounded(divided(ys[0] - 1, height) + 1), bounded(divided(xs[1], width) + 1),
                      bounded(divided(ys[1], height) + 1)};
    }
    const double area = ((double)across.x * down.y - (double)across.y * down.x) / 2;
    if (area == 0) return (rect){0};
    rect cells = {FARTHEST, FARTHEST, -FARTHEST, -FARTHEST};
    for (int corner = 0; corner < 4; corner++) {
        const double x = (double)xs[corner & 1], y = (double)ys[corner >> 1];
        const double i = (x * down.y - y * down.x) / area, j = (y * across.x - x * across.y) / area;
        /* Staggering puts an anchor up to half a cell from where the lattice's mean would. */
        cells = around(cells, rect_at(floor_of(i), floor_of(j), 2, 2));
    }
    return cells;
}

/* Row by row across the chunks, so that pieces come in the order that one array would give. */
static __attribute__((noinline)) void gather_chunks(broadphase *near, int32_t index, rect cells) {
    const tw_layer *layer = &near->space->layers[index];
    const int32_t side = layer->chunks->side, first = (int32_t)divided(cells.left, side);
    for (int32_t j = cells.top; j < cells.bottom && !near->failed; j++) {
        const int32_t row = (int32_t)divided(j, side);
        for (int32_t column = first, i = cells.left; i < cells.right; i = ++column * side) {
            const uint32_t *chunk = chunk_at(layer->chunks, column, row);
            if (!chunk && layer->chunks->is_endless) {
                near->space->wanted = -1 - index, near->failed = true;
                near->space->wanted_chunk = (tw_point){column, row};
                return;
            }
            const int32_t left = column * side, end = (int32_t)lesser(left + side, cells.right);
            for (; chunk && i < end; i++) {
                const uint32_t value = chunk[(j - row * side) * side + (i - left)];
                if (!value) continue;
                add_mask(near, mask_of(layer, value), place_of(&layer->anchors, i, j), index, i, j);
            }
        }
    }
}

/* Those of some cells that are in a layer's array, or in a ring of so many round it. */
INLINE void gather_cells(broadphase *near, int32_t index, rect cells, int32_t ring_x,
                         int32_t ring_y) {
    const tw_layer *layer = &near->space->layers[index];
    cells = (rect){(int32_t)greater(cells.left, -ring_x), (int32_t)greater(cells.top, -ring_y),
                   (int32_t)lesser(cells.right, (int64_t)layer->width + ring_x),
                   (int32_t)lesser(cells.bottom, (int64_t)layer->height + ring_y)};
    for (int32_t j = cells.top; j < cells.bottom; j++)
        for (int32_t i = cells.left; i < cells.right; i++) {
            if ((uint32_t)i >= (uint32_t)layer->width || (uint32_t)j >= (uint32_t)layer->height) {
                add_mask(near, layer->outside, place_of(&layer->anchors, i, j), TW_FROM_EDGE, 0, 0);
                continue;
            }
            const uint32_t value = layer->cells ? layer->cells[(size_t)j * layer->width + i] : 0;
            if (value)
                add_mask(near, mask_of(layer, value), place_of(&layer->anchors, i, j), index, i, j);
        }
}

INLINE void gather_layer(broadphase *near, int32_t index) {
    const tw_layer *layer = &near->space->layers[index];
    const rect cells = cells_near(near, layer);
    if (layer->chunks) return gather_chunks(near, index, cells);
    const int32_t ring = layer->outside.count ? 2 : 0;
    gather_cells(near, index, cells, ring, ring);
}

/* As `Body.boards_rafts`. Any other body lands on a raft, as on a platform in a side view. */
INLINE bool boards_rafts(const tw_space *space, const tw_body *body) {
    return !body->climb && body->collision_mask & TW_ONE_WAY &&
           (space->is_top_down || body->look.is_steered || body->steering.has_route);
}

static void gather_body(void *context, int32_t index) {
    broadphase *near = context;
    const tw_body *body = &near->space->bodies[index];
    const bool counts = near->with_bodies || (near->with_fixtures && body->steering.is_fixture);
    if (body == near->self || (body->is_body && !counts)) return;
    if (body->flags & TW_UNLOADED) near->space->wanted = index + 1, near->failed = true;
    if (body->mask.count)
        return add_mask(near, body->mask, (far_point){body->x, body->y}, TW_FROM_BODY, index, 0);
    uint32_t flags = body->flags;
    const tw_body *self = near->self;
    if (self && (self->passes & body->groups || body->passes & self->groups))
        flags &= ~(TW_SOLID | TW_ONE_WAY);
    if (flags & TW_ONE_WAY && body->is_raft && self && boards_rafts(near->space, self))
        flags ^= TW_ONE_WAY | (body->upper == self->upper ? TW_PASSABLE : 0);
    if (flags & TW_ONE_WAY) { /* Only its top is a platform. */
        add_piece(near, (piece){rect_at(body->x, body->y, body->width, 1), flags, 0, TW_FROM_BODY,
                                index, 0});
        flags ^= TW_ONE_WAY;
    }
    if (body->is_body && flags & TW_SOLID)
        flags ^= body->upper ? TW_SOLID | TW_SOLID_UPPER | TW_UPPER_BODY : TW_LOWER_BODY;
    add_piece(near, (piece){box_of(body), flags, 0, flags & EDGES ? TW_FROM_EDGE : TW_FROM_BODY,
                            index, 0});
}

static void gather_edges(broadphase *near) {
    const tw_span in = near->space->bounds;
    const int32_t far = 2 * FARTHEST;
    const piece edges[] = {
        {{-far, -far, in.left, far}, TW_EDGE_SIDE, 0, TW_FROM_EDGE, 0, 0},
        {{in.right, -far, far, far}, TW_EDGE_SIDE, 0, TW_FROM_EDGE, 0, 0},
        {{-far, -far, far, in.top}, TW_EDGE_TOP, 0, TW_FROM_EDGE, 0, 0},
        {{-far, in.bottom, far, far}, TW_EDGE_BOTTOM, 0, TW_FROM_EDGE, 0, 0},
    };
    for (int side = 0; side < 4; side++)
        if (meets(edges[side].area, near->area)) add_piece(near, edges[side]);
}

/* Gather from each copy of a layer or a body, which lies within `box`. */
static void gather_copies(broadphase *near, rect box, void (*gather_one)(void *, int32_t),
                          int32_t index) {
    const rect area = near->area, copies = copies_near(near->space, box, area);
    for (int32_t j = copies.top; j < copies.bottom; j++)
        for (int32_t i = copies.left; i < copies.right && !near->failed; i++) {
            if (!copy_meets(near->space, box, i, j, area)) continue;
            const tw_point lap = lap_to(near->space, i, j);
            uint32_t first = near->count;
            near->area = shifted(area, -lap.x, -lap.y);
            gather_one(near, index);
            for (; first < near->count; first++)
                near->pieces[first].area = shifted(near->pieces[first].area, lap.x, lap.y);
        }
    near->area = area;
}

static void gather_layer_copy(void *context, int32_t index) {
    broadphase *near = context;
    const tw_layer *layer = &near->space->layers[index];
    const tw_point period = near->space->period;
    const rect cells = cells_near(near, layer);
    const int32_t ring = layer->outside.count ? 2 : 0; /* There is none along a seam. */
    const int32_t ring_x = period.x ? 0 : ring, ring_y = period.y ? 0 : ring;
    gather_cells(near, index, cells, ring_x, ring_y);
}

static void gather_body_copies(void *context, int32_t index) {
    broadphase *near = context;
    gather_copies(near, box_of(&near->space->bodies[index]), gather_body, index);
}

/* The box round all that a layer's cells, and the ring outside them, can reach. */
static rect extent_of(const tw_layer *layer) {
    rect extent = {FARTHEST, FARTHEST, -FARTHEST, -FARTHEST};
    for (int corner = 0; corner < 4; corner++) {
        const far_point at = place_of(&layer->anchors, corner & 1 ? layer->width + 2ll : -2,
                                      corner & 2 ? layer->height + 2ll : -2);
        extent =
            around(extent,
                   (rect){bounded(at.x + layer->reach.left), bounded(at.y + layer->reach.top),
                          bounded(at.x + layer->reach.right), bounded(at.y + layer->reach.bottom)});
    }
    return extent;
}

static __attribute__((noinline)) void gather_wrapped(broadphase *near) {
    const tw_space *space = near->space;
    for (uint32_t index = 0; index < space->layer_count; index++)
        gather_copies(near, extent_of(&space->layers[index]), gather_layer_copy, (int32_t)index);
    each_body(space, near->area, true, gather_body_copies, near);
    gather_edges(near);
}

void gather(broadphase *near, rect area) {
    const tw_space *space = near->space;
    near->area = area, near->count = near->flags = 0;
    near->pieces = space->scratch ? ((scratch *)space->scratch)->pieces : NULL;
    if (wraps(space)) return gather_wrapped(near);
    for (uint32_t index = 0; index < space->layer_count; index++)
        gather_layer(near, (int32_t)index);
    if (space->sizes[true]) each_body(space, area, true, gather_body, near);
    const tw_span in = space->bounds;
    if (!holds((rect){in.left, in.top, in.right, in.bottom}, area)) gather_edges(near);
}

static bool pixel_blocks(uint32_t flags, uint32_t collision_mask, bool upper) {
    bool wall = flags & collision_mask & WALLS && !(flags & TW_PASSABLE);
    if (!(collision_mask & TW_SOLID)) return wall;
    wall |= (flags & TW_LOWER_BODY) != 0;
    if (flags & DECK) return upper ? flags & TW_SOLID_UPPER : wall;
    /* Stairs are one floor, shared by the bodies of both planes. */
    if (flags & TW_STAIRS) return wall || flags & (upper ? TW_SOLID_UPPER : TW_UPPER_BODY);
    if (upper) return wall || flags & TW_SOLID_UPPER || !(flags & TW_UPPER_GROUND);
    return wall || flags & TW_UPPER_GROUND;
}

bool blocks(broadphase *near, rect area, uint32_t collision_mask, bool upper) {
    const uint32_t all = flags_in(near, area);
    if (all & collision_mask & EDGES) return true;
    if (!upper && !(all & (TW_UPPER_GROUND | TW_PASSABLE | TW_UPPER_BODY)))
        return all & collision_mask & WALLS;
    /* Flags combine pixel by pixel, but change only at the edge of a piece. */
    for (int32_t y = area.top, next_y; y < area.bottom; y = next_y) {
        next_y = area.bottom;
        for (int32_t x = area.left, next_x; x < area.right; x = next_x) {
            uint32_t flags = 0;
            next_x = area.right;
            for (uint32_t i = 0; i < near->count; i++) {
                const rect r = near->pieces[i].area;
                if (r.bottom <= y || r.right <= x) continue;
                next_y = (int32_t)lesser(next_y, r.top > y ? r.top : r.bottom);
                if (r.top > y) continue;
                next_x = (int32_t)lesser(next_x, r.left > x ? r.left : r.right);
                if (r.left <= x) flags |= near->pieces[i].flags;
            }
            if (pixel_blocks(flags, collision_mask, upper)) return true;
        }
    }
    return false;
}

static void report_body(void *context, int32_t index) {
    broadphase *near = context;
    if (near->space->bodies[index].is_body)
        add_report(near, (tw_report){.what = TW_INSIDE, .source = TW_FROM_BODY, .x = index});
}

int32_t tw_find(tw_space *space, int32_t x, int32_t y, int32_t width, int32_t height,
                uint32_t flags) {
    broadphase near = nothing_near(space, NULL, true);
    const rect area = rect_at(x, y, width, height);
    space->report_count = 0;
    if (width <= 0 || height <= 0) return 0;
    if (flags) gather(&near, area);
    for (int with_flags = 0; !flags && with_flags < 2; with_flags++)
        each_body(space, area, with_flags, report_body, &near);
    for (uint32_t i = 0; i < near.count; i++) {
        const piece *found = &near.pieces[i];
        if (found->flags & flags && meets(found->area, area))
            add_report(&near, (tw_report){0, TW_INSIDE, found->source, found->x, found->y, 0, 0,
                                          found->flags});
    }
    return near.failed ? TW_AGAIN : (int32_t)space->report_count;
}

int32_t tw_list_spans(tw_space *space, int32_t x, int32_t y, int32_t width, int32_t height) {
    broadphase near = nothing_near(space, NULL, true);
    space->report_count = 0;
    gather(&near, rect_at(x, y, width, height));
    for (uint32_t i = 0; i < near.count; i++) {
        const rect r = near.pieces[i].area;
        add_report(&near, (tw_report){0, TW_INSIDE, 0, r.left, r.top, r.right, r.bottom,
                                      near.pieces[i].flags});
    }
    return near.failed ? TW_AGAIN : (int32_t)space->report_count;
}
