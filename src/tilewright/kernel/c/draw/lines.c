/* On most lines the pictures fill equal boxes side by side, so their order is of no consequence.
 * They are then sorted by treatment, and each treatment becomes a single job. Which cells are
 * empty or opaque is beyond prediction, so that is worked out in bit sets, without branches. */
#include "lines.h"

#include <stdlib.h>
#include <string.h>

enum { ID_BITS = 28, BATCH = 64, BATCHES = 8, BAKED_PIXELS = 1 << 17 };

/* Specks are tiles of at most this many canvas pixels on a side, as when zoomed far out. */
enum { SPECK_SIDE = 3, GATHERED_PIXELS = 1 << 20 };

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

void look_at_grid(grid_in_view *grid, const tw_pass *pass, paint paint, int level) {
    const tw_grid *given = pass->grid;
    const int64_t width = (int64_t)given->right - given->left;
    const int64_t height = (int64_t)given->bottom - given->top;
    *grid = (grid_in_view){.pass = pass, .paint = paint};
    if (width <= 0 || height <= 0 || width > INT32_MAX || height > INT32_MAX) return;
    grid->shape = (tw_picture){
        .columns = (uint32_t)((width - 1) >> level) + 1,
        .rows = (uint32_t)((height - 1) >> level) + 1,
        .x = given->left,
        .y = given->top,
        .width = (int32_t)width,
        .height = (int32_t)height,
    };
    const int64_t pitch = llabs(given->anchors.step.x);
    grid->specks = grid->shape.columns <= SPECK_SIDE && grid->shape.rows <= SPECK_SIDE &&
                   given->anchors.step.y == 0 && pitch > 0 && width + given->spread.x == pitch &&
                   pitch <= (int64_t)grid->shape.columns << level;
}

static void offer_cells(band *strip, const grid_in_view *grid, box clip, line cells, range places) {
    const tw_atlas *atlas = grid->pass->atlas;
    const tw_pair step = grid->pass->grid->anchors.step, spread = grid->pass->grid->spread;
    const int level = strip->frame->level;
    for (int64_t k = places.end - 1; k >= places.first; k--) {
        const tw_picture *picture = picture_in(atlas, cells.cells[k * cells.cell_step]);
        if (picture)
            offer(strip, atlas, picture, cells.x + k * step.x, cells.y + k * step.y, spread, level,
                  clip, &grid->paint);
    }
}

/* From the first whole cache line. */
INLINE uint32_t *baked_in(const band *strip) {
    return __builtin_align_up(strip->baked, LINE_PIXELS * sizeof *strip->baked);
}

/* Each row is followed by what it lets through, in every channel, ready to multiply by. */
static void bake(const paint *paint, const uint32_t *from, const tw_picture *size, uint32_t *to) {
    const size_t width = size->columns, height = size->rows;
    const blit all = {paint, &(spot){0, 0}, to, from, 2 * width, width, width, height, 1};
    memset(to, 0, 2 * width * height * sizeof *to);
    paint->loops[TW_SOFT](&all);
    for (size_t y = 0; y < height; y++, to += 2 * width)
        for (size_t x = 0; x < width; x++) to[width + x] = (~to[x] >> 24) * 0x01010101u;
}

