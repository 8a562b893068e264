/* Cutting a cell into regions. */
#include "regions.h"

#include <string.h>

/* A cell's positions, a byte each. A cut is before its row or column. */
typedef struct {
    rect box;
    int32_t width, height;
    uint8_t *blocked, *row_cuts, *column_cuts;
} canvas;

/* A run, and the region that it is in. */
typedef struct {
    tw_interval run;
    int32_t row;
    uint32_t region;
    bool upper, is_continued;
} strip;

typedef struct {
    strip *items;
    size_t count, room;
    uint32_t regions;
} strips;

static cell_regions no_regions = {.weight = 1};

/* Mark the positions at which the body would meet an area, given from the cell's corner. */
static void block(const canvas *sheet, const tw_body *body, rect area) {
    area.left -= body->width - 1, area.top -= body->height - 1;
    if (!meets(area, sheet->box)) return;
    const rect r = shifted(within(area, sheet->box), -sheet->box.left, -sheet->box.top);
    for (int32_t y = r.top; y < r.bottom; y++)
        memset(sheet->blocked + (size_t)y * sheet->width + r.left, 1, r.right - r.left);
}

static void paint_plane(survey *map, const canvas *sheet, tw_point corner, bool upper) {
    broadphase *near = &map->near;
    const tw_body *body = &map->graph->body;
    const rect area = near->area;
    memset(sheet->blocked, 0, (size_t)sheet->width * sheet->height);
    if (!upper && !(near->flags & (TW_UPPER_GROUND | TW_PASSABLE | TW_UPPER_BODY))) {
        for (const piece *each = near->pieces; each < near->pieces + near->count; each++)
            if (each->flags & body->collision_mask & (WALLS | EDGES) && meets(each->area, area))
                block(sheet, body, shifted(within(each->area, area), -corner.x, -corner.y));
        return;
    }
    /* Flags combine pixel by pixel, but change only at the edge of a piece. */
    for (int32_t y = area.top, next_y; y < area.bottom; y = next_y) {
        next_y = area.bottom;
        for (const piece *each = near->pieces; each < near->pieces + near->count; each++)
            if (each->area.bottom > y)
                next_y = (int32_t)lesser(next_y,
                                         each->area.top > y ? each->area.top : each->area.bottom);
        for (int32_t x = area.left, next_x; x < area.right; x = next_x) {
            next_x = area.right;
            for (const piece *each = near->pieces; each < near->pieces + near->count; each++) {
                const rect r = each->area;
                if (r.top <= y && y < r.bottom && r.right > x)
                    next_x = (int32_t)lesser(next_x, r.left > x ? r.left : r.right);
            }
            if (blocks(near, (rect){x, y, x + 1, y + 1}, body->collision_mask, upper))
                block(sheet, body, shifted((rect){x, y, next_x, next_y}, -corner.x, -corner.y));
        }
    }
}

INLINE void cut(uint8_t *cuts, int32_t count, int64_t at) {
    if (0 <= at && at < count) cuts[at] = true;
}

/* No region lies across a line at which a rail or a one-way platform might stop the body. */
static void cut_at_barriers(const survey *map, const canvas *sheet, tw_point corner) {
    const broadphase *near = &map->near;
    const tw_body *body = &map->graph->body;
    for (const piece *each = near->pieces; each < near->pieces + near->count; each++) {
        if (!(each->flags & (DECK | (body->collision_mask & TW_ONE_WAY)))) continue;
        const rect r = shifted(each->area, -corner.x - sheet->box.left, -corner.y - sheet->box.top);
        for (int32_t y = r.top; each->flags & TW_ONE_WAY && y < r.bottom; y++)
            cut(sheet->row_cuts, sheet->height, y - body->height + 1);
        for (int end = 0; each->flags & DECK && end < 4; end++) {
            cut(sheet->column_cuts, sheet->width,
                (end & 1 ? r.left : r.right) - (end & 2 ? body->width - 1 : 0));
            cut(sheet->row_cuts, sheet->height,
                (end & 1 ? r.top : r.bottom) - (end & 2 ? body->height - 1 : 0));
        }
    }
}

