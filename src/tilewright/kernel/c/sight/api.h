/* Lines of sight, fields of view and the shadows of lamps.
 *
 * All three stop at the same pixels, and touching the corner of one is a hit. Each call returns
 * TW_AGAIN as those of motion/api.h do. `upper` is the plane of the eye. */
#pragma once
#include "../motion/api.h"

/* 1 if nothing opaque is between two points, else 0. */
TW_API int32_t tw_can_see(tw_space *space, double x, double y, double to_x, double to_y,
                          uint8_t upper);

/* The cells round an eye's, row after row. Those within TW_RING of an edge are out of reach. */
enum { TW_RING = 2 };
typedef struct {
    const float *x, *y; /* Each one's centre, in pixels from that of the eye's cell. */
    const float *away;  /* Its distance in cells. */
    int32_t width, height;
    tw_point reach; /* The largest `x` and `y` of any in reach. */
    /* From a cell's index to its neighbours', by (column & 1) + 2 * (row & 1). */
    int32_t steps[4][8];
    uint32_t step_count;
} tw_surroundings;

/* sight.py packs these fields in this order. */
typedef struct {
    double x, y, center_x, center_y;  /* The eye, and the centre of its cell. */
    float radius;                     /* In cells. */
    int32_t left, top, width, height; /* The part of the surroundings to look at. */
    uint8_t upper;
    uint8_t past_corners; /* A line that only grazes a corner goes on, for one more cell. */
} tw_eye;

/* Write 1 or 0 for each cell of the part: whether its centre is in sight, or is in something opaque
 * and beside a nearer cell that is in sight. */
TW_API int32_t tw_field_of_view(tw_space *space, const tw_surroundings *cells, const tw_eye *eye,
                                uint8_t *seen);

/* Write the outline of what a lamp lights, as x and y from the lamp for each of up to `rays`
 * corners. Light goes `depth` pixels into what stops it. Returns the number of corners: 0 for no
 * shadow. */
TW_API int32_t tw_outline_light(tw_space *space, double x, double y, float radius, float depth,
                                uint8_t upper, float *outline, int32_t rays);