/* A faded or tinted tile is baked: painted once a frame, not at every cell, while there is room. */
static __attribute__((noinline)) uint32_t treatment_of(band *strip, const grid_in_view *grid,
                                                       uint32_t cell) {
    const tw_pass *pass = grid->pass;
    const tw_picture *picture = picture_in(pass->atlas, cell);
    if (!picture) return TW_EMPTY;
    const size_t compared = sizeof *picture - offsetof(tw_picture, columns);
    if (picture->offset & TREATMENT_BITS ||
        memcmp(&picture->columns, &grid->shape.columns, compared))
        return BY_ITSELF;
    const uint64_t size = 2ull * picture->columns * picture->rows, offset = strip->baked_count;
    const bool styled = pass->blend == TW_NORMAL && (pass->opacity < 255 || pass->tint != NO_TINT);
    if (!styled || grid->specks || offset + size + 2 * LINE_PIXELS > BAKED_PIXELS)
        return picture->offset | picture->kind;
    if (!strip->baked && !(strip->baked = malloc(BAKED_PIXELS * sizeof *strip->baked)))
        return picture->offset | picture->kind;
    bake(&grid->paint, pass->atlas->pixels + picture->offset, picture, baked_in(strip) + offset);
    /* A spare line between tiles spreads their rows over the cache's sets. */
    strip->baked_count += (uint32_t)(size / LINE_PIXELS + 1) * LINE_PIXELS;
    return (uint32_t)offset | BAKED;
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

static void cover_cells(band *strip, bit_set cells, int32_t left, int32_t pitch, int32_t width) {
    if (follows_mesh(strip, left, pitch, width)) {
        uint8_t *covered = strip->covered + (left - strip->mesh_left) / width;
        FOR_EACH_BIT (k, cells) covered[k] = 1;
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
    uint32_t offsets[BATCH];
    int32_t left;
} batch;

INLINE void sort_batch(band *strip, grid_in_view *grid, line cells, int32_t pitch, batch *out) {
    const int32_t width = (int32_t)grid->shape.columns;
    bit_set ones = 0, twos = 0, fours = 0; /* The binary digits of each cell's treatment. */
    FOR_EACH_BIT (k, unhidden(strip, filled_cells(cells), out->left, pitch, width)) {
        const bit_set treatment = recall(strip, grid, cells.cells[(int64_t)k * cells.cell_step]);
        out->offsets[k] = treatment & ~TREATMENT_BITS;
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
                *next++ = (spot){left + (int32_t)k * pitch, each->offsets[k]};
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

/* Copy some rows of a speck, or clear them. Returns its treatment. */
INLINE uint32_t copy_speck(band *strip, grid_in_view *grid, uint32_t cell, const uint32_t *pixels,
                           int64_t rows, uint32_t *to, int64_t stride, uint32_t columns) {
    static const uint32_t CLEAR[SPECK_SIDE * SPECK_SIDE];
    const uint32_t treatment = recall(strip, grid, cell);
    const bool usual = (treatment & TREATMENT_BITS) - TW_OPAQUE < TW_KINDS - TW_OPAQUE;
    const uint32_t *from =
        __builtin_unpredictable(usual) ? pixels + (treatment & ~TREATMENT_BITS) : CLEAR;
    for (int64_t row = 0; row < SPECK_SIDE && row < rows; row++)
        memcpy(to + row * stride, from + row * columns, columns * sizeof *to);
    return treatment;
}

/* Copy the specks left to right. Where one is too wide, the next overwrites it, even if empty.
 * Returns whether any was left out, to be drawn by itself. */
INLINE bool gather(band *strip, grid_in_view *grid, line cells, range rows, uint32_t *to,
                   int64_t stride, uint32_t columns) {
    const int level = strip->frame->level;
    const int64_t pitch = llabs(grid->pass->grid->anchors.step.x), pixel = 1ll << level;
    const int64_t height = rows.end - rows.first;
    const uint32_t *pixels = grid->pass->atlas->pixels + rows.first * columns;
    uint32_t seen = 0;
    if (pitch == columns * pixel) { /* None is too wide, so empty cells need no visit. */
        memset(to, 0, stride * height * sizeof *to);
        for (int64_t first = 0; first < cells.count; first += BATCH, to += BATCH * columns) {
            const line part = batch_of(cells, first);
            FOR_EACH_BIT (k, filled_cells(part)) {
                const uint32_t cell = part.cells[(int64_t)k * part.cell_step];
                uint32_t *at = to + k * columns;
                seen |= height == 1 ? copy_speck(strip, grid, cell, pixels, 1, at, stride, columns)
                                    : copy_speck(strip, grid, cell, pixels, height, at, stride, columns);
            }
        }
    } else {
        int64_t x = (cells.x + grid->shape.x + (pixel - 1) / 2) & (pixel - 1);
        for (int64_t k = 0; k < cells.count; k++, x += pitch)
            seen |= copy_speck(strip, grid, cells.cells[k * cells.cell_step], pixels, height,
                               to + (x >> level), stride, columns);
    }
    return seen & TW_KINDS; /* No speck is baked, so only BY_ITSELF has this bit. */
}

/* Specks are too small to be worth a blit each, so a line of them is gathered into one picture.
 * Returns false if there is no room for it. */
static __attribute__((noinline)) bool offer_specks(band *strip, grid_in_view *grid, box clip,
                                                   line given) {
    const tw_grid *layout = grid->pass->grid;
    const tw_picture *shape = &grid->shape;
    const int64_t step = layout->anchors.step.x, last = given.count - 1;
    const line cells = step > 0 ? given
                                : (line){given.cells + last * given.cell_step, -given.cell_step,
                                         given.count, given.x + last * step, given.y};
    box whole = box_to_canvas(cells.x + shape->x, cells.y + shape->y, cells.count * llabs(step),
                              (int64_t)shape->height + layout->spread.y, strip->frame->level);
    whole.bottom = min64(whole.bottom, whole.top + shape->rows);
    const box area = overlap(whole, clip);
    if (is_empty(area)) return true;

    const int64_t stride = whole.right - whole.left + SPECK_SIDE;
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

void offer_line(band *strip, grid_in_view *grid, box clip, line cells) {
    if (__builtin_expect(grid->specks, 0) && offer_specks(strip, grid, clip, cells)) return;
    const tw_pair step = grid->pass->grid->anchors.step, spread = grid->pass->grid->spread;
    const tw_picture *shape = &grid->shape;
    const int level = strip->frame->level;
    const int32_t pitch = step.x >> level;
    box area =
        box_to_canvas(cells.x + shape->x, cells.y + shape->y, (int64_t)shape->width + spread.x,
                      (int64_t)shape->height + spread.y, level);
    const bool side_by_side = step.y == 0 && (int64_t)pitch * (1 << level) == step.x &&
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
