#include "nearby.h"

enum { LEG = 96, SHARED_SIDE = 1024 };

typedef struct {
    double x, y, dx, dy;
} ray;

/* Narrow the shares of the way for which the ray is between two lines. */
static bool cross(double from, double by, int32_t low, int32_t high, double *enter, double *leave,
                  bool *later) {
    *later = false;
    if (by == 0) return low <= from && from < high;
    const double first = ((by > 0 ? low : high) - from) / by,
                 last = ((by > 0 ? high : low) - from) / by;
    if (first >= *enter) *enter = first, *later = true;
    if (last < *leave) *leave = last;
    return true;
}

/* Lower `share` to the nearest hit. Touching a corner is a hit, so that none slips between two. */
static void trace(nearby *near, ray line, uint32_t stops, bool upper, double *share,
                  tw_report *hit) {
    const uint32_t opaque = stops | (upper ? TW_SOLID_UPPER : 0);
    for (uint32_t i = 0; i < near->count; i++) {
        const piece *found = &near->pieces[i];
        const rect r = found->area;
        double enter = 0, leave = 2;
        bool by_x, by_y;
        if (!(found->flags & opaque) ||
            !cross(line.x, line.dx, r.left, r.right, &enter, &leave, &by_x) ||
            !cross(line.y, line.dy, r.top, r.bottom, &enter, &leave, &by_y) || enter > leave ||
            leave <= 0 || enter >= *share)
            continue;
        if (near->flags & (TW_PASSABLE | DECK) && !(found->flags & TW_SOLID_UPPER)) {
            const int64_t x = greater(
                lesser((int64_t)__builtin_floor(line.x + line.dx * enter), r.right - 1), r.left);
            const int64_t y = greater(
                lesser((int64_t)__builtin_floor(line.y + line.dy * enter), r.bottom - 1), r.top);
            uint32_t flags = 0;
            for (uint32_t other = 0; other < near->count; other++)
                flags |= meets(near->pieces[other].area, rect_at(x, y, 1, 1))
                             ? near->pieces[other].flags
                             : 0;
            if (flags & (TW_PASSABLE | (upper ? DECK : 0))) continue;
        }
        *share = enter;
        *hit = (tw_report){0,
                           TW_BUMPED,
                           found->source,
                           found->x,
                           found->y,
                           by_x && !by_y ? (line.dx > 0 ? -1 : 1) : 0,
                           by_y ? (line.dy > 0 ? -1 : 1) : 0,
                           found->flags};
    }
}

static rect pixel_near(double x, double y) {
    const double far = FARTHEST - 2;
    x = x > -far ? (x < far ? x : far) : -far, y = y > -far ? (y < far ? y : far) : -far;
    return rect_at((int64_t)__builtin_floor(x) - 1, (int64_t)__builtin_floor(y) - 1, 3, 3);
}

/* A long ray is followed a leg at a time, and only while it is over the map. */
static void trace_in_legs(nearby *near, ray line, uint32_t stops, bool upper, double *share,
                          tw_report *hit) {
    const tw_span in = near->space->bounds;
    double at = 0, leave = 1;
    bool later;
    if (!cross(line.x, line.dx, bounded(in.left) - LEG, bounded(in.right) + LEG, &at, &leave,
               &later) ||
        !cross(line.y, line.dy, bounded(in.top) - LEG, bounded(in.bottom) + LEG, &at, &leave,
               &later))
        return;
    const double leg = LEG / (__builtin_fabs(line.dx) + __builtin_fabs(line.dy) + 1);
    for (; at < leave && at <= *share && at + leg > at && !near->failed; at += leg) {
        const double end = __builtin_fmin(at + leg, leave);
        gather(near, around(pixel_near(line.x + line.dx * at, line.y + line.dy * at),
                            pixel_near(line.x + line.dx * end, line.y + line.dy * end)));
        trace(near, line, stops, upper, share, hit);
    }
}

int32_t tw_cast(tw_space *space, double x, double y, const double *ends, double *shares,
                uint32_t count, uint32_t stops, uint8_t upper) {
    nearby near = nothing_near(space, NULL, false);
    rect all = pixel_near(x, y);
    for (size_t i = 0; i < count; i++) all = around(all, pixel_near(ends[2 * i], ends[2 * i + 1]));
    const bool shared =
        count > 8 && all.right - all.left < SHARED_SIDE && all.bottom - all.top < SHARED_SIDE;
    if (shared) gather(&near, all);
    space->report_count = 0;
    for (size_t i = 0; i < count && !near.failed; i++) {
        const ray line = {x, y, ends[2 * i] - x, ends[2 * i + 1] - y};
        tw_report hit = {.what = TW_ARRIVED};
        shares[i] = 1;
        if (__builtin_isfinite(line.dx + line.dy))
            (shared ? trace : trace_in_legs)(&near, line, stops, upper, &shares[i], &hit);
        add_report(&near, hit);
    }
    return near.failed ? TW_AGAIN : (int32_t)count;
}
