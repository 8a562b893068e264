/* Rays, against the exact edges of spans. */
#include "slabs.h"

enum { LEG = 96, SHARED_SIDE = 1024 };

/* Skip the start of a passage for as long as pieces with `flags` cover it. False if that is all. */
static bool skip_covered(const broadphase *near, ray line, uint32_t flags, passage *part) {
    for (uint32_t i = 0; i < near->count; i++) {
        passage cover;
        if (!(near->pieces[i].flags & flags) || !goes_through(line, near->pieces[i].area, &cover) ||
            cover.enter > part->enter || cover.leave < part->enter)
            continue;
        if (cover.leave >= part->leave) return false;
        if (cover.leave > part->enter) part->enter = cover.leave, i = -1; /* Look again. */
    }
    return true;
}

/* Lower `share` to the nearest hit in a leg of the way. Touching a corner is a hit, so that no ray
 * slips between two. */
static void trace(broadphase *near, ray line, uint32_t collision_mask, bool upper, passage leg,
                  double *share, tw_report *hit) {
    const uint32_t opaque = collision_mask | (upper ? TW_SOLID_UPPER : 0);
    const uint32_t cancels = near->flags & (TW_PASSABLE | (upper ? DECK : 0));
    for (const piece *found = near->pieces; found < near->pieces + near->count; found++) {
        passage part;
        if (!(found->flags & opaque) || !goes_through(line, found->area, &part)) continue;
        if (part.leave < leg.enter) continue;
        part.enter = __builtin_fmax(part.enter, leg.enter);
        const bool firm = !cancels || found->flags & opaque & TW_SOLID_UPPER;
        if (!firm && !skip_covered(near, line, cancels, &part)) continue;
        if (part.enter >= *share || part.enter > leg.leave) continue;
        *share = part.enter;
        *hit = (tw_report){0,        TW_BUMPED,     found->source, found->x,
                           found->y, part.normal.x, part.normal.y, found->flags};
    }
}

static rect pixel_near(double x, double y) {
    return rect_at(floor_of(x) - 1, floor_of(y) - 1, 3, 3);
}

/* A long ray is followed a leg at a time, and only while it is over the map. */
static void trace_in_legs(broadphase *near, ray line, uint32_t collision_mask, bool upper,
                          double *share, tw_report *hit) {
    const tw_span in = near->space->bounds;
    const rect map = {bounded(in.left) - LEG, bounded(in.top) - LEG, bounded(in.right) + LEG,
                      bounded(in.bottom) + LEG};
    passage over;
    if (!goes_through(line, map, &over)) return;
    const double leave = __builtin_fmin(over.leave, 1);
    const double leg = LEG / (__builtin_fabs(line.dx) + __builtin_fabs(line.dy) + 1);
    for (double at = over.enter; at < leave && at <= *share && at + leg > at && !near->failed;
         at += leg) {
        const double end = __builtin_fmin(at + leg, leave);
        gather(near, around(pixel_near(line.x + line.dx * at, line.y + line.dy * at),
                            pixel_near(line.x + line.dx * end, line.y + line.dy * end)));
        trace(near, line, collision_mask, upper, (passage){.enter = at, .leave = end}, share, hit);
    }
}

int32_t tw_cast(tw_space *space, double x, double y, const double *ends, double *shares,
                uint32_t count, uint32_t collision_mask, uint8_t upper) {
    broadphase near = nothing_near(space, NULL, false);
    rect all = pixel_near(x, y);
    for (size_t i = 0; i < count; i++) all = around(all, pixel_near(ends[2 * i], ends[2 * i + 1]));
    const bool shared =
        count > 8 && all.right - all.left < SHARED_SIDE && all.bottom - all.top < SHARED_SIDE;
    if (shared) gather(&near, all);
    space->report_count = 0;
    for (size_t i = 0; i < count && !near.failed; i++) {
        const ray line = {x, y, ends[2 * i] - x, ends[2 * i + 1] - y, 0, 0};
        tw_report hit = {.what = TW_ARRIVED};
        shares[i] = 1;
        const bool finite = __builtin_isfinite(line.dx + line.dy);
        if (finite && shared)
            trace(&near, line, collision_mask, upper, (passage){.leave = 1}, &shares[i], &hit);
        if (finite && !shared) trace_in_legs(&near, line, collision_mask, upper, &shares[i], &hit);
        add_report(&near, hit);
    }
    return near.failed ? TW_AGAIN : (int32_t)count;
}
