/* On most lines the pictures fill equal boxes side by side, so their order is of no consequence.
 * They are then sorted by treatment, and each treatment becomes a single job. Which cells are
 * empty or opaque is beyond prediction, so that is worked out in bit sets, without branches. */
#include "lines.h"

#include <stdlib.h>

enum { BATCHES = 8 };

INLINE bool follows_mesh(const band *strip, int32_t left, int32_t pitch, int32_t width) {
    return width == strip->frame->mesh_size.x && pitch == width &&
           (left - strip->mesh_left) % width == 0;
}

/* Those of `cells` that are not hidden. The first is at `left`, the rest `pitch` apart. */
INLINE bit_set unhidden(const band *strip, bit_set cells, int32_t left, int32_t pitch,
                        int32_t width) {
    if (strip->uncovered == strip->column_count || width > strip->frame->mesh_size.x) return cells;
    if (width == strip->frame->mesh_size.x && pitch == width) {
        const uint8_t *first = strip->covered + floor_div(left - strip->mesh_left, width);
        const uint8_t *last = first + !follows_mesh(strip, left, pitch, width);
        for (int k = 0; k < BATCH && cells >> k; k += 16)
            cells &=
                ~((NONZERO_BITS(sixteen_bytes, first + k) & NONZERO_BITS(sixteen_bytes, last + k))
                  << k);
        return cells;
    }
    FOR_EACH_BIT (k, cells) { /* Each touches two mesh columns at most. */
        const int64_t x = left + (int64_t)k * pitch;
        const int32_t first = strip->column_of[max64(x, 0)];
        const int32_t last = strip->column_of[min64(x + width, strip->width) - 1];
        cells ^= (bit_set)(strip->covered[first] & strip->covered[last]) << k;
    }
    return cells;
}

/* Of eight bytes, set to 1 those whose bits are 1. The product puts each bit in its own byte. */
INLINE void set_bytes(uint8_t *bytes, uint64_t bits) {
    const uint64_t ones = 0x0101010101010101, own_bits = bits * ones & 0x8040201008040201;
    uint64_t eight;
    memcpy(&eight, bytes, sizeof eight);
    eight |= (own_bits + 0x7F * ones) >> 7 & ones;
    memcpy(bytes, &eight, sizeof eight);
}

static void cover_cells(band *strip, bit_set cells, int32_t left, int32_t pitch, int32_t width) {
    if (follows_mesh(strip, left, pitch, width)) {
        uint8_t *covered = strip->covered + (left - strip->mesh_left) / width;
        for (bit_set rest = cells; rest; rest >>= 8, covered += 8) set_bytes(covered, rest & 255);
        strip->uncovered -= __builtin_popcountll(cells);
        return;
    }
    FOR_EACH_BIT (k, cells) {
        const int64_t x = left + (int64_t)k * pitch;
        cover(strip, (int32_t)max64(x, 0), (int32_t)min64(x + width, strip->width));
    }
}

/* Up to BATCH cells by treatment. The first is at `left`. */
typedef struct {
    bit_set sorted[BY_ITSELF + 1];
    uint32_t treatments[BATCH];
    int32_t left;
} batch;

INLINE void sort_batch(band *strip, grid_in_view *grid, line cells, int32_t pitch, batch *out) {
    const int32_t width = (int32_t)grid->shape.columns;
    const bit_set shown = unhidden(strip, filled_cells(cells), out->left, pitch, width);
    uint32_t in_any = 0, in_all = TREATMENT_BITS;
    FOR_EACH_BIT (k, shown) {
        const uint32_t treatment = recall(strip, grid, cells.cells[(int64_t)k * cells.cell_step]);
        out->treatments[k] = treatment, in_any |= treatment, in_all &= treatment;
    }
    /* The binary digits of each cell's treatment. Most layers have one kind of tile throughout. */
    bit_set ones = in_all & 1 ? shown : 0, twos = in_all & 2 ? shown : 0;
    bit_set fours = in_all & 4 ? shown : 0;
    FOR_EACH_BIT (k, (in_any ^ in_all) & TREATMENT_BITS ? shown : 0) {
        const bit_set treatment = out->treatments[k];
        ones |= (treatment & 1) << k, twos |= (treatment >> 1 & 1) << k,
            fours |= (treatment >> 2 & 1) << k;
    }
    out->sorted[TW_OPAQUE] = ones & ~twos & ~fours;
    out->sorted[TW_MASKED] = ~ones & twos;
    out->sorted[TW_SOFT] = ones & twos;
    out->sorted[BAKED] = ~ones & fours;
    out->sorted[BY_ITSELF] = ones & fours;
}

