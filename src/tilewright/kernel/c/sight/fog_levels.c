#include "fog_levels.h"

#include <string.h>

#include "../motion/broadphase.h"
#include "../motion/chunks.h"

/* Of a cell. It puts a sample that is exactly on a border in the later cell, whatever the rounding.
 */
static const double TIE = 1e-5;

void tw_mark_fog(const tw_chunks *levels, int32_t left, int32_t top, int32_t width, int32_t height,
                 const uint8_t *mask, uint8_t level, uint8_t lowers) {
    const int64_t side = levels->side, right = (int64_t)left + width,
                  bottom = (int64_t)top + height;
    for (int64_t row = divided(top, side); row * side < bottom; row++)
        for (int64_t column = divided(left, side); column * side < right; column++) {
            uint8_t *chunk = chunk_at(levels, (int32_t)column, (int32_t)row);
            const int64_t first = greater(left, column * side);
            const int64_t count = lesser(right, (column + 1) * side) - first;
            const int64_t end = lesser(bottom, (row + 1) * side);
            for (int64_t y = greater(top, row * side); chunk && y < end; y++) {
                uint8_t *to = chunk + (y - row * side) * side + (first - column * side);
                const uint8_t *from = mask + (y - top) * width + (first - left);
                for (int64_t x = 0; x < count; x++)
                    to[x] = from[x] && (to[x] > level) == lowers ? level : to[x];
            }
        }
}

/* Reads a room's levels, and keeps to hand the chunk that it read last. */
typedef struct {
    tw_fog_room room;
    const uint8_t *chunk;
    int64_t left, top;
    uint32_t side; /* 0 until there is a chunk. */
} reader;

INLINE uint8_t level_of(reader *it, int64_t column, int64_t row) {
    if (!it->room.levels) return it->room.usual;
    if ((uint64_t)(column - it->left) >= it->side || (uint64_t)(row - it->top) >= it->side) {
        const int32_t side = it->room.levels->side;
        const int64_t i = divided(column, side), j = divided(row, side);
        it->chunk = chunk_at(it->room.levels, (int32_t)i, (int32_t)j);
        it->left = i * side, it->top = j * side, it->side = side;
    }
    return it->chunk ? it->chunk[(row - it->top) * it->side + (column - it->left)] : it->room.usual;
}

static tw_point staggered_cell_at(tw_stagger grid, double x, double y) {
    const double along = grid.lines_are_columns ? y : x, down = grid.lines_are_columns ? x : y;
    int32_t line = floor_of(down / grid.pitch);
    const double halves = along / grid.half - ((line + grid.shifts_even_lines) & 1);
    const double inside = halves - 2 * __builtin_floor(halves / 2);
    /* Above the slanting edge. */
    line -= down - (double)line * grid.pitch + TIE < __builtin_fabs(inside - 1) * grid.slant;
    const int32_t place = floor_of((along / grid.half - ((line + grid.shifts_even_lines) & 1)) / 2);
    return grid.lines_are_columns ? (tw_point){line, place} : (tw_point){place, line};
}

/* 32.32 fixed point, which wraps. */
INLINE uint64_t fixed(double value) {
    return (uint64_t)(int64_t)(__builtin_fmin(__builtin_fmax(value, -2e9), 2e9) * 4294967296.0);
}

/* Cells step from sample 0 of each row, so that a sample has the same cell in any area. */
INLINE void sample_room(reader it, tw_samples samples, tw_area area, uint8_t *levels,
                        bool is_plain) {
    const tw_fog_room room = it.room;
    const double left = samples.x - room.x + samples.across / 2;
    const uint64_t du = fixed(samples.across * room.column[0]),
                   dv = fixed(samples.across * room.row[0]);
    for (int64_t j = area.top; j < (int64_t)area.top + area.height; j++) {
        const double y = samples.y - room.y + (j + 0.5) * samples.down;
        uint64_t u = fixed(left * room.column[0] + y * room.column[1] + TIE) + du * area.left;
        uint64_t v = fixed(left * room.row[0] + y * room.row[1] + TIE) + dv * area.left;
        for (int64_t i = area.left; i < (int64_t)area.left + area.width;
             i++, levels++, u += du, v += dv) {
            tw_point cell = {(int32_t)(u >> 32), (int32_t)(v >> 32)};
            if (!is_plain) {
                if (room.stagger.half)
                    cell = staggered_cell_at(room.stagger, left + i * samples.across, y);
                cell = (tw_point){(int32_t)wrapped(cell.x, room.period.x),
                                  (int32_t)wrapped(cell.y, room.period.y)};
            }
            if ((uint32_t)cell.x - room.left < (uint32_t)room.right - room.left &&
                (uint32_t)cell.y - room.top < (uint32_t)room.bottom - room.top)
                *levels = level_of(&it, cell.x, cell.y);
        }
    }
}

void tw_sample_fog(const tw_fog_room *rooms, uint32_t count, const tw_samples *samples,
                   tw_area *area, uint8_t *levels) {
    if (area->width <= 0 || area->height <= 0) return;
    memset(levels, TW_NO_ROOM, (size_t)area->width * area->height);
    for (const tw_fog_room *room = rooms; room < rooms + count; room++)
        if (room->stagger.half || room->period.x || room->period.y)
            sample_room((reader){.room = *room}, *samples, *area, levels, false);
        else
            sample_room((reader){.room = *room}, *samples, *area, levels, true);
}

void paint_tall_tiles(const tw_tall_layer *shared, const tw_fog_room *room, tw_area area,
                      uint8_t *levels) {
    const tw_tall_layer layer = *shared; /* So that no store makes it be read again. */
    reader it = {.room = *room};
    for (uint32_t i = 0; i < layer.tile_count; i++) {
        const tw_tall_tile tile = layer.tiles[i];
        const int64_t x = (int64_t)tile.x - area.left, y = (int64_t)tile.y - area.top;
        if (y + layer.bottom <= 0 || y + layer.top >= area.height || x + layer.right <= 0 ||
            x + layer.left >= area.width || (uint64_t)tile.first + tile.count > layer.row_count)
            continue;
        const uint8_t level = level_of(&it, wrapped(tile.column, it.room.period.x),
                                       wrapped(tile.row, it.room.period.y));
        for (uint32_t k = tile.first; k < tile.first + tile.count; k++) {
            const tw_outline_row run = layer.rows[k];
            const int64_t left = greater(x + run.left, 0),
                          right = lesser(x + run.right, area.width);
            if ((uint64_t)(y + run.y) < (uint64_t)area.height && left < right)
                memset(levels + (y + run.y) * area.width + left, level, right - left);
        }
    }
}
