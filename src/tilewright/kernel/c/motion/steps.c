#include "steps.h"

/* The upper plane may pass a deck's ends but not its sides; the lower plane, the reverse. */
static bool crosses_rail(broadphase *near, rect ahead, int dx, int dy, bool upper) {
    const uint32_t along = dx ? TW_DECK_X : TW_DECK_Y;
    for (int32_t y = ahead.top; y < ahead.bottom; y++)
        for (int32_t x = ahead.left; x < ahead.right; x++) {
            const rect pixel = {x, y, x + 1, y + 1};
            const uint32_t to = flags_in(near, pixel),
                           from = flags_in(near, shifted(pixel, -dx, -dy));
            if (!(to & DECK) == !(from & DECK)) continue;
            const uint32_t deck = (to | from) & DECK, beside = to & DECK ? from : to;
            if (upper ? !(deck & along) : deck == along || beside & TW_STAIRS) return true;
        }
    return false;
}

static bool stopped(broadphase *near, const tw_body *body, stance at, int dx, int dy) {
    const rect ahead = ahead_of(at.box, dx, dy), edge = shifted(ahead, -dx, -dy);
    reach(near, around(at.box, ahead));
    if (blocks(near, ahead, body->collision_mask, at.upper)) return true;
    if (dy > 0 && near->flags & body->collision_mask & (TW_ONE_WAY | TW_LADDER)) {
        const uint32_t below = flags_in(near, ahead) & body->collision_mask;
        if (below & TW_ONE_WAY || (below & TW_LADDER && !(flags_in(near, edge) & TW_LADDER)))
            return true;
    }
    return near->flags & DECK && body->collision_mask & TW_SOLID &&
           crosses_rail(near, ahead, dx, dy, at.upper);
}

/* `stopped`, where nothing near has to do with planes or cancels a wall. */
INLINE bool stopped_on_ground(broadphase *near, uint32_t mask, rect box, int dx, int dy) {
    const rect ahead = ahead_of(box, dx, dy);
    const uint32_t there = near->flags & mask ? flags_in(near, ahead) & mask : 0;
    if (there & (WALLS | EDGES)) return true;
    if (dy <= 0) return false;
    return there & TW_ONE_WAY ||
           (there & TW_LADDER && !(flags_in(near, shifted(ahead, 0, -1)) & TW_LADDER));
}

bool try_step(broadphase *near, const tw_body *body, stance *at, int dx, int dy) {
    enum { UNUSUAL = DECK | TW_STAIRS | TW_UPPER_GROUND | TW_UPPER_BODY | TW_PASSABLE };
    const stance moved = {shifted(at->box, dx, dy), at->upper}, other = {at->box, !at->upper};
    if (!is_in_range(moved.box)) return false;
    reach(near, around(at->box, moved.box));
    if (!at->upper && !(near->flags & UNUSUAL))
        return !stopped_on_ground(near, body->collision_mask, at->box, dx, dy) &&
               (*at = moved, true);
    if (!stopped(near, body, *at, dx, dy)) return *at = moved, true;
    if (!(near->flags & TW_STAIRS) || (flags_in(near, at->box) & (TW_STAIRS | DECK)) != TW_STAIRS)
        return false;
    if (stopped(near, body, other, dx, dy) ||
        blocks(near, moved.box, body->collision_mask, other.upper))
        return false;
    return *at = (stance){moved.box, other.upper}, true;
}

bool try_line(broadphase *near, const tw_body *body, stance *at, line way) {
    for (; way.done < way.end; way.done++) {
        const tw_point by = offset_between(way, way.done, way.done + 1);
        if (!try_step(near, body, at, by.x, by.y)) return false;
    }
    return true;
}

int32_t tw_can_move(tw_space *space, uint32_t index, int32_t dx, int32_t dy) {
    if (index >= space->body_count) return false;
    const tw_body *body = &space->bodies[index];
    broadphase near = nothing_near(space, body, true);
    const bool can = try_line(&near, body, &(stance){box_of(body), body->upper},
                              line_of(bounded(dx), bounded(dy)));
    return near.failed ? TW_AGAIN : can;
}

int32_t tw_collides(tw_space *space, uint32_t index, int32_t x, int32_t y, uint8_t upper) {
    if (index >= space->body_count) return false;
    const tw_body *body = &space->bodies[index];
    broadphase near = nothing_near(space, body, true);
    const rect box = rect_at(x, y, body->width, body->height);
    gather(&near, box);
    const bool inside = blocks(&near, box, body->collision_mask, upper);
    return near.failed ? TW_AGAIN : inside;
}
