#include "cells.h"

#include <stdlib.h>

enum { BAKED_PIXELS = 1 << 17 };

void prepare_grid(grid_in_view *grid, const tw_pass *pass, paint paint, int mip_level) {
    const tw_grid *given = pass->grid;
    const int64_t width = (int64_t)given->right - given->left;
    const int64_t height = (int64_t)given->bottom - given->top;
    *grid = (grid_in_view){.pass = pass, .paint = paint};
    if (width <= 0 || height <= 0 || width > INT32_MAX || height > INT32_MAX) return;
    grid->shape = (tw_picture){
        .columns = (uint32_t)((width - 1) >> mip_level) + 1,
        .rows = (uint32_t)((height - 1) >> mip_level) + 1,
        .x = given->left,
        .y = given->top,
        .width = (int32_t)width,
        .height = (int32_t)height,
    };
    const int64_t pitch = llabs(given->anchors.step.x);
    grid->tiny = grid->shape.columns <= TINY_SIDE && grid->shape.rows <= TINY_SIDE &&
                 given->anchors.step.y == 0 && pitch > 0 && width + given->spread.x == pitch &&
                 pitch <= (int64_t)grid->shape.columns << mip_level;
}

void offer_cells(band *strip, const grid_in_view *grid, box clip, line cells, range places) {
    const tw_atlas *atlas = grid->pass->atlas;
    const tw_pair step = grid->pass->grid->anchors.step, spread = grid->pass->grid->spread;
    const int mip_level = strip->frame->mip_level;
    for (int64_t k = places.end - 1; k >= places.first; k--) {
        const tw_picture *picture = picture_in(atlas, cells.cells[k * cells.cell_step]);
        if (picture)
            offer(strip, atlas, picture, cells.x + k * step.x, cells.y + k * step.y, spread,
                  mip_level, clip, &grid->paint);
    }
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

uint32_t *room_to_bake(band *strip, uint64_t size) {
    const uint32_t offset = strip->baked_count;
    if (offset + size + 2 * LINE_PIXELS > BAKED_PIXELS) return NULL;
    if (!strip->baked && !(strip->baked = malloc(BAKED_PIXELS * sizeof *strip->baked))) return NULL;
    /* A spare line between tiles spreads their rows over the cache's sets. */
    strip->baked_count += (uint32_t)(size / LINE_PIXELS + 1) * LINE_PIXELS;
    return baked_in(strip) + offset;
}

/* A faded or tinted tile is baked: painted once a frame, not at every cell, while there is room. */
uint32_t treatment_of(band *strip, const grid_in_view *grid, uint32_t cell) {
    const tw_pass *pass = grid->pass;
    const tw_picture *picture = picture_in(pass->atlas, cell);
    if (!picture) return TW_EMPTY;
    const size_t compared = sizeof *picture - offsetof(tw_picture, columns);
    if (picture->offset & TREATMENT_BITS ||
        memcmp(&picture->columns, &grid->shape.columns, compared))
        return BY_ITSELF;
    const bool styled = pass->blend == TW_NORMAL && (pass->opacity < 255 || pass->tint != NO_TINT);
    if (!styled || grid->tiny) return picture->offset | picture->kind;
    uint32_t *baked = room_to_bake(strip, 2ull * picture->columns * picture->rows);
    if (!baked) return picture->offset | picture->kind;
    bake(&grid->paint, pass->atlas->pixels + picture->offset, picture, baked);
    return (uint32_t)(baked - baked_in(strip)) | BAKED;
}
