/* One thread's part in a frame: composing bands of the canvas, and writing them to the target. */
#pragma once
#include "subpixel.h"

enum { MAX_MESH = 256 };

/* A frame, and the sizes that follow from it. */
typedef struct {
    const tw_frame *frame;
    const tw_pass *const *passes;
    size_t pass_count;
    int32_t width, height;   /* Of the canvas. */
    int32_t top, band_count; /* The first band starts at or above row 0. */
} plan;

plan plan_frame(const tw_frame *frame, const tw_pass *const *passes, size_t count);

/* Zeroed before its first use. It keeps its memory, so that a frame like the last needs no more. */
typedef struct {
    _Alignas(128) band strip; /* No two threads write to one cache line. */
    const plan *plan;
    LIST(char) room;
    pass_in_view *seen;
    uint32_t *scratch, *light, *scaled; /* Room for a slice, its light and a row of the target. */
    ptrdiff_t stride;
    int32_t slice_rows;
    scaling scaling; /* Without `source_of` when the canvas is the target's own size. */
    fine_slice fine;
    uint32_t background[MAX_MESH];
} worker_state;

/* Out of memory, these two mark the worker's band as failed. */
void prepare_worker(worker_state *worker, const plan *work);
void compose_band(worker_state *worker, int32_t number);

void free_worker(worker_state *worker);