static bool add_strip(strips *found, strip new, size_t above, size_t above_end) {
    new.region = found->regions;
    for (size_t i = above; i < above_end; i++) {
        strip *last = &found->items[i];
        if (!last->is_continued && last->run.left < new.run.right &&
            new.run.left < last->run.right) {
            last->is_continued = true, new.region = last->region;
            break;
        }
    }
    found->regions += new.region == found->regions;
    if (found->count == found->room) {
        strip *moved = realloc(found->items, (2 * found->room + 64) * sizeof *moved);
        if (!moved) return false;
        found->items = moved, found->room = 2 * found->room + 64;
    }
    return found->items[found->count++] = new, true;
}

static bool find_strips(strips *found, const canvas *sheet, const tw_interval *shape, bool upper) {
    const int32_t left = sheet->box.left;
    for (size_t y = 0, above = found->count; y < (size_t)sheet->height; y++) {
        const uint8_t *blocked = sheet->blocked + y * sheet->width;
        const size_t first = found->count;
        for (int32_t x = shape[y].left, end; x < shape[y].right; x = end) {
            end = x + 1;
            if (blocked[x - left]) continue;
            while (end < shape[y].right && !blocked[end - left] && !sheet->column_cuts[end - left])
                end++;
            const strip new = {{x, end}, sheet->box.top + (int32_t)y, 0, upper, false};
            if (!add_strip(found, new, sheet->row_cuts[y] ? first : above, first)) return false;
        }
        above = first;
    }
    return true;
}

/* The regions and their runs, in one allocation. */
static cell_regions *pack(const strips *found) {
    cell_regions *cell = calloc(1, sizeof *cell + found->regions * sizeof(region) +
                                       found->count * sizeof(tw_interval));
    if (!cell) return NULL;
    cell->count = found->regions;
    for (const strip *each = found->items; each < found->items + found->count; each++) {
        region *own = &cell->regions[each->region];
        const tw_point nearest = {(int32_t)lesser(greater(0, each->run.left), each->run.right - 1),
                                  each->row};
        if (!own->rows || squared(nearest) < squared(own->anchor)) own->anchor = nearest;
        if (!own->rows++) own->top = each->row, own->upper = each->upper;
    }
    tw_interval *runs = (tw_interval *)(cell->regions + cell->count);
    for (region *own = cell->regions; own < cell->regions + cell->count; runs += own++->rows)
        own->runs = runs;
    for (const strip *each = found->items; each < found->items + found->count; each++) {
        const region *own = &cell->regions[each->region];
        ((tw_interval *)own->runs)[each->row - own->top] = each->run;
    }
    return cell;
}

static cell_regions *cut_up(survey *map, spot at, rect box) {
    const tw_point corner = corner_of(map->graph, at);
    canvas sheet = {box, box.right - box.left, box.bottom - box.top, NULL, NULL, NULL};
    const size_t size = (size_t)sheet.width * sheet.height;
    if (!(sheet.blocked = calloc(size + sheet.width + sheet.height, 1))) return NULL;
    sheet.row_cuts = sheet.blocked + size, sheet.column_cuts = sheet.row_cuts + sheet.height;
    cut_at_barriers(map, &sheet, corner);
    strips found = {0};
    bool has_room = true;
    for (int upper = 0; upper < (map->near.flags & HAS_UPPER ? 2 : 1); upper++) {
        paint_plane(map, &sheet, corner, upper);
        has_room &= find_strips(&found, &sheet, shape_of(map->graph, at), upper);
    }
    cell_regions *cell = !has_room ? NULL : found.count ? pack(&found) : &no_regions;
    free(sheet.blocked), free(found.items);
    return cell;
}

