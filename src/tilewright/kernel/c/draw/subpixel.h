/* Painting what lies between canvas pixels: sprites, and passes with a phase.
 *
 * A slice is still painted at the canvas's resolution. Just before such a job, the columns under it
 * are promoted: stretched to the target's resolution, where that job and all later ones paint them
 * too. So the cost follows the area of what is off the grid, and the rest is scaled only once. */
#pragma once
#include "passes.h"

enum { FINE_ROWS = 16 }; /* The most rows of the target in one slice. */

typedef struct {
    LIST(int32_t) tables;
    LIST(uint32_t) memory;
    LIST(range) promoted; /* Canvas columns, in order and apart. */
    target_map canvas;
    uint32_t *rows, *stretched, *sampled; /* Room for the slice, a target row and a canvas row. */
    ptrdiff_t stride;
    double zoom;
    range target_rows; /* Those that `rows` holds. */
} fine_slice;

typedef uint32_t four_pixels __attribute__((ext_vector_type(4)));

/* For runs so short that a call to `memcpy` would take longer than the copying. */
INLINE void copy_pixels(uint32_t *restrict to, const uint32_t *restrict from, int64_t count) {
    enum { RUN = 16 };
    if (count < RUN || count > 16 * RUN) {
        memcpy(to, from, count * sizeof *to);
        return;
    }
#pragma clang loop unroll(disable)
    for (int64_t x = 0; x < count - RUN; x += RUN) {
        memcpy(to + x, from + x, RUN * sizeof *to);
        __asm__(""); /* Or the compiler turns the loop back into that call. */
    }
    memcpy(to + count - RUN, from + count - RUN, RUN * sizeof *to);
}

/* Once a frame: fill in every pass's maps. Out of memory, this marks the band as failed. */
void prepare_fine_slice(fine_slice *fine, band *strip, pass_in_view *seen, size_t count,
                        int32_t canvas_height);

/* As `paint_slice`. Afterwards `fine` has the true pixels of the promoted columns. */
void paint_fine_slice(fine_slice *fine, const band *strip, slice rows, range target_rows);

void free_fine_slice(fine_slice *fine);
