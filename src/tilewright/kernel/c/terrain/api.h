/* Height fields in 3D: x runs right, y up and z away, and a tile is one unit across. */
#pragma once
#include "../export.h"

/* Seen from its front, the corners run clockwise. */
typedef struct {
    float corners[3][3];
} tw_triangle;

/* A triangle's colour is (ambient + direct * sunlight) * shade, from 0 to 255 as blue, green, red.
 * Shade is given at each corner. Sunlight comes from the light map if `shadowed`, else it is 1. */
typedef struct {
    float ambient[3], direct[3], shade[3];
    int32_t shadowed;
    int32_t tile; /* An index into the marks, or -1. */
} tw_finish;

/* Sunlight on the ground seen from above, 0 to 255, with `density` texels to a unit. */
typedef struct {
    uint8_t *texels;
    int32_t width, depth;
    float density;
} tw_light_map;

typedef struct {
    const tw_triangle *triangles;
    const tw_finish *finishes;
    int32_t count;
    int32_t hidden_from, hidden_to; /* These triangles are left out. */
    const uint8_t *marks;           /* Red, green, blue and strength for each tile. */
    int32_t mark_count;
    tw_light_map light;
    double eye[3];
    double lens[3][3]; /* Takes a point less the eye to (column * depth, row * depth, depth). */
    const float *sky;  /* Blue, green, red and alpha for each row. */
    float haze_start, haze_rate;
} tw_vista;

/* An object: a run of triangles and the box round them. */
typedef struct {
    double low[3], high[3];
    int32_t first, count;
} tw_solid;

typedef struct {
    const double *altitudes; /* [depth + 1][width + 1] */
    int32_t width, depth;
    const tw_solid *solids;
    int32_t solid_count;
    const tw_triangle *triangles;
    int32_t triangle_count;
} tw_land;

typedef struct {
    double along; /* The fraction of the way from start to end; infinite if nothing was met. */
    int32_t x, z; /* The tile, if it was the ground. */
    int32_t solid;
} tw_meeting;

/* Draws 0xAARRGGBB pixels, `pitch` to a row. Returns 0 if memory ran out. */
TW_API int tw_draw_vista(const tw_vista *vista, uint32_t *pixels, int32_t width, int32_t height,
                         int32_t pitch);

/* Fills the light map for the first `ground_count` triangles, in the shadows of all of them. `sun`
 * points at the sun, which is above the horizon. Returns 0 if memory ran out. */
TW_API int tw_bake_sunlight(const tw_triangle *triangles, int32_t count, int32_t ground_count,
                            const double *sun, const tw_light_map *light);

/* Finds what each segment meets first. A solid whose box holds either end is passed through. */
TW_API void tw_trace(const tw_land *land, const double *starts, const double *ends, int32_t count,
                     tw_meeting *meetings);
