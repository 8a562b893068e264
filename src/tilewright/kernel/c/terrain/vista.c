/* Draws a row at a time: first which face is nearest at four points in each pixel, then the colour
 * of each face that won. Edges come out smooth, and nothing hidden is shaded. */
#include "api.h"
#include "spans.h"
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 4, SKY = 0 };
/* A rotated grid: each sample has a row and a column of its own. */
static const float4 SAMPLE_X = {0.375f, 0.875f, 0.125f, 0.625f};
static const float4 SAMPLE_Y = {0.125f, 0.375f, 0.625f, 0.875f};

/* A triangle on the screen. Its planes give (1, light map x, light map z, shade) / depth. */
typedef struct {
    float4 per_column, per_row, at_origin;
    float4 ambient, direct;
    outline edges;
    int32_t shadowed, end_row, next;
} face;

/* One row's samples. Each array has room for a vector that starts at the last column. */
typedef struct {
    float *nearness[SAMPLES];
    int32_t *winner[SAMPLES];
} row_samples;

static int out_of_view(const vector corner[3], int32_t width, int32_t height) {
    int beyond = ~0;
    for (int i = 0; i < 3; i++) {
        vector c = corner[i];
        beyond &= (c.z <= 0) | (c.x < 0) << 1 | (c.x > c.z * width) << 2 | (c.y < 0) << 3 |
                  (c.y > c.z * height) << 4;
    }
    return beyond;
}

static void paint(face *out, const tw_vista *vista, const tw_finish *finish) {
    const float *a = finish->ambient, *d = finish->direct;
    out->ambient = (float4){a[0], a[1], a[2], 0};
    out->direct = (float4){d[0], d[1], d[2], 0};
    out->shadowed = finish->shadowed;
    if (finish->tile < 0 || finish->tile >= vista->mark_count) return;
    const uint8_t *mark = vista->marks + 4 * (size_t)finish->tile;
    float strength = mark[3] / 255.f;
    out->ambient += ((float4){mark[2], mark[1], mark[0], 0} - out->ambient) * strength;
    out->direct *= 1 - strength;
}

/* Returns the face's first row, or -1 if it cannot be seen. */
static int32_t project(face *out, const tw_vista *vista, int32_t index, int32_t width,
                       int32_t height) {
    const float (*world)[3] = vista->triangles[index].corners;
    vector corner[3];
    for (int i = 0; i < 3; i++) {
        vector p = minus(from_floats(world[i]), from_doubles(vista->eye));
        corner[i] =
            (vector){dot(from_doubles(vista->lens[0]), p), dot(from_doubles(vista->lens[1]), p),
                     dot(from_doubles(vista->lens[2]), p)};
    }
    double turn = winding(corner);
    if (!(turn > 0) || out_of_view(corner, width, height)) return -1;
    span rows = rows_of(corner, height);
    if (rows.from >= rows.to) return -1;

    const tw_finish *finish = &vista->finishes[index];
    shares weights;
    trace_outline(corner, turn, &out->edges, &weights);
    out->per_column = out->per_row = out->at_origin = 0;
    for (int i = 0; i < 3; i++) {
        float density = vista->light.density;
        float4 value = {1, world[i][0] * density - .5f, world[i][2] * density - .5f,
                        finish->shade[i]};
        out->per_column += value * (float)weights.of[i].x;
        out->per_row += value * (float)weights.of[i].y;
        out->at_origin += value * (float)weights.of[i].z;
    }
    paint(out, vista, finish);
    out->end_row = rows.to;
    return rows.from;
}

static void cover(const row_samples *samples, const face *f, int32_t id, int32_t row,
                  int32_t width) {
    float4 y = (float)row + SAMPLE_Y;
    float step = f->per_column.x;
    float4 starts = f->at_origin.x + f->per_row.x * y + step * SAMPLE_X;
    spans columns = spans_at(&f->edges, y, SAMPLE_X, width);
#pragma clang loop unroll(full)
    for (int s = 0; s < SAMPLES; s++) {
        float *nearness = samples->nearness[s];
        int32_t *winner = samples->winner[s];
        for (int32_t x = columns.from[s]; x < columns.to[s]; x += 4) {
            int4 at = x + (int4){0, 1, 2, 3}, owner;
            float4 ours = starts[s] + step * __builtin_convertvector(at, float4), theirs;
            memcpy(&theirs, nearness + x, sizeof theirs);
            memcpy(&owner, winner + x, sizeof owner);
            int4 wins = (ours > theirs) & (at < columns.to[s]);
            theirs = wins ? ours : theirs;
            owner = wins ? (int4)id : owner;
            memcpy(nearness + x, &theirs, sizeof theirs);
            memcpy(winner + x, &owner, sizeof owner);
        }
    }
}

INLINE float4 sunlight(const tw_light_map *light, float4 x, float4 z) {
    x = clamped(x, 0, light->width - 1.01f);
    z = clamped(z, 0, light->depth - 1.01f);
    int4 column = __builtin_convertvector(x, int4), row = __builtin_convertvector(z, int4);
    int4 index = row * light->width + column, near, far;
    for (int i = 0; i < 4; i++) {
        const uint8_t *texel = light->texels + index[i];
        near[i] = texel[0] | texel[1] << 8;
        far[i] = texel[light->width] | texel[light->width + 1] << 8;
    }
    x -= __builtin_convertvector(column, float4);
    z -= __builtin_convertvector(row, float4);
    float4 a = __builtin_convertvector(near & 255, float4);
    float4 b = __builtin_convertvector(near >> 8, float4);
    float4 d = __builtin_convertvector(far & 255, float4);
    float4 c = __builtin_convertvector(far >> 8, float4);
    float4 front = a + (b - a) * x, back = d + (c - d) * x;
    return (front + (back - front) * z) * (1 / 255.f);
}

