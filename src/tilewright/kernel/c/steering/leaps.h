/* Making a leap: the keys for each tick, and where they lead. */
#pragma once
#include "footholds.h"

enum { FULL_HOLD = UINT16_MAX, FAR_AWAY = 1 << 16 };
enum { RUNNING_UP, LEAVING, AIRBORNE }; /* The phases of a flight. */

typedef enum { UNDER_WAY, LANDED, GIVEN_UP } flight_status;

/* The push that takes a body `distance` across and stops it there, at no more than `speed`. */
double push_for(mover *self, const tw_controller *controller, double distance, double speed);

/* The keys for the next tick of a leap from `anchor`. */
flight_status pilot(mover *self, const tw_controller *controller, const tw_leap *leap,
                    tw_point anchor, tw_flight *flight, tw_controls *controls);

/* Drop the fraction of a pixel and the last of its speed, from a body that has got somewhere. */
void come_to_rest(tw_body *body, tw_controller *controller, bool hangs);

typedef struct {
    tw_point foothold; /* If it `lands`. */
    int32_t ticks, highest, lowest;
    double pixels; /* That it moves, across and down. */
    double toll; /* The pixels that the `cost` of what it goes through adds. */
    bool lands, lands_on_body, bumps_head;
} outcome;

/* Go through the rest of a leap with the stand-in, from where that is. It gives up if it falls
 * past y = `missed`. */
outcome try_leap(scout *it, tw_controller controller, const tw_leap *leap, tw_point anchor,
                 tw_flight flight, int32_t missed);
