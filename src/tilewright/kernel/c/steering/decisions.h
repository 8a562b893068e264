/* Which keys a follower presses. It holds no path: it asks for the next link as it nears each
 * foothold, and makes something up when it is off the graph. */
#pragma once
#include "jump_search.h"

enum { LOST, GOING, FINISHING, BACKING_UP, LEAPING }; /* A follower's states. */
enum { NO_NEWS = -1, THINK_AGAIN = -2 };

/* One tick's thinking. */
typedef struct {
    mover real;
    scout scout;
    bool is_scouting;
    tw_follower *follower;
    tw_progress *now;
    tw_controller *controller;
    tw_controls controls;
} turn;

void start_turn(turn *self, tw_space *space, tw_follower *follower, uint32_t index,
                const double *velocities);
/* The two share the space's one broadphase, so each makes the other gather again. */
scout *scout_of(turn *self);
/* If so, whatever it decided means nothing. */
bool has_turn_failed(turn *self);
void set_goal(tw_progress *now, tw_point foothold, tw_point place);
/* A chaser that cannot get at its target goes on to where it last could. */
way way_on(turn *self, tw_point from, bool *is_cut_off);
/* Choose this tick's controls, or return news. */
int think(turn *self);
/* The foothold where a body will next stand, given what it is doing. */
bool first_foothold(turn *self, tw_point *found);