/* A face's pixels at four points. */
INLINE word4 shade(const tw_vista *vista, const face *f, float4 x, float4 y, const float *sky) {
#define PLANE(lane) (f->at_origin.lane + f->per_row.lane * y + f->per_column.lane * x)
    float4 depth = 1 / PLANE(x), sun = 1;
    if (f->shadowed) sun = sunlight(&vista->light, PLANE(y) * depth, PLANE(z) * depth);
    float4 haze = clamped((depth - vista->haze_start) * vista->haze_rate, 0, 0.6f);
    float4 clear = PLANE(w) * depth * (1 - haze);
#undef PLANE
    word4 pixels = 0xFF000000;
    for (int c = 0; c < 3; c++) {
        float4 level = (f->ambient[c] + f->direct[c] * sun) * clear + sky[c] * haze;
        pixels |= __builtin_convertvector(clamped(level, 0, 255), word4) << 8 * c;
    }
    return pixels;
}

/* A pixel that several faces share: the mean of its samples. */
static uint32_t mixed(const tw_vista *vista, const face *faces, int4 winners, int32_t x,
                      int32_t row, const float *sky, uint32_t sky_pixel) {
    word4 colours = sky_pixel;
    for (int s = 0; s < SAMPLES; s++) {
        int32_t id = winners[s];
        if (id == SKY) continue;
        word4 own = shade(vista, &faces[id], SAMPLE_X + (float)x, SAMPLE_Y + (float)row, sky);
        colours = winners == id ? own : colours;
        winners = winners == id ? (int4)SKY : winners;
    }
    uint32_t even = __builtin_reduce_add(colours & 0x00FF00FF);
    uint32_t odd = __builtin_reduce_add(colours >> 8 & 0x00FF00FF);
    return (even >> 2 & 0x00FF00FF) | (odd << 6 & 0xFF00FF00);
}

static void resolve(const tw_vista *vista, const face *faces, const row_samples *samples,
                    int32_t row, uint32_t *pixels, int32_t width) {
    const float *sky = vista->sky + 4 * (size_t)row;
    word4 level =
        __builtin_convertvector(clamped((float4){sky[0], sky[1], sky[2], 255}, 0, 255), word4);
    uint32_t sky_pixel = __builtin_reduce_or(level << (word4){0, 8, 16, 24});
    for (int32_t x = 0; x < width;) {
        int4 winners[SAMPLES];
        for (int s = 0; s < SAMPLES; s++) memcpy(&winners[s], samples->winner[s] + x, sizeof(int4));
        int32_t id = winners[0].x;
        int4 whole =
            (winners[0] == id) & (winners[1] == id) & (winners[2] == id) & (winners[3] == id);
        if (!whole.x) {
            int4 own = {id, winners[1].x, winners[2].x, winners[3].x};
            pixels[x] = mixed(vista, faces, own, x, row, sky, sky_pixel);
            x++;
            continue;
        }
        word4 run = sky_pixel;
        if (id != SKY)
            run = shade(vista, &faces[id], (float)x + (float4){.5f, 1.5f, 2.5f, 3.5f}, row + .5f,
                        sky);
        /* Any of the four that another face has a share in is written again. */
        if (x + 4 <= width)
            memcpy(pixels + x, &run, sizeof run);
        else
            memcpy(pixels + x, &run, sizeof *pixels * (size_t)(width - x));
        x += __builtin_reduce_and(whole) ? 4 : !whole.y ? 1 : !whole.z ? 2 : 3;
    }
}

/* Lists each face that can be seen under its first row. Face 0 is the sky, and ends a list. */
static void sort_by_row(const tw_vista *vista, face *faces, int32_t *starting, int32_t width,
                        int32_t height) {
    int32_t id = 1;
    for (int32_t i = 0; i < vista->count; i++) {
        if (i >= vista->hidden_from && i < vista->hidden_to) continue;
        int32_t row = project(&faces[id], vista, i, width, height);
        if (row < 0) continue;
        faces[id].next = starting[row];
        starting[row] = id++;
    }
}

int tw_draw_vista(const tw_vista *vista, uint32_t *pixels, int32_t width, int32_t height,
                  int32_t pitch) {
    if (width <= 0 || height <= 0 || vista->count < 0) return 1;
    if (vista->light.width < 2 || vista->light.depth < 2) return 1;
    size_t stride = (size_t)width + 4, sample_bytes = 2 * SAMPLES * stride * sizeof(float);
    face *faces = malloc(sizeof *faces * ((size_t)vista->count + 1));
    int32_t *starting = calloc((size_t)height, sizeof *starting);
    float *scratch = malloc(sample_bytes);
    int enough = faces && starting && scratch;
    if (enough) {
        row_samples samples;
        for (int s = 0; s < SAMPLES; s++) {
            samples.nearness[s] = scratch + 2 * s * stride;
            samples.winner[s] = (int32_t *)(samples.nearness[s] + stride);
        }
        sort_by_row(vista, faces, starting, width, height);
        int32_t active = SKY;
        for (int32_t row = 0; row < height; row++) {
            memset(scratch, 0, sample_bytes);
            int32_t *link = &active;
            while (*link != SKY) {
                if (faces[*link].end_row > row)
                    link = &faces[*link].next;
                else
                    *link = faces[*link].next;
            }
            *link = starting[row];
            for (int32_t id = active; id != SKY; id = faces[id].next)
                cover(&samples, &faces[id], id, row, width);
            resolve(vista, faces, &samples, row, pixels + (ptrdiff_t)row * pitch, width);
        }
    }
    free(faces);
    free(starting);
    free(scratch);
    return enough;
}
