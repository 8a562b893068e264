/* Which points of a row a triangle covers.
 *
 * Corners are homogeneous (x * w, y * w, w), after Olano and Greer, "Triangle Scan Conversion using
 * 2D Homogeneous Coordinates" (1997), so a triangle that passes behind the eye needs no clipping.
 * Neighbours work out exactly the same crossings for an edge they share, which leaves no cracks. */
#pragma once
#include "../export.h"
#include <math.h>

typedef float float4 __attribute__((ext_vector_type(4)));
typedef int32_t int4 __attribute__((ext_vector_type(4)));
typedef uint32_t word4 __attribute__((ext_vector_type(4)));

typedef struct {
    double x, y, z;
} vector;

INLINE vector minus(vector a, vector b) { return (vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
INLINE vector from_floats(const float *p) { return (vector){p[0], p[1], p[2]}; }
INLINE vector from_doubles(const double *p) { return (vector){p[0], p[1], p[2]}; }

INLINE double least(double a, double b) { return a < b ? a : b; }
INLINE double most(double a, double b) { return a > b ? a : b; }
/* Gives `low` for NaN, so the result is always safe as an index. */
INLINE double within(double value, double low, double high) {
    return least(most(value, low), high);
}

INLINE float4 clamped(float4 value, float low, float high) {
    return __builtin_elementwise_minnum(__builtin_elementwise_maxnum(value, (float4)low),
                                        (float4)high);
}

/* Edge i crosses row y at x = slope[i] * y + offset[i], with the inside to its right if it opens.
 */
typedef struct {
    float slope[3], offset[3];
    int32_t opens[3]; /* All ones or all zeros. */
} outline;

/* Dotted with (x, y, 1), `of[i]` is corner i's share of that point, divided by the point's w. */
typedef struct {
    vector of[3];
} shares;

/* Positive if the corners run clockwise with y downwards. */
INLINE double winding(const vector corner[3]) {
    return dot(corner[0], cross(corner[1], corner[2]));
}

/* `turn` is the corners' winding, and is not zero. */
INLINE void trace_outline(const vector corner[3], double turn, outline *edges, shares *weights) {
    double scale = 1 / turn;
    for (int i = 0; i < 3; i++) {
        vector edge = cross(corner[(i + 1) % 3], corner[(i + 2) % 3]);
        weights->of[i] = (vector){edge.x * scale, edge.y * scale, edge.z * scale};
        double across = edge.x != 0 ? edge.x : edge.y * 1e-20; /* Tilts a level edge. */
        edges->slope[i] = -edge.y / across;
        edges->offset[i] = -edge.z / across;
        edges->opens[i] = -((across > 0) == (turn > 0));
    }
}

/* The plane of a value that is `a`, `b` and `c` at the corners, divided by w. */
INLINE vector blend(const shares *weights, double a, double b, double c) {
    const vector *of = weights->of;
    return (vector){a * of[0].x + b * of[1].x + c * of[2].x,
                    a * of[0].y + b * of[1].y + c * of[2].y,
                    a * of[0].z + b * of[1].z + c * of[2].z};
}

typedef struct {
    int32_t from, to;
} span;

typedef struct {
    int4 from, to;
} spans;

/* For four rows, the columns c from 0 to `width` whose points (c + shift, y) are inside. */
INLINE spans spans_at(const outline *edges, float4 y, float4 shift, int32_t width) {
    float4 left = -INFINITY, right = INFINITY;
    for (int i = 0; i < 3; i++) {
        float4 x = edges->slope[i] * y + edges->offset[i];
        int4 opens = edges->opens[i];
        left = (opens & (x > left)) ? x : left;
        right = (~opens & (x < right)) ? x : right;
    }
    left = __builtin_elementwise_ceil(clamped(left - shift, 0, width));
    right = __builtin_elementwise_ceil(clamped(right - shift, 0, width));
    return (spans){__builtin_convertvector(left, int4), __builtin_convertvector(right, int4)};
}

/* The columns whose middles are inside. */
INLINE span span_at(const outline *edges, int32_t row, int32_t width) {
    spans columns = spans_at(edges, row + .5f, .5f, width);
    return (span){columns.from.x, columns.to.x};
}

/* The rows, from 0 to `height`, that the triangle may touch. */
INLINE span rows_of(const vector corner[3], int32_t height) {
    double top = INFINITY, bottom = -INFINITY;
    for (int i = 0; i < 3; i++) {
        if (!(corner[i].z > 0)) return (span){0, height};
        top = least(top, corner[i].y / corner[i].z);
        bottom = most(bottom, corner[i].y / corner[i].z);
    }
    return (span){(int32_t)within(top, 0, height), (int32_t)ceil(within(bottom, 0, height))};
}
