#include <stdlib.h>

#include "lines.h"

/* Copy some rows of a tiny tile, or clear them. Returns its treatment. */
INLINE uint32_t copy_tiny_tile(band *strip, grid_in_view *grid, uint32_t cell,
                               const uint32_t *pixels, int64_t rows, uint32_t *to, int64_t stride,
                               uint32_t columns) {
    static const uint32_t CLEAR[TINY_SIDE * TINY_SIDE];
    const uint32_t treatment = recall(strip, grid, cell);
    const bool usual = (treatment & TREATMENT_BITS) - TW_OPAQUE < TW_KINDS - TW_OPAQUE;
    const uint32_t *from =
        __builtin_unpredictable(usual) ? pixels + (treatment & ~TREATMENT_BITS) : CLEAR;
    for (int64_t row = 0; row < TINY_SIDE && row < rows; row++)
        memcpy(to + row * stride, from + row * columns, columns * sizeof *to);
    return treatment;
}

/* Copy the tiles left to right. Where one is too wide, the next overwrites it, even if empty.
 * Returns whether any was left out, to be drawn by itself. */
INLINE bool gather(band *strip, grid_in_view *grid, line cells, range rows, uint32_t *to,
                   int64_t stride, uint32_t columns) {
    const int mip_level = strip->frame->mip_level;
    const int64_t pitch = llabs(grid->pass->grid->anchors.step.x), pixel = 1ll << mip_level;
    const int64_t height = rows.end - rows.first;
    const uint32_t *pixels = grid->pass->atlas->pixels + rows.first * columns;
    uint32_t seen = 0;
    if (pitch == columns * pixel) { /* None is too wide, so empty cells need no visit. */
        memset(to, 0, stride * height * sizeof *to);
        for (int64_t first = 0; first < cells.count; first += BATCH, to += BATCH * columns) {
            const line part = batch_of(cells, first);
            const bit_set filled = filled_cells(part);
            if (height == 1 && !~filled) { /* The ground, which is most of the cells. */
                for (int64_t k = 0; k < BATCH; k++)
                    seen |= copy_tiny_tile(strip, grid, part.cells[k * part.cell_step], pixels, 1,
                                           to + k * columns, stride, columns);
                continue;
            }
            FOR_EACH_BIT (k, filled) {
                const uint32_t cell = part.cells[(int64_t)k * part.cell_step];
                uint32_t *at = to + k * columns;
                seen |=
                    height == 1
                        ? copy_tiny_tile(strip, grid, cell, pixels, 1, at, stride, columns)
                        : copy_tiny_tile(strip, grid, cell, pixels, height, at, stride, columns);
            }
        }
    } else {
        int64_t x = (cells.x + grid->shape.x + (pixel - 1) / 2) & (pixel - 1);
        for (int64_t k = 0; k < cells.count; k++, x += pitch)
            seen |= copy_tiny_tile(strip, grid, cells.cells[k * cells.cell_step], pixels, height,
                                   to + (x >> mip_level), stride, columns);
    }
    return seen & TW_KINDS; /* No tiny tile is baked, so only BY_ITSELF has this bit. */
}

bool offer_tiny_tiles(band *strip, grid_in_view *grid, box clip, line given) {
    const tw_grid *layout = grid->pass->grid;
    const tw_picture *shape = &grid->shape;
    const int64_t step = layout->anchors.step.x, last = given.count - 1;
    const line cells = step > 0 ? given
                                : (line){given.cells + last * given.cell_step, -given.cell_step,
                                         given.count, given.x + last * step, given.y};
    box whole = box_to_canvas(cells.x + shape->x, cells.y + shape->y, cells.count * llabs(step),
                              (int64_t)shape->height + layout->spread.y, strip->frame->mip_level);
    whole.bottom = min64(whole.bottom, whole.top + shape->rows);
    const box area = overlap(whole, clip);
    if (is_empty(area)) return true;

    const int64_t stride = whole.right - whole.left + TINY_SIDE;
    const int64_t size = stride * (area.bottom - area.top);
    if (!strip->gathered) strip->gathered = malloc(GATHERED_PIXELS * sizeof *strip->gathered);
    if (!strip->gathered || size > GATHERED_PIXELS - strip->gathered_count) return false;
    job *queued = queue_job(strip, area);
    if (!queued) return true;
    uint32_t *to = strip->gathered + strip->gathered_count;
    strip->gathered_count += (uint32_t)size;
    queued->loop = grid->paint.loops[TW_SOFT], queued->paint = &grid->paint;
    queued->from = to + (area.left - whole.left), queued->from_stride = (uint32_t)stride;

    const range rows = {area.top - whole.top, area.bottom - whole.top};
    const bool misfits = shape->columns == 1   ? gather(strip, grid, cells, rows, to, stride, 1)
                         : shape->columns == 2 ? gather(strip, grid, cells, rows, to, stride, 2)
                                               : gather(strip, grid, cells, rows, to, stride, 3);
    for (int64_t k = 0; misfits && k < given.count; k++)
        if (recall(strip, grid, given.cells[k * given.cell_step]) == BY_ITSELF)
            offer_cells(strip, grid, clip, given, (range){k, k + 1});
    return true;
}
