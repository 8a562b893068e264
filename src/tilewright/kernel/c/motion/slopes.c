/* Sliding along a diagonal, easing round a corner and walking a slope are all one rule: when
 * blocked, try a small step sideways. */
#include "sweep.h"

enum { CLIMB_IN_AIR = 2, RAMP = TW_ONE_WAY | TW_SLANTED };

/* How many steps sideways, up to `limit`, before the way is clear. 0 if it never is. */
static int way_past(sweep *run, int dx, int dy, int side_x, int side_y, int limit) {
    stance at = run->at;
    for (int steps = 1; steps <= limit && try_step(&run->near, run->body, &at, side_x, side_y);
         steps++) {
        stance onward = at;
        if (try_step(&run->near, run->body, &onward, dx, dy)) return steps;
    }
    return 0;
}

bool sidestep(sweep *run, int dx, int dy) {
    const int drift = dx ? run->heading.y : run->heading.x;
    const bool slanted = flags_in(&run->near, ahead_of(run->at.box, dx, dy)) & TW_SLANTED;
    const int limit = (int)greater(slanted ? run->body->slide : 0, drift ? 0 : run->body->ease);
    const int less = drift > 0 ? 0 : way_past(run, dx, dy, -!dx, -!dy, limit);
    const int more = drift < 0 ? 0 : way_past(run, dx, dy, !dx, !dy, limit);
    if (less == more) return false;
    const int side = less && (!more || less < more) ? -1 : 1;
    return try_step(&run->near, run->body, &run->at, side * !dx, side * !dy);
}

/* The flags of what a body stands on; 0 in the air. */
static uint32_t footing(sweep *run, stance at) {
    const uint32_t under = flags_in(&run->near, ahead_of(at.box, 0, 1));
    return try_step(&run->near, run->body, &at, 0, 1) ? 0 : under | TW_SOLID;
}

static bool has_all(broadphase *near, rect area, uint32_t flags) {
    reach(near, area);
    if ((near->flags & flags) != flags) return false;
    for (uint32_t i = 0; i < near->count; i++)
        if ((near->pieces[i].flags & flags) == flags && meets(near->pieces[i].area, area))
            return true;
    return false;
}

/* A one-way slope does not block from the side, so a body that meets it from above is lifted. */
static void mount_ramp(sweep *run, uint32_t kind) {
    const rect box = run->at.box;
    if (!has_all(&run->near, box, kind)) return;
    for (int32_t rise = (int32_t)lesser(run->body->climb, box.bottom - box.top); rise > 0; rise--)
        if (has_all(&run->near,
                    (rect){box.left, box.bottom - rise, box.right, box.bottom - rise + 1}, kind)) {
            while (rise-- && try_step(&run->near, run->body, &run->at, 0, -1)) continue;
            return;
        }
}

static void keep_to_slope(sweep *run, uint32_t ground) {
    stance at = run->at;
    for (int drop = 0; drop <= run->body->climb; drop++) {
        const uint32_t under = footing(run, at);
        if (under && (under | ground) & TW_SLANTED) run->at = at;
        if (under || !try_step(&run->near, run->body, &at, 0, 1)) return;
    }
}

/* Up and down slopes without leaving them. */
bool walk(sweep *run, int dx) {
    const uint32_t ground = run->heading.y < 0 ? 0 : footing(run, run->at);
    const bool over_ramps = !has_all(&run->near, run->at.box, RAMP);
    if (!try_step(&run->near, run->body, &run->at, dx, 0)) {
        const bool slope =
            (flags_in(&run->near, ahead_of(run->at.box, dx, 0)) | ground) & TW_SLANTED;
        const int limit = ground ? run->body->climb : CLIMB_IN_AIR;
        int rise = slope ? way_past(run, dx, 0, 0, -1, limit) : 0;
        if (!rise) return false;
        while (rise--) try_step(&run->near, run->body, &run->at, 0, -1);
        try_step(&run->near, run->body, &run->at, dx, 0);
    }
    if (run->body->collision_mask & TW_ONE_WAY && (over_ramps || ground & TW_SLANTED))
        mount_ramp(run, ground & TW_SLANTED ? TW_ONE_WAY : RAMP);
    if (ground) keep_to_slope(run, ground);
    return true;
}
