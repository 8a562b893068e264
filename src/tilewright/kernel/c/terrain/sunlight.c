/* Shadows on the ground. Sliding every point along its sunbeam to y = 0 gives a flat chart of the
 * beams. The chart holds the height at which each is stopped, and ground below that is in shade. */
#include "api.h"
#include "spans.h"
#include <stdlib.h>
#include <string.h>

enum { CHART_SIDE = 1536, BLURS = 2 };

typedef struct {
    double slide_x, slide_z, left, front, density;
    int32_t width, depth;
    float *stopped;
} chart;

INLINE vector on_chart(const chart *beams, const float *p) {
    return (vector){(p[0] - p[1] * beams->slide_x - beams->left) * beams->density,
                    (p[2] - p[1] * beams->slide_z - beams->front) * beams->density, 1};
}

static chart chart_for(const tw_triangle *triangles, int32_t count, const double *sun,
                       double density) {
    chart beams = {.slide_x = sun[0] / sun[1], .slide_z = sun[2] / sun[1], .density = 1};
    double left = INFINITY, right = -INFINITY, front = INFINITY, back = -INFINITY;
    for (int32_t t = 0; t < count; t++) {
        for (int i = 0; i < 3; i++) {
            vector p = on_chart(&beams, triangles[t].corners[i]);
            left = least(left, p.x), right = most(right, p.x);
            front = least(front, p.y), back = most(back, p.y);
        }
    }
    beams.left = left, beams.front = front;
    beams.density = least(density, CHART_SIDE / most(right - left, back - front));
    beams.width = 1 + (int32_t)within((right - left) * beams.density, 0, CHART_SIDE);
    beams.depth = 1 + (int32_t)within((back - front) * beams.density, 0, CHART_SIDE);
    return beams;
}

/* Only faces turned from the sun stop a beam, so a sunlit face never shadows itself. */
static void cast_shadow(const chart *beams, const tw_triangle *triangle) {
    const float (*p)[3] = triangle->corners;
    vector corner[3] = {on_chart(beams, p[0]), on_chart(beams, p[1]), on_chart(beams, p[2])};
    double turn = winding(corner);
    if (!(turn > 0)) return;
    outline edges;
    shares weights;
    trace_outline(corner, turn, &edges, &weights);
    vector height = blend(&weights, p[0][1], p[1][1], p[2][1]);
    span rows = rows_of(corner, beams->depth);
    for (int32_t row = rows.from; row < rows.to; row++) {
        span columns = span_at(&edges, row, beams->width);
        float *stopped = beams->stopped + (size_t)row * beams->width;
        float start = dot(height, (vector){columns.from + .5, row + .5, 1}), step = height.x;
        for (int32_t x = columns.from; x < columns.to; x++)
            stopped[x] = fmaxf(stopped[x], start + step * (x - columns.from));
    }
}

/* Marks a face that is turned to the sun in `facing`, and its lit part in the light map. */
static void light_ground(const chart *beams, const tw_triangle *triangle, const tw_light_map *light,
                         uint8_t *facing) {
    const float (*p)[3] = triangle->corners;
    vector corner[3], charted[3];
    for (int i = 0; i < 3; i++) {
        corner[i] = (vector){p[i][0] * light->density, p[i][2] * light->density, 1};
        charted[i] = on_chart(beams, p[i]);
    }
    double turn = winding(corner);
    if (turn == 0 || winding(charted) > 0) return;
    outline edges;
    shares weights;
    trace_outline(corner, turn, &edges, &weights);
    vector u = blend(&weights, charted[0].x, charted[1].x, charted[2].x);
    vector v = blend(&weights, charted[0].y, charted[1].y, charted[2].y);
    double lift = 1.5 / beams->density; /* Covers the rounding to the chart's texels. */
    vector height = blend(&weights, p[0][1] + lift, p[1][1] + lift, p[2][1] + lift);
    span rows = rows_of(corner, light->depth);
    for (int32_t row = rows.from; row < rows.to; row++) {
        span columns = span_at(&edges, row, light->width);
        uint8_t *texels = light->texels + (size_t)row * light->width;
        if (columns.from >= columns.to) continue;
        memset(facing + (size_t)row * light->width + columns.from, 255, columns.to - columns.from);
        vector first = {columns.from + .5, row + .5, 1};
        vector at = {dot(u, first), dot(height, first), dot(v, first)};
        for (int32_t x = columns.from; x < columns.to; x++) {
            size_t beam = (size_t)within(at.z, 0, beams->depth - 1) * beams->width +
                          (size_t)within(at.x, 0, beams->width - 1);
            texels[x] = at.y >= beams->stopped[beam] ? 255 : 0;
            at = (vector){at.x + u.x, at.y + height.x, at.z + v.x};
        }
    }
}

/* Each byte becomes the mean of itself and the bytes `step` before and after it. */
static void soften(uint8_t *restrict out, const uint8_t *restrict in, size_t size, size_t step) {
    memcpy(out, in, step);
    memcpy(out + size - step, in + size - step, step);
    for (size_t i = step; i + step < size; i++)
        out[i] = (uint16_t)(in[i - step] + in[i] + in[i + step]) / 3;
}

static void blur(uint8_t *texels, uint8_t *spare, size_t width, size_t area) {
    for (int pass = 0; pass < BLURS; pass++) {
        for (size_t row = 0; row < area; row += width) soften(spare + row, texels + row, width, 1);
        soften(texels, spare, area, width);
    }
}

int tw_bake_sunlight(const tw_triangle *triangles, int32_t count, int32_t ground_count,
                     const double *sun, const tw_light_map *light) {
    if (light->width <= 0 || light->depth <= 0) return 1;
    chart beams = chart_for(triangles, count, sun, light->density);
    size_t width = light->width, area = width * light->depth;
    size_t beam_count = (size_t)beams.width * beams.depth;
    beams.stopped = malloc(sizeof(float) * beam_count);
    uint8_t *facing = calloc(area, 1), *spare = malloc(area), *texels = light->texels;
    int enough = beams.stopped && facing && spare;
    if (enough) {
        for (size_t i = 0; i < beam_count; i++) beams.stopped[i] = -INFINITY;
        for (int32_t t = 0; t < count; t++) cast_shadow(&beams, &triangles[t]);
        memset(texels, 0, area);
        for (int32_t t = 0; t < count && t < ground_count; t++)
            light_ground(&beams, &triangles[t], light, facing);
        /* Faces turned away take no part in the blur, or they would darken every ridge. */
        blur(texels, spare, width, area);
        blur(facing, spare, width, area);
        for (size_t i = 0; i < area; i++)
            texels[i] = (uint8_t)(texels[i] * 255.f / fmaxf(facing[i], 1));
    }
    free(facing);
    free(beams.stopped);
    free(spare);
    return enough;
}
