/* The controller for a view from above. */
#include "mover.h"

enum { MOST_SLICES = 64, FARTHEST_LOOK = 1 << 24 };

/* Give both axes one fraction, so that they gain each pixel in the same frame. */
static void step_together(tw_body *body, tw_point sign) {
    const double shared = (body->rest_x * sign.x + body->rest_y * sign.y) / 2;
    body->rest_x = shared * sign.x, body->rest_y = shared * sign.y;
}

/* Whether an opening is so narrow that the next few pixels of sliding would pass it. */
static bool is_snug(mover *self, tw_point way, tw_point along) {
    for (int n = 1; n <= 8; n *= 2)
        if (!fits(self, way.x + n * along.x, way.y + n * along.y)) return true;
    return false;
}

/* Go up to a pixel along a wall, and turn into any opening there, however snug. */
static uint8_t slide(mover *self, double dx, double dy) {
    const tw_point ways[] = {{sign_of(dx), 0}, {0, sign_of(dy)}};
    const bool was_shut[] = {!can_move(self, ways[0].x, 0), !can_move(self, 0, ways[1].y)};
    const uint8_t met = move_by(self, dx, dy);
    for (int axis = 0; axis < 2; axis++) {
        const tw_point way = ways[axis];
        if (was_shut[axis] && can_move(self, way.x, way.y) && is_snug(self, way, ways[!axis]))
            nudge(self, way.x, way.y);
    }
    return met;
}

uint8_t step_walker(mover *self, const tw_controller *walker, tw_controls controls, double ms) {
    const double x = controls.x, y = controls.y;
    const double distance =
        walker->settings.speed * ms / 1000 / __builtin_fmax(__builtin_sqrt(x * x + y * y), 1);
    const double dx = x * distance, dy = y * distance;
    if (x == 0 || y == 0) return move_by(self, dx, dy);

    const tw_point sign = {sign_of(x), sign_of(y)};
    const double longer = __builtin_fmax(__builtin_fabs(dx), __builtin_fabs(dy));
    const int32_t far = (int32_t)__builtin_ceil(__builtin_fmin(longer, FARTHEST_LOOK));
    if (can_move(self, sign.x * (far + 1), sign.y * (far + 1))) {
        if (__builtin_fabs(x) == __builtin_fabs(y)) step_together(self->body, sign);
        return move_by(self, dx, dy);
    }
    const int32_t slices = (int32_t)lesser(greater(far, 1), MOST_SLICES);
    uint8_t met = 0;
    for (int32_t i = 0; i < slices; i++) met |= slide(self, dx / slices, dy / slices);
    return met;
}
