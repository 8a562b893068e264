#include "band.h"

#include <stdlib.h>

enum { SAMPLE_RUN = 256 };

bool grow(band *strip, void **items, size_t *room, size_t item_size) {
    size_t larger = *room ? 2 * *room : 1024;
    void *moved = realloc(*items, larger * item_size);
    if (!moved) {
        strip->failed = true;
        return false;
    }
    *items = moved;
    *room = larger;
    return true;
}

/* 32.32 fixed point, which wraps. A value out of range, or no number, lands outside any picture. */
static uint64_t fixed(double value) {
    return value > -2e9 && value < 2e9 ? (uint64_t)(int64_t)(value * 4294967296.0) : 1ull << 63;
}

static void paint_sample(const band *strip, const blit *job, const sample *part) {
    const tw_stamp *stamp = part->stamp;
    const tw_pass *pass = part->pass;
    const int level = strip->frame->level;
    const uint32_t columns = part->picture->columns, rows = part->picture->rows;
    const uint32_t *pixels = pass->atlas->pixels + part->picture->offset;
    const paint paint = mix_paint(pass->blend, pass->tint, (uint8_t)stamp->opacity, false);

    /* Rows step from the stamp's own left edge, so clipping cannot change what a pixel shows. */
    const double size = (double)(1ll << level);
    const int64_t left = (int64_t)pass->x + stamp->x, top = (int64_t)pass->y + stamp->y;
    const int64_t first = to_canvas(left, level);
    const double x = (first + 0.5) * size - left;
    const uint64_t du = fixed(stamp->u[1] * size * columns), dv = fixed(stamp->v[1] * size * rows);

    uint32_t run[SAMPLE_RUN];
    for (int32_t row = 0; row < job->height; row++) {
        double y = (part->y + row + 0.5) * size - top;
        uint64_t u = fixed((stamp->u[0] + x * stamp->u[1] + y * stamp->u[2]) * columns);
        uint64_t v = fixed((stamp->v[0] + x * stamp->v[1] + y * stamp->v[2]) * rows);
        u += du * (uint64_t)(part->x - first);
        v += dv * (uint64_t)(part->x - first);
        for (int32_t done = 0; done < job->width; done += SAMPLE_RUN) {
            int32_t count = (int32_t)min64(job->width - done, SAMPLE_RUN);
            for (int32_t i = 0; i < count; i++, u += du, v += dv) {
                bool inside = u >> 32 < columns && v >> 32 < rows;
                run[i] = inside ? pixels[(v >> 32) * columns + (u >> 32)] : 0;
            }
            blit span = {.paint = &paint, .to = job->to + row * strip->stride + done, .from = run,
                         .width = count, .height = 1};
            paint.loops[TW_SOFT](&span, 0);
        }
    }
}

static void clear_uncovered(const band *strip) {
    const uint32_t background = strip->frame->background;
    for (int32_t left = 0, right; left < strip->width; left = right) {
        bool covered = strip->covered[strip->column_of[left]];
        right = left + 1;
        while (right < strip->width && strip->covered[strip->column_of[right]] == covered) right++;
        for (int32_t y = 0; !covered && y < strip->bottom - strip->top; y++) {
            uint32_t *row = strip->pixels + y * strip->stride;
            for (int32_t x = left; x < right; x++) row[x] = background;
        }
    }
}

void paint_band(band *strip) {
    if (strip->uncovered) clear_uncovered(strip);
    while (strip->blit_count) {
        const blit *job = &strip->blits[--strip->blit_count];
        if (job->loop) job->loop(job, strip->stride);
        else paint_sample(strip, job, &strip->samples[--strip->sample_count]);
    }
}
