/* A body under a controller: its moves and questions, which share one broadphase. */
#pragma once
#include "../motion/sweep.h"
#include "api.h"

enum { LEFT = 1, RIGHT = 2, ABOVE = 4, BELOW = 8, ALL_SIDES = 15 }; /* As `side_bit` gives. */
enum { LONGEST_MS = 100 }; /* A longer frame, as after a pause, counts as this. */

#define LONG_AGO_MS 1e9
#define HELD 0.5      /* How far a stick must be pushed to count as a key. */
#define CUT_JUMP 0.4  /* The share of its speed that a jump keeps when the key is let go. */
#define WATER_RUN 0.6 /* The share of its speed that a platformer keeps in water. */

typedef struct {
    sweep run;
    tw_body *body; /* One of the space's, or a stand-in for trying something out. */
    const double *velocities;
    bool is_stand_in;
    int32_t trouble; /* TW_STEPPED, or why the step must be undone. */
} mover;

/* For the body at `index`. It reports the bumps that have any of the flags `reported`. */
INLINE mover mover_for(tw_space *space, uint32_t index, uint32_t reported,
                       const double *velocities) {
    tw_body *body = &space->bodies[index];
    const sweep run = {
        .near = nothing_near(space, body, true), .index = (int32_t)index, .reported = reported};
    return (mover){run, body, velocities, false, TW_STEPPED};
}

/* The flags that a body must hear of, even if nobody wants its contacts. */
INLINE uint32_t sensed_by(const tw_body *body) { return body->is_sensor ? TW_TRIGGER | EDGES : 0; }

INLINE stance stance_of(const tw_body *body) { return (stance){box_of(body), body->upper}; }

INLINE rect grown(rect r, int32_t x, int32_t y) {
    return (rect){r.left - x, r.top - y, r.right + x, r.bottom + y};
}

/* The wall along an edge of the world may be 2^31 pixels wide. */
INLINE int32_t middle_of(rect box) { return (int32_t)(((int64_t)box.left + box.right) >> 1); }

INLINE bool is_supported(broadphase *near, const tw_body *body, stance at) {
    return !try_step(near, body, &at, 0, 1);
}

INLINE bool is_in_water(broadphase *near, rect box) {
    const int32_t x = middle_of(box), y = box.top + (box.bottom - box.top) / 2;
    return flags_in(near, (rect){x, y, x + 1, y + 1}) & TW_WATER;
}

INLINE bool is_at_ladder(broadphase *near, rect box) {
    const int32_t x = middle_of(box);
    return flags_in(near, (rect){x, box.top, x + 1, box.bottom}) & TW_LADDER;
}

INLINE bool is_over_ladder(broadphase *near, rect box) {
    const int32_t x = middle_of(box);
    return flags_in(near, (rect){x, box.bottom, x + 1, box.bottom + 1}) & TW_LADDER;
}

/* Whether what is underfoot is a platform that it may drop through. */
INLINE bool can_drop(broadphase *near, rect box) {
    return (flags_in(near, ahead_of(box, 0, 1)) & (TW_ONE_WAY | TW_FIRM)) == TW_ONE_WAY;
}

INLINE void gather_round(mover *self) {
    enum { ROOM_TO_MOVE = 4 }; /* Pixels, which hold most frames' moves. */
    const rect area = grown(box_of(self->body), ROOM_TO_MOVE, ROOM_TO_MOVE);
    if (!holds(self->run.near.area, area)) gather(&self->run.near, area);
}

INLINE bool fits(mover *self, int32_t dx, int32_t dy) {
    const tw_body *body = self->body;
    return !blocks(&self->run.near, shifted(box_of(body), dx, dy), body->collision_mask,
                   body->upper);
}

INLINE bool can_move(mover *self, int32_t dx, int32_t dy) {
    stance at = stance_of(self->body);
    return try_line(&self->run.near, self->body, &at, line_of(dx, dy));
}

/* As `Actor.move` and `Actor.shift`. Each returns the sides on which it bumped. */
uint8_t move_by(mover *self, double dx, double dy);
uint8_t shift_by(mover *self, double dx, double dy);
/* Be pushed by whole pixels, keeping its fraction. What it bumps is no contact. */
void nudge(mover *self, int32_t dx, int32_t dy);
/* Have the bumps of the latest move on some sides not count as contacts. */
void discount(mover *self, uint8_t sides);

/* A frame of each controller. Each returns the sides of its contacts. */
uint8_t step_walker(mover *self, const tw_controller *walker, tw_controls controls, double ms);
uint8_t step_platformer(mover *self, tw_controller *platformer, tw_controls controls, double ms);

/* A frame of a body of the space, which is undone unless the result is TW_STEPPED. */
int32_t steer(mover *self, tw_controller *controller, tw_controls controls, double ms,
              uint8_t *met);
