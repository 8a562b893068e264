/* Which of the paths that are being walked an edit concerns. */
#include "broadphase.h"

INLINE rect box_on_corner(const tw_body *body, uint32_t index) {
    const tw_point at = body->route.corners[index].at;
    return (rect){at.x, at.y, at.x + body->width, at.y + body->height};
}

static bool passes_over(const tw_body *body, const tw_space *space, rect area) {
    rect from = box_of(body);
    for (uint32_t i = body->route.index; i < body->route.count; i++) {
        const rect to = box_on_corner(body, i);
        if (meets_a_copy(space, around(from, to), area)) return true;
        from = to;
    }
    return false;
}

/* The fewest steps that could cover an offset. */
static double steps_for(const tw_plan *plan, double dx, double dy) {
    double most = 0;
    for (int i = 0; i < 4; i++)
        most =
            __builtin_fmax(most, __builtin_fabs(dx * plan->gauges[i][0] + dy * plan->gauges[i][1]));
    return most;
}

static double steps_round(const tw_plan *plan, const tw_space *space, double dx, double dy) {
    const tw_point laps = laps_in(space, dx, dy);
    return steps_for(plan, dx - laps.x, dy - laps.y);
}

/* A cheaper way on from anywhere along a cheapest path would be one from its start too. */
static bool could_shorten(const tw_body *body, const tw_space *space, rect area,
                          double least_weight) {
    const tw_plan *plan = body->plan;
    const double most_steps = (plan->cost - 0.01) / least_weight;
    if (steps_round(plan, space, plan->span_x, plan->span_y) >= most_steps) return false;
    /* The positions at which the body meets the area: their middle from the goal, and half sides.
     */
    const tw_point end = body->route.corners[body->route.count - 1].at;
    const double x = ((double)area.left + area.right - body->width) / 2 - end.x,
                 y = ((double)area.top + area.bottom - body->height) / 2 - end.y,
                 across = ((double)area.right - area.left + body->width) / 2,
                 down = ((double)area.bottom - area.top + body->height) / 2;
    const double radius =
        __builtin_fmax(steps_for(plan, across, down), steps_for(plan, across, -down));
    const double slack = 2; /* Neither that place nor the end need be the middle of a cell. */
    return steps_round(plan, space, x + plan->span_x, y + plan->span_y) +
               steps_round(plan, space, x, y) - 2 * (radius + slack) <
           most_steps;
}

/* TW_BUMPED if it passes over an edit, else TW_PASSED if one might shorten it, else -1. */
static int32_t concern_of(const tw_body *body, const tw_space *space, const tw_edit *edits,
                          uint32_t first, uint32_t count, double least_weight) {
    int32_t concern = -1;
    rect ahead = box_of(body);
    for (uint32_t i = body->route.index; i < body->route.count; i++)
        ahead = around(ahead, box_on_corner(body, i));
    for (uint32_t i = first; i < count; i++) {
        const rect area = {edits[i].left, edits[i].top, edits[i].right, edits[i].bottom};
        if (edits[i].closes && meets_a_copy(space, ahead, area) && passes_over(body, space, area))
            return TW_BUMPED;
        if (edits[i].opens && could_shorten(body, space, area, least_weight)) concern = TW_PASSED;
    }
    return concern;
}

int32_t tw_find_concerned(tw_space *space, const tw_edit *edits, uint32_t count, int64_t first,
                          double least_weight) {
    broadphase near = nothing_near(space, NULL, false);
    space->report_count = 0;
    for (uint32_t index = 0; index < space->body_count; index++) {
        const tw_body *body = &space->bodies[index];
        if (!body->used || !body->plan || !body->route.count) continue;
        const uint32_t unseen = (uint32_t)lesser(greater(body->plan->edits_seen - first, 0), count);
        const int32_t what = concern_of(body, space, edits, unseen, count, least_weight);
        if (what >= 0) add_report(&near, (tw_report){.body = (int32_t)index, .what = what});
    }
    return near.failed ? TW_AGAIN : (int32_t)space->report_count;
}
