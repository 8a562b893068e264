/* Where a body can stand, and what that costs. */
#include "graph.h"

enum { BLOCK = 16 }; /* Cells each way. */
enum { FILLED = 1 << 30 };

static rect cell_at(const tw_graph *graph, spot at) {
    const rect box = box_at(graph, at);
    const tw_span cell = graph->cell;
    return rect_at((int64_t)box.left + cell.left, (int64_t)box.top + cell.top,
                   (int64_t)cell.right - cell.left, (int64_t)cell.bottom - cell.top);
}

/* A bare cell among bare cells and walls leads to just the bare ones. The cells round a block may
 * have been waiting for it. */
static void link_block(survey *map, spot first) {
    const ptrdiff_t width = map->graph->width, ways[] = {1, width, -1, -width};
    const rect cells = within(rect_at(first.x - 1, first.y - 1, BLOCK + 2, BLOCK + 2),
                              (rect){1, 1, map->graph->width - 1, map->graph->height - 1});
    for (int32_t y = cells.top; y < cells.bottom; y++) {
        tw_node *row = node_at(map, (spot){0, y, false});
        for (tw_node *node = row + cells.left; node < row + cells.right; node++) {
            if ((node->known & (BARE | KNOWS_STRAIGHTS)) != BARE) continue;
            uint8_t open = 0;
            bool plain = true;
            for (int direction = 0; direction < 4; direction++) {
                const uint8_t known = node[ways[direction]].known;
                const bool bare = known & BARE;
                plain &= bare | ((known & (LOOKED_AT | STANDS_LOWER | STANDS_UPPER)) == LOOKED_AT);
                open |= bare << direction;
            }
            if (plain) node->open = open, node->known |= KNOWS_STRAIGHTS;
        }
    }
}

/* Most cells hold nothing or are all wall. One pass over a block's pieces settles those. */
static void skim_block(survey *map, spot at) {
    const tw_graph *graph = map->graph;
    const spot first = {at.x & -BLOCK, at.y & -BLOCK, false};
    const int32_t columns = (int32_t)lesser(BLOCK, graph->width - first.x),
                  rows = (int32_t)lesser(BLOCK, graph->height - first.y);
    const rect corner = cell_at(graph, first);
    const int32_t width = corner.right - corner.left, height = corner.bottom - corner.top;
    if (width <= 0 || height <= 0) return;
    const rect area =
        rect_at(corner.left, corner.top, (int64_t)columns * width, (int64_t)rows * height);
    gather(&map->near, area);

    const uint32_t collision_mask = graph->body.collision_mask;
    uint32_t found[BLOCK][BLOCK] = {0};
    for (const piece *each = map->near.pieces; each < map->near.pieces + map->near.count; each++) {
        if (!meets(each->area, area)) continue;
        const rect r = shifted(within(each->area, area), -area.left, -area.top);
        const uint32_t flags = each->flags & ~FILLED,
                       fills = flags & collision_mask & WALLS ? FILLED : 0;
        for (int32_t j = r.top / height; j * height < r.bottom; j++)
            for (int32_t i = r.left / width; i * width < r.right; i++) {
                const rect cell = {i * width, j * height, (i + 1) * width, (j + 1) * height};
                found[j][i] |= flags | (holds(r, cell) ? fills : 0);
            }
    }
    for (int32_t j = 0; j < rows; j++) {
        tw_node *row = node_at(map, (spot){first.x, first.y + j, false});
        for (int32_t i = 0; i < columns; i++) {
            const bool bare = !(found[j][i] & (collision_mask | HAS_UPPER | TW_COSTLY));
            const bool wall = (found[j][i] & (FILLED | HAS_UPPER | TW_PASSABLE)) == FILLED;
            row[i].known |=
                SKIMMED | (bare ? LOOKED_AT | STANDS_LOWER | BARE : 0) | (wall ? LOOKED_AT : 0);
        }
    }
    link_block(map, first);
}

/* The topmost layer has the last word. */
const piece *costly_under(const broadphase *near, rect box) {
    const rect middle =
        rect_at(box.left + (box.right - box.left) / 2, box.top + (box.bottom - box.top) / 2, 1, 1);
    for (uint32_t i = near->count; i--;)
        if (near->pieces[i].flags & TW_COSTLY && meets(near->pieces[i].area, middle))
            return &near->pieces[i];
    return NULL;
}

static bool is_partly_filled(const broadphase *near, rect cell, uint32_t flags) {
    for (const piece *each = near->pieces; each < near->pieces + near->count; each++)
        if (each->flags & flags && !holds(each->area, cell)) return true;
    return false;
}

void look_at_cell(survey *map, spot at) {
    tw_graph *graph = map->graph;
    tw_node *node = node_at(map, (spot){at.x, at.y, false});
    if (graph->snug && !(node->known & SKIMMED)) skim_block(map, at);
    if (node->known & LOOKED_AT) return;

    broadphase *near = &map->near;
    const rect box = box_at(graph, at);
    const uint32_t collision_mask = graph->body.collision_mask;
    gather(near, around(box, cell_at(graph, at)));
    node->known |= LOOKED_AT;
    graph->is_rough |=
        is_partly_filled(near, cell_at(graph, at), collision_mask | HAS_UPPER | TW_PASSABLE);
    const piece *costly = costly_under(near, box);
    if (costly)
        node->known |= WEIGHTED, graph->weights[(size_t)at.y * graph->width + at.x] = costly->cost;
    if (!(near->flags & (collision_mask | HAS_UPPER))) node->known |= BARE;
    if (!blocks(near, box, collision_mask, false)) node->known |= STANDS_LOWER;
    if (near->flags & HAS_UPPER && !blocks(near, box, collision_mask, true))
        node->known |= STANDS_UPPER;
}
