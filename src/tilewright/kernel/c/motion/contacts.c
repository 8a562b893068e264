/* What a moving body meets. */
#include "sweep.h"

static tw_report *report_once(sweep *run, int what, const piece *found, int dx, int dy) {
    tw_space *space = run->near.space;
    const tw_report report = {run->index, what, found->source, found->x,
                              found->y,   -dx,  -dy,           found->flags};
    /* A body meets things in order, so a repeat is among the latest. */
    const int64_t oldest = greater(run->first_report, (int64_t)space->report_count - 256);
    for (int64_t i = (int64_t)space->report_count - 1; i >= oldest; i--) {
        tw_report *old = &space->reports[i];
        if (old->source == report.source && old->x == report.x && old->y == report.y &&
            old->normal_x == report.normal_x && old->normal_y == report.normal_y)
            return old;
    }
    return add_report(&run->near, report);
}

void sense(sweep *run, int what) {
    if (!run->body->is_sensor) return;
    reach(&run->near, run->at.box);
    for (uint32_t i = 0; run->near.flags & TW_TRIGGER && i < run->near.count; i++) {
        const piece *found = &run->near.pieces[i];
        tw_report *report = found->flags & TW_TRIGGER && meets(found->area, run->at.box)
                                ? report_once(run, what, found, 0, 0)
                                : NULL;
        if (report) report->what = what;
    }
}

void bump(sweep *run, int dx, int dy) {
    run->met |= side_bit(dx, dy);
    if (run->reported != UINT32_MAX && !(run->near.flags & run->reported)) return;
    const rect ahead = ahead_of(run->at.box, dx, dy);
    uint32_t culprits = run->body->collision_mask & ~(dy > 0 ? 0 : TW_ONE_WAY | TW_LADDER);
    if (run->at.upper) culprits |= TW_SOLID_UPPER;
    const uint32_t there = flags_in(&run->near, ahead);
    if (there & TW_STAIRS) culprits |= TW_UPPER_BODY;
    if (!(there & culprits)) culprits = TW_UPPER_GROUND | DECK;
    for (uint32_t i = 0; i < run->near.count; i++) {
        const piece *found = &run->near.pieces[i];
        if (found->flags & culprits && found->flags & run->reported && meets(found->area, ahead))
            report_once(run, TW_BUMPED, found, dx, dy);
    }
    if (!(there & culprits) && run->reported == UINT32_MAX)
        report_once(run, TW_BUMPED, &(piece){.source = TW_FROM_BRINK}, dx, dy);
}
