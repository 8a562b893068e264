/* Boxes swept against walls, and rays or boxes against bodies. */
#include "slabs.h"

enum { LEG = 96, MOST_BODY_LEGS = 256 };

typedef struct {
    broadphase near;
    const tw_sweep *sweep;
    double share; /* Of the nearest hit so far. */
    tw_report hit;
} cast;

static bool overlaps(const tw_sweep *sweep, rect box, passage *part) {
    const ray line = {sweep->x, sweep->y, sweep->dx, sweep->dy, sweep->width, sweep->height};
    return goes_through(line, box, part);
}

/* The pixels that the box touches between two shares of the way. */
static rect swept(const tw_sweep *sweep, double from, double to) {
    const int64_t width = floor_of(sweep->width) + 3, height = floor_of(sweep->height) + 3;
    return around(rect_at(floor_of(sweep->x + sweep->dx * from) - 1,
                          floor_of(sweep->y + sweep->dy * from) - 1, width, height),
                  rect_at(floor_of(sweep->x + sweep->dx * to) - 1,
                          floor_of(sweep->y + sweep->dy * to) - 1, width, height));
}

/* Try what is left of a wall when the pieces from `first` on that have `cancels` are cut out. */
static void try_wall(cast *run, const piece *wall, rect part, uint32_t cancels, uint32_t first) {
    passage met;
    for (uint32_t i = first;; i++) {
        if (part.left >= part.right || part.top >= part.bottom) return;
        if (!overlaps(run->sweep, part, &met) || met.enter >= run->share) return;
        const piece *pieces = run->near.pieces;
        while (cancels && i < run->near.count &&
               !(pieces[i].flags & cancels && meets(pieces[i].area, part)))
            i++;
        if (!cancels || i >= run->near.count) break;
        const rect cut = within(pieces[i].area, part);
        try_wall(run, wall, (rect){part.left, part.top, part.right, cut.top}, cancels, i + 1);
        try_wall(run, wall, (rect){part.left, cut.top, cut.left, cut.bottom}, cancels, i + 1);
        try_wall(run, wall, (rect){cut.right, cut.top, part.right, cut.bottom}, cancels, i + 1);
        part.top = cut.bottom;
    }
    run->share = met.enter;
    run->hit = (tw_report){0,       TW_BUMPED,    wall->source, wall->x,
                           wall->y, met.normal.x, met.normal.y, wall->flags};
}

static bool is_finite(const tw_sweep *sweep) {
    return __builtin_isfinite(sweep->x + sweep->y + sweep->dx + sweep->dy + sweep->width +
                              sweep->height);
}

static double length_of(const tw_sweep *sweep) {
    return __builtin_fabs(sweep->dx) + __builtin_fabs(sweep->dy) + 1;
}

static int32_t finish(cast *run, tw_sweep *sweep) {
    run->near.space->report_count = 0;
    if (run->hit.what == TW_BUMPED) add_report(&run->near, run->hit);
    if (run->near.failed) return TW_AGAIN;
    sweep->share = run->share;
    return (int32_t)run->near.space->report_count;
}

static cast begin(tw_space *space, const tw_sweep *sweep) {
    return (cast){nothing_near(space, NULL, false), sweep, sweep->share, {.what = TW_ARRIVED}};
}

int32_t tw_sweep_walls(tw_space *space, tw_sweep *sweep) {
    cast run = begin(space, sweep);
    const tw_span in = space->bounds;
    const rect map = {bounded(in.left) - LEG, bounded(in.top) - LEG, bounded(in.right) + LEG,
                      bounded(in.bottom) + LEG};
    passage over;
    if (!is_finite(sweep) || !overlaps(sweep, map, &over)) return finish(&run, sweep);
    const uint32_t walls = TW_SOLID | (sweep->upper ? TW_SOLID_UPPER : 0);
    const double leg = LEG / length_of(sweep);
    for (double at = over.enter; at < over.leave && at < run.share && at + leg > at; at += leg) {
        gather(&run.near, swept(sweep, at, __builtin_fmin(at + leg, run.share)));
        if (run.near.failed) break;
        const uint32_t cancels = run.near.flags & (TW_PASSABLE | (sweep->upper ? DECK : 0));
        for (const piece *wall = run.near.pieces; wall < run.near.pieces + run.near.count; wall++)
            if (wall->flags & walls && meets(wall->area, run.near.area))
                try_wall(&run, wall, within(wall->area, run.near.area),
                         wall->flags & walls & TW_SOLID_UPPER ? 0 : cancels, 0);
    }
    return finish(&run, sweep);
}

static void try_body(void *context, int32_t index) {
    cast *run = context;
    const tw_sweep *sweep = run->sweep;
    const tw_space *space = run->near.space;
    const tw_body *body = &space->bodies[index];
    if (!body->is_body || body->upper != sweep->upper) return;
    if (!sweep->any_group && !(body->groups & sweep->groups)) return;
    for (uint32_t i = 0; i < sweep->ignored_count; i++)
        if (sweep->ignored[i] == (uint32_t)index) return;
    const rect copies = copies_near(space, box_of(body), run->near.area);
    for (int32_t j = copies.top; j < copies.bottom; j++)
        for (int32_t i = copies.left; i < copies.right; i++) {
            const tw_point lap = lap_to(space, i, j);
            const rect box = shifted(box_of(body), lap.x, lap.y);
            passage met;
            if (!overlaps(sweep, box, &met) || met.enter > run->share) continue;
            /* The order of the spatial hash is an accident, so a tie goes to the older body. */
            const bool is_older = run->hit.what == TW_BUMPED &&
                                  body->look.serial < space->bodies[run->hit.x].look.serial;
            if (met.enter == run->share && !is_older) continue;
            run->share = met.enter;
            run->hit = (tw_report){0, TW_BUMPED,    TW_FROM_BODY, index,
                                   0, met.normal.x, met.normal.y, body->flags};
        }
}

int32_t tw_sweep_bodies(tw_space *space, tw_sweep *sweep) {
    cast run = begin(space, sweep);
    if (!is_finite(sweep)) return finish(&run, sweep);
    /* Bodies may be outside the map, so a very long way has longer legs, not fewer. */
    const double leg = __builtin_fmax(LEG / length_of(sweep), run.share / MOST_BODY_LEGS);
    for (double at = 0; at < run.share; at += leg) {
        run.near.area = swept(sweep, at, __builtin_fmin(at + leg, run.share));
        each_body(space, run.near.area, false, try_body, &run);
        each_body(space, run.near.area, true, try_body, &run);
    }
    return finish(&run, sweep);
}
