#include "colors.h"

#include <stdlib.h>

#include "lines.h"

enum { PAINTS_IN_BLOCK = 256, RUN = 256 };

typedef struct {
    paint own; /* Its tint is the colour. */
    const paint *plain;
} colored;

static uint32_t premultiplied(uint32_t inverse_color) {
    const uint32_t color = ~inverse_color, alpha = color >> 24;
    uint32_t result = alpha;
    for (int shift = 0; shift < 24; shift += 8)
        result = result << 8 | ((color >> shift & 255) * alpha + 127) / 255;
    return result;
}

static void multiply(uint32_t *to, const uint32_t *from, int32_t count, const paint *by) {
    loops->blits[COPY][TINTED](&(blit){by, &(spot){0, 0}, to, from, 0, 0, count, 1, 1});
}

void color_pixels(uint32_t *pixels, int32_t count, uint32_t inverse_color) {
    const paint by = {.tint = premultiplied(inverse_color)};
    uint32_t run[RUN];
    for (int32_t done = 0; done < count; done += RUN) {
        const int32_t some = (int32_t)min64(count - done, RUN);
        multiply(run, pixels + done, some, &by);
        memcpy(pixels + done, run, some * sizeof *run);
    }
}

/* Colour a run of pixels at a time, and hand it to the layer's own loop. There is one spot. */
static void color_then_paint(const blit *job) {
    const paint *plain = ((const colored *)job->paint)->plain;
    uint32_t run[RUN];
    for (ptrdiff_t row = 0; row < job->height; row++)
        for (int32_t done = 0; done < job->width; done += RUN) {
            const int32_t some = (int32_t)min64(job->width - done, RUN);
            multiply(run, job->from + row * job->from_stride + done, some, job->paint);
            paint_run(plain, job->to + row * job->to_stride + done, run, some);
        }
}

const paint *colored_paint(band *strip, const paint *plain, uint32_t inverse_color) {
    /* Jobs point to paints, so these are in blocks that never move. */
    const size_t block = strip->colored_count / PAINTS_IN_BLOCK;
    if (block == strip->colored_blocks.count) {
        if (!HAS_ROOM(strip, colored_blocks, 1)) return plain;
        void *added = malloc(PAINTS_IN_BLOCK * sizeof(colored));
        if (!added) return strip->failed = true, plain;
        strip->colored_blocks.items[strip->colored_blocks.count++] = added;
    }
    colored *made = strip->colored_blocks.items[block];
    made += strip->colored_count++ % PAINTS_IN_BLOCK;
    const uint32_t color = premultiplied(inverse_color);
    const bool is_plain = plain->loops[TW_SOFT] == loops->blits[TW_NORMAL][PLAIN];
    blit_loop *loop = is_plain ? loops->blits[OVER_COLORED][PLAIN] : color_then_paint;
    *made = (colored){{{loop, loop, loop, loop}, color, 255, plain->hides && color >= ALPHA_BITS},
                      plain};
    if (is_plain && color >= ALPHA_BITS) made->own.loops[TW_OPAQUE] = loops->blits[COPY][TINTED];
    return &made->own;
}

void free_colored_paints(band *strip) {
    for (size_t i = 0; i < strip->colored_blocks.count; i++) free(strip->colored_blocks.items[i]);
    free(strip->colored_blocks.items);
}

/* Runs of cells with no colour keep to the quick way. */
static void offer_run(band *strip, grid_in_view *grid, box clip, line cells, range run) {
    if (run.first < run.end)
        offer_line(strip, grid, clip, part_of(cells, grid->pass->grid->anchors.step, run));
}

void offer_colored_line(band *strip, grid_in_view *grid, box clip, line cells, tw_pair first) {
    const tw_pass *pass = grid->pass;
    const tw_cell_colors *colors = &pass->colors;
    const tw_pair in = pass->grid->indices.step, at = pass->grid->anchors.step;
    const int64_t i = (int64_t)first.x - colors->left, j = (int64_t)first.y - colors->top;
    range places = narrowed((range){0, cells.count}, i, in.x, 0, colors->width);
    places = narrowed(places, j, in.y, 0, colors->height);
    int64_t end = cells.count;
    for (int64_t k = places.end - 1; k >= places.first; k--) {
        const uint32_t color = colors->inverse[(j + k * in.y) * colors->width + i + k * in.x];
        if (!color) continue;
        const tw_picture *picture = picture_in(pass->atlas, cells.cells[k * cells.cell_step]);
        if (!picture) continue;
        offer_run(strip, grid, clip, cells, (range){k + 1, end});
        end = k;
        if (color < ALPHA_BITS)
            offer(strip, pass->atlas, picture, cells.x + k * at.x, cells.y + k * at.y,
                  pass->grid->spread, strip->frame->mip_level, clip,
                  colored_paint(strip, &grid->paint, color));
    }
    offer_run(strip, grid, clip, cells, (range){0, end});
}
