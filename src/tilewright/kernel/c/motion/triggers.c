/* Triggers that move. Each is swept against the sensors, allowing for their own motion too. */
#include "slabs.h"
#include "sweep.h"

typedef struct {
    tw_space *space;
    int32_t trigger;
    rect area; /* Where a sensor that it has met may be. */
} sweeping;

/* `sensor` is the body at `index`, or a copy of it. */
static void sweep_pair(const sweeping *run, int32_t index, const tw_body *sensor) {
    const tw_body *trigger = &run->space->bodies[run->trigger];
    if (meets(box_of(trigger), box_of(sensor))) return;
    const double dx = (double)trigger->x - trigger->swept_from.x,
                 dy = (double)trigger->y - trigger->swept_from.y;
    /* As the sensor sees it. */
    const double by_x = dx - ((double)sensor->x - sensor->swept_from.x),
                 by_y = dy - ((double)sensor->y - sensor->swept_from.y);
    const ray way = {trigger->x - by_x, trigger->y - by_y, by_x, by_y,
                     trigger->width,    trigger->height};
    passage part;
    const bool has_crossed = goes_through(way, box_of(sensor), &part) && part.enter < 1;
    /* Solid bodies never overlap: one that runs into the other stops against it, or pushes it. */
    const bool passes = trigger->passes & sensor->groups || sensor->passes & trigger->groups;
    const bool is_solid = (trigger->flags | sensor->flags) & TW_SOLID && !passes;
    const bool pressed = meets(shifted(box_of(trigger), sign_of(dx), 0), box_of(sensor)) ||
                         meets(shifted(box_of(trigger), 0, sign_of(dy)), box_of(sensor));
    const int what = is_solid && pressed ? TW_BUMPED : TW_PASSED;
    if (what == TW_PASSED && !has_crossed) return;
    broadphase near = nothing_near(run->space, sensor, true);
    add_report(&near,
               (tw_report){index, what, TW_FROM_BODY, run->trigger, .flags = trigger->flags});
}

static void visit(void *context, int32_t index) {
    const sweeping *run = context;
    const tw_space *space = run->space;
    const tw_body *sensor = &space->bodies[index];
    if (index == run->trigger || !sensor->is_sensor) return;
    if (!wraps(space)) return sweep_pair(run, index, sensor);
    if (has_copy_in(space, sensor, box_of(&space->bodies[run->trigger]))) return;
    const rect copies = copies_near(space, box_of(sensor), run->area);
    const uint32_t reported = space->report_count;
    for (int32_t j = copies.top; j < copies.bottom; j++)
        for (int32_t i = copies.left; i < copies.right && space->report_count == reported; i++) {
            const int32_t dx = lap_to(space, i, j).x, dy = lap_to(space, i, j).y;
            tw_body copy = *sensor;
            copy.x += dx, copy.swept_from.x += dx, copy.y += dy, copy.swept_from.y += dy;
            sweep_pair(run, index, &copy);
        }
}

int32_t tw_sweep_triggers(tw_space *space) {
    tw_body *const first = space->bodies, *const end = first + space->body_count;
    int64_t furthest = 1; /* That any sensor has moved. */
    space->report_count = 0;
    const tw_body *trigger = first;
    while (trigger < end && !(trigger->flags & TW_TRIGGER && trigger->is_body)) trigger++;
    for (const tw_body *body = first; trigger < end && body < end; body++)
        if (body->used && body->is_sensor)
            furthest = greater(furthest, greater(llabs((int64_t)body->x - body->swept_from.x),
                                                 llabs((int64_t)body->y - body->swept_from.y)));
    for (const tw_body *body = trigger; body < end; body++) {
        const bool moved = body->x != body->swept_from.x || body->y != body->swept_from.y;
        if (!(body->used && body->is_body && body->flags & TW_TRIGGER && moved)) continue;
        const rect swept = around(box_of(body), rect_at(body->swept_from.x, body->swept_from.y,
                                                        body->width, body->height));
        const rect area = rect_at(swept.left - furthest, swept.top - furthest,
                                  (int64_t)swept.right - swept.left + 2 * furthest,
                                  (int64_t)swept.bottom - swept.top + 2 * furthest);
        sweeping run = {space, (int32_t)(body - first), area};
        each_body(space, area, false, visit, &run);
        each_body(space, area, true, visit, &run);
    }
    for (tw_body *body = first; body < end; body++) body->swept_from = (tw_point){body->x, body->y};
    return (int32_t)space->report_count;
}
