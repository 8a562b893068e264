/* The built-in controllers. Speeds are pixels a second. */
#pragma once
#include <stdbool.h>

#include "../motion/api.h"

enum { TW_WALKER, TW_PLATFORMER };

/* `Platformer` documents each. A walker has only a `speed`. */
typedef struct {
    double speed, acceleration, gravity, jump_height, fall_speed, climb_speed;
    double coyote_ms, buffer_ms, corner_correction, platform_momentum;
} tw_settings;

typedef struct {
    tw_settings settings;
    double vx, vy;
    double carried_vx;              /* What it has kept of a platform's speed, besides `vx`. */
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
    TW_NEEDS_HELP, /* Get the body out of any wall, and call again with `velocities`. */
    TW_NOT_FINITE,
    TW_NOT_BUILT_IN /* The caller must steer this body. */
};

/* A step is several moves, and a report of this kind ends those of each. Its `flags` are the sides
 * on which a bump counts as a contact: 1 left, 2 right, 4 above and 8 below. */
enum { TW_MOVED = 64 };

/* Step one body for a frame. `velocities` is null, or has an x and a y for each body: those of the
 * platform that it is or rides. */
TW_API int32_t tw_steer(tw_space *space, uint32_t index, tw_controller *controller, double x,
                        double y, bool jump, double ms, const double *velocities);

/* Work on many bodies, which goes on from `done` after any result but TW_STEPPED. */
typedef struct {
    uint32_t done, count;
    const double *velocities; /* For the first body that is stepped. */
} tw_batch;

/* Step each body with its `steering.controller`. Only triggers and the map's edge are reported.
 * `blocked` gets a pair for each: the direction in which it met something on each axis, or 0. */
TW_API int32_t tw_steer_many(tw_space *space, tw_batch *batch, const uint32_t *indices,
                             const tw_controls *controls, double ms, int8_t *blocked);

/* Jump paths. A path is a chain of footholds, which are places for a body's top left, joined by
 * walks, climbs and leaps. A leap is found by running the controller on a stand-in, in ticks of a
 * fixed length. A follower takes the same ticks at any frame rate, so it lands where that did. */

/* The footholds of one kind of body, found as searches need them. */
typedef struct {
    tw_body body; /* Its size, and what stops it. */
    tw_settings settings;
    tw_point origin, pitch; /* Of the columns and rows that footholds keep to. */
    int32_t margin;         /* The cells round a path's ends that are searched; 0 for all. */
    const tw_span *avoid;   /* Boxes that no link may enter. */
    uint32_t avoid_count;
    void *store;
} tw_jump_graph;

enum { TW_WALK, TW_CLIMB, TW_JUMP, TW_FALL, TW_DROP };

/* What to press to get from one foothold to another. Positions count from the first. */
typedef struct {
    int32_t start;     /* The x where it stands before its run-up. */
    int32_t via, gate; /* It makes for x = `via` until it has passed y = `gate`, then for `aim`. */
    tw_point aim;
    double pace;   /* The share of its speed that it uses in the air. */
    uint16_t hold; /* The ticks for which it holds the jump key. */
    uint8_t kind;
    bool grabs; /* Whether it takes hold of a ladder at `aim`. */
} tw_leap;

/* How far a leap has got. */
typedef struct {
    tw_point best; /* The last x, and the least y, at which it swam a stroke. */
    uint16_t ticks;
    uint8_t phase, futile_strokes;
    bool is_past_gate, has_swum;
} tw_flight;

/* All of a follower that changes as it goes. */
typedef struct {
    tw_point anchor;   /* The foothold that it is going to, or leaping from. */
    tw_point goal;     /* The foothold where its path ends. */
    tw_point expected; /* Where its last tick left it. */
    tw_point beyond;   /* From `goal` to the very place where it is to stand. */
    tw_point reach;    /* The cells round `goal` that are searched, if the graph has a margin. */
    tw_leap leap;
    tw_flight flight;
    double expected_vx, expected_vy;
    double last_dx, last_dy; /* The move of its last tick. */
    double owed_ms;          /* Not positive between updates: the body is ahead of the clock. */
    double least_left;       /* The least cost that it has had left to go. */
    double left_at_leap;     /* The cost that was left at its last leap. */
    uint16_t still_ticks, resting_ticks;
    uint8_t state, setbacks;
    bool has_goal, is_on_ladder, may_turn, has_tried, is_shaken, was_shaken, is_blocked, is_over;
    bool is_flat_out; /* Whether it goes as fast as its controller can, and not at `speed`. */
} tw_progress;

/* Why a follower needs the caller. */
enum {
    TW_GOT_THERE,
    TW_NO_WAY,
    TW_HAS_LANDED, /* It was told to stop, and has. */
    TW_OUTDATED,   /* Its graph or its target is not right any more. */
    TW_WANTS_STEP  /* Step it by `controls` for a tick. */
};

typedef struct {
    tw_progress progress;
    tw_jump_graph *graph;
    tw_controller *controller;
    double speed;                   /* The most that it uses on the ground. */
    uint32_t target, target_serial; /* The index plus one of the body that it is going to, or 0. */
    bool is_chasing;                /* Whether its goal moves with that body. */
    bool is_stepping;               /* Whether the caller has been asked for a step. */
    uint8_t news;
    tw_point stepped_from;
    tw_controls controls;
} tw_follower;

enum { TW_TICKS_A_SECOND = 60 };

TW_API void tw_release_jumps(tw_jump_graph *graph);
/* Drop what a change in an area could affect. */
TW_API void tw_forget_jumps(const tw_space *space, tw_jump_graph *graph, tw_span area);
/* Have the followers that a change in an area concerns look again at what they are doing. */
TW_API void tw_alert_followers(tw_space *space, tw_span area);

/* Set a follower's goal: in a cell; at or under its target. Each returns whether it can stand
 * there. */
TW_API int32_t tw_aim_at_cell(tw_space *space, tw_follower *follower, tw_span cell);
TW_API int32_t tw_aim_at_target(tw_space *space, tw_follower *follower);

/* Report each foothold on the way from the body at `index` to the follower's goal. */
TW_API int32_t tw_find_jump_path(tw_space *space, tw_follower *follower, uint32_t index);

/* Give the followers of some bodies time; then have them use it. TW_NOT_BUILT_IN means `news`. */
TW_API void tw_owe_time(tw_space *space, const uint32_t *indices, uint32_t count, double ms);
TW_API int32_t tw_follow_jumps(tw_space *space, tw_batch *batch, const uint32_t *indices);
