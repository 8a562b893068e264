#include "floors.h"

enum { MOST_IN_COLUMN = 64, STEEPEST_RISE = 2 /* For each pixel across. */ };

typedef struct {
    int32_t y;
    uint32_t ground; /* The flags underfoot. */
} sample;

/* Close enough that the body overlaps any post, and meets both the middles and the sides of cells.
 */
static int32_t spacing_of(const scout *it) {
    int32_t spacing = it->graph->pitch.x / 2;
    while (spacing > it->body.width && spacing >= 8) spacing /= 2;
    return (int32_t)greater(spacing, 1);
}

bool is_on_floor(const scout *it, const floor_span *floor, tw_point at) {
    const int32_t slack = spacing_of(it);
    const int32_t rise = floor->highest == floor->lowest ? 0 : STEEPEST_RISE * slack;
    return at.x >= floor->ends[0].x - slack && at.x <= floor->ends[1].x + slack &&
           at.y >= floor->highest - rise && at.y <= floor->lowest + rise;
}

/* The places to stand at one x, between two heights. */
static uint32_t sample_column(scout *it, int32_t x, int32_t top, int32_t bottom, sample *samples) {
    broadphase *near = near_of(it);
    const tw_body *body = &it->body;
    gather(near, rect_at(x, top, body->width, (int64_t)bottom - top + body->height));
    note_seen(it);
    uint32_t count = 0;
    for (uint32_t i = 0; i < near->count && count < MOST_IN_COLUMN; i++) {
        const tw_point at = {x, near->pieces[i].area.top - body->height};
        if (!(near->pieces[i].flags & body->collision_mask) || at.y < top || at.y >= bottom)
            continue;
        bool is_new = true;
        for (uint32_t j = 0; j < count; j++) is_new &= samples[j].y != at.y;
        if (is_new && fits_at(it, at) && stands_at(it, at))
            samples[count++] = (sample){at.y, flags_in(near, ahead_of(box_on(it, at), 0, 1))};
    }
    return count;
}

/* The ladders among what is gathered. Pieces come from the top down. */
static uint32_t add_ladders(scout *it, tw_point from, rect area, floor_span *floors,
                            uint32_t count) {
    const broadphase *near = near_of(it);
    for (uint32_t i = 0; near->flags & TW_LADDER && i < near->count; i++) {
        if (!(near->pieces[i].flags & TW_LADDER)) continue;
        const rect r = near->pieces[i].area;
        const int32_t x = middle_of(r) - it->body.width / 2 - from.x;
        const int32_t highest = (int32_t)greater(r.top - it->body.height + 1 - from.y, area.top);
        const int32_t lowest = (int32_t)lesser(r.bottom - 1 - from.y, area.bottom);
        if (highest > lowest) continue;
        floor_span *same = floors;
        while (same < floors + count && !(same->is_ladder && same->ends[0].x == x &&
                                          highest <= same->lowest + 1 && lowest >= same->highest))
            same++;
        if (same < floors + count)
            same->lowest = (int32_t)greater(same->lowest, lowest);
        else if (count < MOST_FLOORS)
            floors[count++] =
                (floor_span){{{x, highest}, {x, highest}}, highest, highest, lowest, true, true};
    }
    return count;
}

/* Whether a walk leads from a floor's right end to the next sample. */
static bool continues(scout *it, tw_point from, const floor_span *floor, tw_point at,
                      bool is_slanted) {
    const tw_point by = minus(at, floor->ends[1]);
    if (floor->is_ladder || by.x <= 0 || by.x > spacing_of(it)) return false;
    if (!by.y || !is_slanted || abs(by.y) > it->body.climb * by.x) return !by.y;
    tw_point walked = plus(from, floor->ends[1]);
    for (int32_t n = 0; n < by.x && step_along(it, &walked, 1, 0) == MOVED_ON; n++) continue;
    return is_same(walked, plus(from, at));
}

uint32_t find_floors(scout *it, tw_point from, rect area, floor_span floors[MOST_FLOORS]) {
    const tw_jump_graph *graph = it->graph;
    const int32_t spacing = spacing_of(it);
    const int64_t middle = graph->origin.x + graph->pitch.x / 2 - it->body.width / 2;
    bool was_slanted[MOST_FLOORS] = {0};
    uint32_t count = 0, own = MOST_FLOORS;
    int32_t x = area.left + (int32_t)wrapped(middle - from.x - area.left, spacing);
    for (int32_t next = x + spacing; x < area.right && !has_failed(it);) {
        sample samples[MOST_IN_COLUMN];
        const uint32_t found =
            sample_column(it, from.x + x, from.y + area.top, from.y + area.bottom, samples);
        count = add_ladders(it, from, area, floors, count);
        for (const sample *each = samples; each < samples + found; each++) {
            const tw_point at = {x, each->y - from.y};
            const bool is_slanted = each->ground & TW_SLANTED;
            uint32_t i = 0;
            while (i < count && !continues(it, from, &floors[i], at, is_slanted || was_slanted[i]))
                i++;
            if (i == MOST_FLOORS) continue;
            if (i == count)
                floors[count++] = (floor_span){{at, at}, at.y, at.y, at.y, false, false};
            floor_span *floor = &floors[i];
            floor->ends[1] = at, was_slanted[i] = is_slanted;
            floor->highest = (int32_t)lesser(floor->highest, at.y);
            floor->lowest = (int32_t)greater(floor->lowest, at.y);
            /* It is judged by its part that is nearest to the foothold. */
            if (x <= 0 || floor->ends[0].x == x)
                floor->y_over = at.y, floor->is_open = !(each->ground & TW_SOLID);
            if (!at.x && !at.y) own = i;
        }
        if (x < 0 && next > 0) /* The foothold's own column comes between. */
            x = 0;
        else
            x = next, next += spacing;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const floor_span *floor = &floors[i];
        const bool is_own_ladder = floor->is_ladder && abs(floor->ends[0].x) < spacing &&
                                   floor->highest <= 1 && floor->lowest >= 0;
        if (i != own && !is_own_ladder) floors[kept++] = *floor;
    }
    return kept;
}