static cell_regions *open_cell(const tw_graph *graph, spot at) {
    cell_regions *cell = calloc(1, sizeof *cell + sizeof(region));
    if (!cell) return NULL;
    cell->count = 1, cell->is_open = true;
    cell->regions[0] =
        (region){.runs = shape_of(graph, at), .top = graph->shape_top, .rows = graph->shape_rows};
    return cell;
}

/* Whether a shape holds its corner, and each of its runs overlaps the next. */
static bool is_one_region(const tw_graph *graph, const tw_interval *shape) {
    for (int32_t y = 1; y < graph->shape_rows; y++) {
        const tw_interval a = shape[y - 1], b = shape[y];
        if (a.left < a.right && b.left < b.right && (a.right <= b.left || b.right <= a.left))
            return false;
    }
    return runs_hold(shape, graph->shape_top, graph->shape_rows, (tw_point){0, 0});
}

static cell_regions *look_at(survey *map, spot at) {
    const tw_graph *graph = map->graph;
    const tw_interval *shape = shape_of(graph, at);
    rect box = {0, graph->shape_top, 1, graph->shape_top + graph->shape_rows};
    for (const tw_interval *run = shape; run < shape + graph->shape_rows; run++)
        box = around(box, (rect){run->left, box.top, run->right, box.bottom});
    const rect centred = box_at(graph, at);
    /* A pixel more, for what a step out of the cell would meet. */
    gather(&map->near, (rect){centred.left + box.left - 1, centred.top + box.top - 1,
                              centred.right + box.right, centred.bottom + box.bottom});
    const uint32_t flags = map->near.flags, collision_mask = graph->body.collision_mask;
    const piece *costly = costly_under(&map->near, centred);
    const bool is_open = !(flags & (collision_mask | HAS_UPPER)) && is_one_region(graph, shape);
    cell_regions *cell = is_open ? open_cell(graph, at) : cut_up(map, at, box);
    if (!cell) map->near.failed = true;
    if (!cell || cell == &no_regions) return &no_regions;
    cell->weight = costly ? costly->cost : 1;
    cell->is_directed = flags & (DECK | TW_STAIRS | (collision_mask & TW_ONE_WAY));
    return cell;
}

cell_regions *find_regions(survey *map, spot at) {
    tw_graph *graph = map->graph;
    at = brought_in(graph, at);
    if (!in_graph(graph, at)) return &no_regions;
    region_store *store = graph->regions;
    if (!store) {
        store = graph->regions = calloc(1, sizeof *store + map->plane_size * sizeof *store->cells);
        if (!store) return map->near.failed = true, &no_regions;
        store->used = rect_at(at.x, at.y, 1, 1);
    }
    cell_regions **cell = &store->cells[(size_t)at.y * graph->width + at.x];
    if (!*cell) {
        store->used = around(store->used, rect_at(at.x, at.y, 1, 1));
        *cell = look_at(map, at);
    }
    return *cell;
}

void tw_forget_regions(tw_graph *graph, tw_span cells) {
    region_store *store = graph->regions;
    const rect area = {cells.left, cells.top, cells.right, cells.bottom};
    if (!store || !meets(area, store->used)) return;
    const rect r = within(area, store->used);
    for (int32_t y = r.top; y < r.bottom; y++)
        for (int32_t x = r.left; x < r.right; x++) {
            cell_regions **cell = &store->cells[(size_t)y * graph->width + x];
            if (!*cell) continue;
            for (uint32_t i = 0; i < 2 * (*cell)->count; i++) {
                link_list *list = (*cell)->regions[i / 2].lists[i % 2];
                if (list && !list->is_shared) free(list);
            }
            if (*cell != &no_regions) free(*cell);
            *cell = NULL;
        }
}

void tw_release_graph(tw_graph *graph) {
    region_store *store = graph->regions;
    if (!store) return;
    tw_forget_regions(graph, (tw_span){0, 0, graph->width, graph->height, 0, 0});
    for (int i = 0; i < 8; i++) free(store->open_lists[i / 2][i % 2]);
    free(store);
    graph->regions = NULL;
}
