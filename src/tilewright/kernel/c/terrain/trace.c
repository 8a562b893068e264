/* Straight lines through a height field and its objects. */
#include "api.h"
#include "spans.h"

/* A line that only grazes the ground passes. */
static const double GRAZE = 1e-7;

typedef struct {
    double from, to;
} stretch;

/* The part of `along` in which start + t * step is between `low` and `high`. */
INLINE stretch between(stretch along, double start, double step, double low, double high) {
    if (step == 0) return start >= low && start <= high ? along : (stretch){1, 0};
    double a = (low - start) / step, b = (high - start) / step;
    return (stretch){most(along.from, least(a, b)), least(along.to, most(a, b))};
}

/* A tile's corners, anticlockwise from the front left. It folds along its more level diagonal. */
typedef struct {
    double a, b, c, d;
} tile;

INLINE int folds_from_a(tile t) { return fabs(t.a - t.c) <= fabs(t.b - t.d); }

INLINE double altitude(tile t, double u, double v) {
    if (folds_from_a(t))
        return u >= v ? t.a + (t.b - t.a) * u + (t.c - t.b) * v
                      : t.a + (t.c - t.d) * u + (t.d - t.a) * v;
    return u + v <= 1 ? t.a + (t.b - t.a) * u + (t.d - t.a) * v
                      : t.c + (t.d - t.c) * (1 - u) + (t.b - t.c) * (1 - v);
}

/* `start` is measured from the tile's anchor. The line's clearance changes evenly on each side of
 * the fold, so three points settle it. */
static double meet_tile(tile t, vector start, vector step, stretch along) {
    double fold = folds_from_a(t) ? (start.z - start.x) / (step.x - step.z)
                                  : (1 - start.x - start.z) / (step.x + step.z);
    double stops[3] = {along.from, within(fold, along.from, along.to), along.to}, before = 0;
    for (int i = 0; i < 3; i++) {
        double at = stops[i];
        double clearance =
            start.y + at * step.y - altitude(t, start.x + at * step.x, start.z + at * step.z);
        if (clearance < -GRAZE)
            return i ? stops[i - 1] + (at - stops[i - 1]) * before / (before - clearance) : at;
        before = most(clearance, 0);
    }
    return INFINITY;
}

/* Visits tiles in order, as in Amanatides and Woo, "A Fast Voxel Traversal Algorithm" (1987). */
static tw_meeting meet_ground(const tw_land *land, vector start, vector step) {
    const tw_meeting nothing = {INFINITY, -1, -1, -1};
    stretch over = between((stretch){0, 1}, start.x, step.x, 0, land->width);
    over = between(over, start.z, step.z, 0, land->depth);
    if (!(over.from <= over.to) || land->width < 1 || land->depth < 1) return nothing;
    int32_t x = (int32_t)within(start.x + over.from * step.x, 0, land->width - 1);
    int32_t z = (int32_t)within(start.z + over.from * step.z, 0, land->depth - 1);
    while (x >= 0 && x < land->width && z >= 0 && z < land->depth) {
        double leaves_x = step.x != 0 ? (x + (step.x > 0) - start.x) / step.x : INFINITY;
        double leaves_z = step.z != 0 ? (z + (step.z > 0) - start.z) / step.z : INFINITY;
        stretch here = {over.from, within(least(leaves_x, leaves_z), over.from, over.to)};
        const double *front = land->altitudes + (size_t)z * ((size_t)land->width + 1) + x;
        const double *back = front + land->width + 1;
        tile corners = {front[0], front[1], back[1], back[0]};
        double along = meet_tile(corners, minus(start, (vector){x, 0, z}), step, here);
        if (along < INFINITY) return (tw_meeting){along, x, z, -1};
        if (here.to >= over.to) break;
        over.from = here.to;
        if (leaves_x < leaves_z)
            x += step.x > 0 ? 1 : -1;
        else
            z += step.z > 0 ? 1 : -1;
    }
    return nothing;
}

/* Moller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997). */
static double meet_triangle(const tw_triangle *triangle, vector start, vector step) {
    vector a = from_floats(triangle->corners[0]), from_a = minus(start, a);
    vector ab = minus(from_floats(triangle->corners[1]), a);
    vector ac = minus(from_floats(triangle->corners[2]), a);
    vector p = cross(step, ac), q = cross(from_a, ab);
    double scale = 1 / dot(ab, p);
    double u = dot(from_a, p) * scale, v = dot(step, q) * scale, along = dot(ac, q) * scale;
    int inside = u >= -GRAZE && v >= -GRAZE && u + v <= 1 + GRAZE;
    return inside && along >= 0 && along <= 1 ? along : INFINITY;
}

static double meet_solid(const tw_land *land, const tw_solid *solid, const double *start,
                         const double *end) {
    stretch inside = {-INFINITY, INFINITY};
    for (int i = 0; i < 3; i++) {
        inside = between(inside, start[i], end[i] - start[i], solid->low[i], solid->high[i]);
        if (inside.from > inside.to) return INFINITY;
    }
    if (inside.from <= 0 || inside.to >= 1) return INFINITY;
    if (solid->first < 0 || solid->count > land->triangle_count - solid->first) return INFINITY;
    vector from = from_doubles(start), step = minus(from_doubles(end), from);
    double nearest = INFINITY;
    for (int32_t i = 0; i < solid->count; i++)
        nearest = least(nearest, meet_triangle(&land->triangles[solid->first + i], from, step));
    return nearest;
}

void tw_trace(const tw_land *land, const double *starts, const double *ends, int32_t count,
              tw_meeting *meetings) {
    for (int32_t i = 0; i < count; i++) {
        const double *start = starts + 3 * (size_t)i, *end = ends + 3 * (size_t)i;
        vector from = from_doubles(start);
        meetings[i] = meet_ground(land, from, minus(from_doubles(end), from));
        for (int32_t s = 0; s < land->solid_count; s++) {
            double along = meet_solid(land, &land->solids[s], start, end);
            if (along < meetings[i].along) meetings[i] = (tw_meeting){along, -1, -1, s};
        }
    }
}
