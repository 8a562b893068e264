/* The built-in controllers. Speeds are pixels a second. */
#pragma once
#include <stdbool.h>

#include "../motion/api.h"

enum { TW_WALKER, TW_PLATFORMER };

/* `Platformer` documents each. A walker has only a `speed`. */
typedef struct {
    double speed, acceleration, gravity, jump_height, fall_speed, climb_speed;
    double coyote_ms, buffer_ms, corner_correction;
} tw_settings;

typedef struct {
    tw_settings settings;
    double vx, vy;
    double airborne_ms, pressed_ms; /* Since it could last jump; since the key went down. */
    bool climbing, rising, jump_held;
    uint8_t kind;
} tw_controller;

/* The push on each axis, from -1 to 1; whether the jump key is held, and any direction. */
typedef struct {
    double x, y;
    bool jump, any_way;
} tw_controls;

/* What a step returns, besides TW_AGAIN. Any but the first has changed nothing. */
enum {
    TW_STEPPED,
    TW_NEEDS_HELP, /* Get the body out of any wall, and call again with `rises`. */
    TW_NOT_FINITE,
    TW_NOT_BUILT_IN /* The caller must steer this body. */
};

/* A step is several moves, and a report of this kind ends those of each. Its `flags` are the sides
 * on which a bump counts as a contact: 1 left, 2 right, 4 above and 8 below. */
enum { TW_MOVED = 64 };

/* Step one body for a frame. `rises` is null, or how fast each body is rising as a platform. */
TW_API int32_t tw_steer(tw_space *space, uint32_t index, tw_controller *controller, double x,
                        double y, bool jump, double ms, const double *rises);

/* Work on many bodies, which goes on from `done` after any result but TW_STEPPED. */
typedef struct {
    uint32_t done, count;
    const double *rises; /* For the first body that is stepped. */
} tw_batch;

/* Step each body with its `steering.controller`. Only triggers and the map's edge are reported.
 * `blocked` gets a pair for each: the direction in which it met something on each axis, or 0. */
TW_API int32_t tw_steer_many(tw_space *space, tw_batch *batch, const uint32_t *indices,
                             const tw_controls *controls, double ms, int8_t *blocked);