/* Up to BATCHES batches of cells, none needing a clip at a side. `area` is the box of the first. */
static void offer_batches(band *strip, grid_in_view *grid, box clip, line cells, box area,
                          int32_t pitch) {
    const int32_t width = (int32_t)grid->shape.columns;
    const box rows = overlap(area, clip);
    const bool hides = grid->paint.hides && rows.top == strip->top && rows.bottom == strip->bottom;
    batch batches[BATCHES], *end = batches;
    for (int64_t first = 0; first < cells.count; first += BATCH, end++) {
        end->left = (int32_t)(area.left + first * pitch);
        sort_batch(strip, grid, batch_of(cells, first), pitch, end);
        FOR_EACH_BIT (k, end->sorted[BY_ITSELF])
            offer_cells(strip, grid, clip, cells, (range){first + k, first + k + 1});
        if (hides) cover_cells(strip, end->sorted[TW_OPAQUE], end->left, pitch, width);
    }

    if (!HAS_ROOM(strip, spots, BATCHES * BATCH) || !HAS_ROOM(strip, jobs, BAKED)) return;
    for (int how = TW_OPAQUE; how <= BAKED; how++) {
        spot *first = strip->spots.items + strip->spots.count, *next = first;
        for (const batch *each = batches; each < end; each++) {
            const int32_t left = MARGIN + each->left;
            FOR_EACH_BIT (k, each->sorted[how])
                *next++ = (spot){left + (int32_t)k * pitch, each->treatments[k] & ~TREATMENT_BITS};
        }
        if (next == first) continue;
        const uint32_t *pixels = how == BAKED ? baked_in(strip) : grid->pass->atlas->pixels;
        const int32_t stride = how == BAKED ? 2 * width : width;
        strip->jobs.items[strip->jobs.count++] = (job){
            .loop = how == BAKED ? loops->blits[OVER_BAKED][PLAIN] : grid->paint.loops[how],
            .paint = &grid->paint,
            .from = pixels + (rows.top - area.top) * stride,
            .from_stride = stride,
            .first_spot = (uint32_t)strip->spots.count,
            .spot_count = (int32_t)(next - first),
            .left = -MARGIN,
            .width = width,
            .top = (int32_t)rows.top,
            .bottom = (int32_t)rows.bottom,
        };
        strip->spots.count += next - first;
    }
}

void offer_line(band *strip, grid_in_view *grid, box clip, line cells) {
    if (strip->map) return offer_cells(strip, grid, clip, cells, (range){0, cells.count});
    if (__builtin_expect(grid->tiny, 0) && offer_tiny_tiles(strip, grid, clip, cells)) return;
    const tw_pair step = grid->pass->grid->anchors.step, spread = grid->pass->grid->spread;
    const tw_picture *shape = &grid->shape;
    const int mip_level = strip->frame->mip_level;
    const int32_t pitch = step.x >> mip_level;
    box area =
        box_to_canvas(cells.x + shape->x, cells.y + shape->y, (int64_t)shape->width + spread.x,
                      (int64_t)shape->height + spread.y, mip_level);
    const bool side_by_side = step.y == 0 && (int64_t)pitch * (1 << mip_level) == step.x &&
                              shape->columns > 0 && shape->columns <= llabs(pitch) &&
                              area.right - area.left == shape->columns &&
                              area.bottom - area.top <= shape->rows;
    range whole = {0, 0};
    if (side_by_side) {
        if (max64(area.top, clip.top) >= min64(area.bottom, clip.bottom)) return;
        const int64_t spill = min64(MARGIN, shape->columns - 1);
        const int64_t left = clip.left - (clip.left == 0 ? spill : 0);
        const int64_t right = clip.right + (clip.right == strip->width ? spill : 0);
        whole =
            narrowed((range){0, cells.count}, area.left, pitch, left, right - shape->columns + 1);
    }
    if (whole.first >= whole.end) whole = (range){0, 0};
    offer_cells(strip, grid, clip, cells, (range){whole.end, cells.count});
    for (int64_t k = whole.first; k < whole.end; k += BATCHES * BATCH) {
        line part = {cells.cells + k * cells.cell_step, cells.cell_step,
                     min64(whole.end - k, BATCHES * BATCH), cells.x + k * step.x, cells.y};
        box first = {area.left + k * pitch, area.top, area.right + k * pitch, area.bottom};
        offer_batches(strip, grid, clip, part, first, pitch);
    }
    offer_cells(strip, grid, clip, cells, (range){0, whole.first});
}
