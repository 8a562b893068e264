/* Where a platformer can stand or hang, and how it gets along without leaving the ground. */
#pragma once
#include "mover.h"

#define TICK_MS (1000.0 / TW_TICKS_A_SECOND)
#define TICK (TICK_MS / 1000)

/* A stand-in for the bodies of one graph, with which to look about and try things. */
typedef struct {
    mover mover;
    tw_body body;
    tw_jump_graph *graph;
    const tw_body *real; /* The body that it stands in for, if there is just one. */
    rect seen;           /* All that it has looked at. */
} scout;

void start_scout(scout *it, tw_space *space, tw_jump_graph *graph, const tw_body *real);
/* Say whether it meets every solid body, or only those that stay where they are. */
void meet_bodies(scout *it, bool all);

INLINE broadphase *near_of(scout *it) { return &it->mover.run.near; }
INLINE bool has_failed(scout *it) { return near_of(it)->failed; }

INLINE tw_point plus(tw_point a, tw_point b) { return (tw_point){a.x + b.x, a.y + b.y}; }
INLINE tw_point minus(tw_point a, tw_point b) { return (tw_point){a.x - b.x, a.y - b.y}; }
INLINE bool is_same(tw_point a, tw_point b) { return a.x == b.x && a.y == b.y; }
INLINE tw_point corner_of_body(const tw_body *body) { return (tw_point){body->x, body->y}; }

/* Whether a box meets an area, even across a seam. */
INLINE bool has_copy_meeting(const tw_space *space, tw_span box, rect area) {
    return meets_a_copy(space, (rect){box.left, box.top, box.right, box.bottom}, area);
}

INLINE rect box_on(const scout *it, tw_point at) {
    return rect_at(at.x, at.y, it->body.width, it->body.height);
}

INLINE void note_seen(scout *it) { it->seen = around(it->seen, near_of(it)->area); }

INLINE bool fits_at(scout *it, tw_point at) {
    return !blocks(near_of(it), box_on(it, at), it->body.collision_mask, it->body.upper);
}

INLINE bool stands_at(scout *it, tw_point at) {
    return is_supported(near_of(it), &it->body, (stance){box_on(it, at), it->body.upper});
}

/* Whether a move takes it into a box that is to be avoided. It may always leave one. */
bool trespasses(scout *it, tw_point from, tw_point to);

/* The `cost` keyword of what it is in or on. Less than 1 counts as 1. */
double weight_at(scout *it, tw_point at);

/* On the ground or at a ladder. */
INLINE bool is_held_at(scout *it, tw_point at) {
    return stands_at(it, at) || is_at_ladder(near_of(it), box_on(it, at));
}

/* The most by which a tick changes the speed across. Any more than this would make no difference.
 */
INLINE double speed_change(const tw_settings *settings) {
    return __builtin_fmin(settings->acceleration * TICK, 1e6);
}

/* The pixels that it goes on for, once it lets go at a speed. */
double braking_distance(const tw_settings *settings, double speed);

typedef enum { MOVED_ON, AT_WALL, AT_BRINK } progress;

/* One pixel across or, on a ladder, up or down. `at` stays unless it has moved on. */
progress step_along(scout *it, tw_point *at, int dx, int dy);
/* Whether it is at the middle of a column or a ladder. */
bool is_on_column(scout *it, tw_point at);
/* The next foothold in a direction; `at` itself if it can go no further. */
tw_point next_foothold(scout *it, tw_point at, int dx, int dy);
/* The foothold nearest to a place where it stands or hangs. */
tw_point nearest_foothold(scout *it, tw_point at);
/* One from which it can get to a place, which is moved if there is none. */
tw_point foothold_before(scout *it, tw_point *place);
/* The foothold nearest to where a body comes to rest if it lets go. False if it slides off. */
bool foothold_at_rest(scout *it, const tw_body *body, double vx, tw_point *found);

/* A place to stand or hang in a cell; at or under another body. */
bool place_in_cell(scout *it, rect cell, tw_point *found);
bool place_under(scout *it, const tw_body *other, tw_point *found);
