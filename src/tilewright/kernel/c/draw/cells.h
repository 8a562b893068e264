/* Finding out how each cell of a grid is drawn. */
#pragma once
#include <string.h>

#include "band.h"

enum { ID_BITS = 28, BATCH = 64, MEMO_SIZE = 512 };

/* Tiny tiles are at most this many canvas pixels on a side, as when zoomed far out. */
enum { TINY_SIDE = 3 };

/* A grid in one frame. `memo` remembers how each cell value lately met is drawn. */
typedef struct {
    const tw_pass *pass;
    paint paint;
    tw_picture shape; /* What a picture that fills the box round them all looks like. */
    bool tiny;        /* Such pictures are tiny, and abut along a line. */
    const uint32_t *flat_rows[TW_FLAT_TILES]; /* A band's width of each flat tile, once made. */
    struct {
        uint32_t cell, treatment;
    } memo[MEMO_SIZE];
} grid_in_view;

/* Cells in drawing order, and the first one's anchor in world pixels from the canvas's corner. */
typedef struct {
    const uint32_t *cells;
    ptrdiff_t cell_step;
    int64_t count, x, y;
} line;

/* A treatment is a picture's offset plus one of these: its kind, or one of the two below. */
enum { BAKED = TW_KINDS, BY_ITSELF, TREATMENT_BITS = 7 };

typedef uint64_t bit_set;
typedef uint32_t sixteen_words __attribute__((ext_vector_type(16)));
typedef uint8_t sixteen_bytes __attribute__((ext_vector_type(16)));
typedef bool sixteen_bits __attribute__((ext_vector_type(16)));

#define FOR_EACH_BIT(k, set) \
    for (bit_set rest = (set), k; rest && (k = __builtin_ctzll(rest), 1); rest &= rest - 1)

INLINE const tw_picture *picture_in(const tw_atlas *atlas, uint32_t cell) {
    const uint32_t tile = cell & ((1u << ID_BITS) - 1); /* An empty cell may still have flags. */
    return tile ? picture_of(atlas, tile, cell >> ID_BITS) : NULL;
}

void prepare_grid(grid_in_view *grid, const tw_pass *pass, paint paint, int mip_level);

/* One by one, which suits any picture. */
void offer_cells(band *strip, const grid_in_view *grid, box clip, line cells, range places);

uint32_t treatment_of(band *strip, const grid_in_view *grid, uint32_t cell);

/* Room for some pixels, which lasts for this frame. Null if there is none. */
uint32_t *room_to_bake(band *strip, uint64_t size);

/* From the first whole cache line. */
INLINE uint32_t *baked_in(const band *strip) {
    return __builtin_align_up(strip->baked, LINE_PIXELS * sizeof *strip->baked);
}

INLINE uint32_t recall(band *strip, grid_in_view *grid, uint32_t cell) {
    __auto_type known = &grid->memo[(cell + (cell >> ID_BITS) * 37) % MEMO_SIZE];
    if (__builtin_expect(known->cell != cell, 0))
        known->cell = cell, known->treatment = treatment_of(strip, grid, cell);
    return known->treatment;
}

#define NONZERO_BITS(vector, from) \
    ({ \
        vector values; \
        memcpy(&values, from, sizeof values); \
        (bit_set) __builtin_bit_cast(uint16_t, \
                                     __builtin_convertvector(values != 0, sixteen_bits)); \
    })

INLINE line part_of(line cells, tw_pair step, range places) {
    return (line){cells.cells + places.first * cells.cell_step, cells.cell_step,
                  places.end - places.first, cells.x + places.first * step.x,
                  cells.y + places.first * step.y};
}

/* Without positions. */
INLINE line batch_of(line cells, int64_t first) {
    return (line){.cells = cells.cells + first * cells.cell_step,
                  .cell_step = cells.cell_step,
                  .count = min64(cells.count - first, BATCH)};
}

INLINE bit_set filled_cells(line cells) {
    bit_set filled = 0;
    int64_t k = 0;
    for (; cells.cell_step == 1 && k + 16 <= cells.count; k += 16)
        filled |= NONZERO_BITS(sixteen_words, cells.cells + k) << k;
    for (; k < cells.count; k++) filled |= (bit_set)(cells.cells[k * cells.cell_step] != 0) << k;
    return filled;
}
