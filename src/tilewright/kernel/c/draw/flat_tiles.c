#include "flat_tiles.h"

#include <stdlib.h>

#include "lines.h"

/* Copies of one word, which last for this band. Null if there is no room. */
static uint32_t *repeated(band *strip, uint32_t word, uint32_t count) {
    if (!strip->gathered) strip->gathered = malloc(GATHERED_PIXELS * sizeof *strip->gathered);
    if (!strip->gathered || count > GATHERED_PIXELS - strip->gathered_count) return NULL;
    uint32_t *words = strip->gathered + strip->gathered_count;
    strip->gathered_count += count;
    for (uint32_t i = 0; i < count; i++) words[i] = word;
    return words;
}

/* Lines that are thinner than the band hide what is under them once they add up to it. */
static void cover_in_part(band *strip, box area) {
    if (!strip->rows_covered) strip->rows_covered = repeated(strip, 0, strip->column_count);
    if (!strip->rows_covered) return;
    const int32_t end = strip->column_of[area.right];
    for (int32_t column = strip->column_of[area.left - 1] + 1; column < end; column++) {
        strip->rows_covered[column] += (uint32_t)(area.bottom - area.top);
        if (strip->rows_covered[column] < (uint32_t)(strip->bottom - strip->top)) continue;
        strip->uncovered -= !strip->covered[column];
        strip->covered[column] = 1;
    }
}

/* A band's width of a flat tile's colour. It is made once a frame, if there is room. */
static const uint32_t *row_of(band *strip, grid_in_view *grid, uint32_t tile, uint32_t color) {
    if (grid->flat_rows[tile - 1]) return grid->flat_rows[tile - 1];
    uint32_t *row = room_to_bake(strip, strip->width);
    if (!row) return repeated(strip, color, strip->width);
    for (int32_t x = 0; x < strip->width; x++) row[x] = color;
    return grid->flat_rows[tile - 1] = row;
}

/* Returns whether the run is dealt with. */
static bool offer_flat_run(band *strip, grid_in_view *grid, box clip, line run) {
    const tw_pass *pass = grid->pass;
    const tw_picture *picture = picture_in(pass->atlas, *run.cells);
    if (!picture || !picture->columns || !picture->rows) return true;
    const box whole = box_to_canvas(run.x + picture->x, run.y + picture->y,
                                    run.count * pass->grid->anchors.step.x, picture->height,
                                    strip->frame->mip_level);
    const box area = overlap(whole, clip);
    if (is_empty(area)) return true;
    const bool opaque = picture->kind == TW_OPAQUE;
    const uint32_t *row = row_of(strip, grid, *run.cells, pass->atlas->pixels[picture->offset]);
    if (!row) return false;
    job *queued = queue_job(strip, area);
    if (!queued) return true;
    queued->loop = loops->blits[opaque ? COPY : OVER_FLAT][PLAIN];
    queued->paint = &grid->paint, queued->from = row, queued->from_stride = 0;
    if (opaque) cover_in_part(strip, area);
    return true;
}

/* Of eight cells. */
INLINE bool are_all(const uint32_t *cells, uint32_t tile) {
    uint32_t differences = 0;
    for (int k = 0; k < 8; k++) differences |= cells[k] ^ tile;
    return !differences;
}

void offer_flat_line(band *strip, grid_in_view *grid, box clip, line cells) {
    const tw_pass *pass = grid->pass;
    const tw_pair step = pass->grid->anchors.step;
    const bool is_plain = grid->paint.loops[TW_SOFT] == loops->blits[TW_NORMAL][PLAIN];
    if (step.x <= 0 || step.y || strip->map || !is_plain)
        return offer_line(strip, grid, clip, cells);
    for (int64_t first = 0, end; first < cells.count; first = end) {
        const uint32_t tile = cells.cells[first * cells.cell_step];
        const bool flat = tile - 1 < TW_FLAT_TILES;
        end = first + 1;
        while (cells.cell_step == 1 && end + 8 <= cells.count && are_all(cells.cells + end, tile))
            end += 8;
        for (; end < cells.count; end++) {
            const uint32_t next = cells.cells[end * cells.cell_step];
            if (flat ? next != tile : next - 1 < TW_FLAT_TILES) break;
        }
        const line run = part_of(cells, step, (range){first, end});
        if (!flat || !offer_flat_run(strip, grid, clip, run)) offer_line(strip, grid, clip, run);
    }
}
