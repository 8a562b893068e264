/* Getting out of a wall or another body. */
#include "sweep.h"

enum { FARTHEST_EXIT = 512 };

static int64_t area_of(rect r) { return (int64_t)(r.right - r.left) * (r.bottom - r.top); }

/* The pixels of part of a wall that no plank or raft covers. */
static int64_t area_uncovered(const broadphase *near, rect part) {
    int64_t left = area_of(part);
    for (const piece *each = near->pieces; each < near->pieces + near->count; each++)
        if (each->flags & TW_PASSABLE && meets(each->area, part))
            left -= area_of(within(each->area, part));
    return greater(left, 0);
}

static int64_t area_in_walls(sweep *run, rect box) {
    const uint32_t walls = (run->body->collision_mask & ~(TW_ONE_WAY | TW_LADDER)) |
                           (run->at.upper ? TW_SOLID_UPPER : 0);
    int64_t total = 0;
    reach(&run->near, box);
    for (uint32_t i = 0; i < run->near.count; i++) {
        const piece *found = &run->near.pieces[i];
        if (!(found->flags & walls) || !meets(found->area, box)) continue;
        const rect r = within(found->area, box);
        const bool is_firm = found->flags & ((walls & ~WALLS) | TW_LOWER_BODY);
        total +=
            run->near.flags & TW_PASSABLE && !is_firm ? area_uncovered(&run->near, r) : area_of(r);
    }
    return total;
}

static bool is_nearest_exit(sweep *run, int dx, int dy) {
    for (int32_t far = 1; far <= FARTHEST_EXIT; far++) {
        const tw_point ways[] = {{dx, dy}, {-dx, -dy}, {dy, dx}, {-dy, -dx}};
        for (int way = 0; way < 4; way++)
            if (!blocks(&run->near, shifted(run->at.box, far * ways[way].x, far * ways[way].y),
                        run->body->collision_mask, run->at.upper))
                return way == 0;
    }
    return false;
}

/* A body that is only inside other bodies is stopped by the map as usual. */
static bool map_allows(sweep *run, stance *at, int dx, int dy) {
    broadphase *near = &run->near;
    const rect area = near->area;
    const bool with_bodies = near->with_bodies;
    near->with_bodies = false;
    gather(near, around(at->box, shifted(at->box, dx, dy)));
    const bool in_wall = blocks(near, at->box, run->body->collision_mask, at->upper);
    const bool allowed = in_wall || try_step(near, run->body, at, dx, dy);
    if (in_wall) at->box = shifted(at->box, dx, dy);
    near->with_bodies = with_bodies;
    gather(near, area);
    return allowed;
}

/* It may go anywhere but deeper, and even there if that is the nearest way out. */
bool escape(sweep *run, int dx, int dy) {
    broadphase *near = &run->near;
    const uint32_t collision_mask = run->body->collision_mask;
    stance moved = run->at;
    if (!map_allows(run, &moved, dx, dy) || !is_in_range(moved.box)) return false;
    const bool inside_map = !(flags_in(near, run->at.box) & collision_mask & EDGES);
    if (inside_map && flags_in(near, moved.box) & collision_mask & EDGES) return false;
    const bool deeper = area_in_walls(run, moved.box) > area_in_walls(run, run->at.box);
    if (deeper && !is_nearest_exit(run, dx, dy)) return false;
    /* With no upper ground left under it, as when its deck has gone, it comes down. */
    moved.upper &= (flags_in(near, moved.box) & (TW_UPPER_GROUND | TW_STAIRS | DECK)) != 0;
    run->at = moved;
    run->embedded = blocks(near, moved.box, collision_mask, moved.upper);
    return true;
}
