/* From a body's box to where it is drawn. */
#pragma once
#include "steps.h"

typedef struct {
    double x, y;
} offset;

/* These gather afresh, and leave `near->failed` set if the answer needs something to be loaded. */

/* Its lag and, if the moment is smooth, its fraction of a pixel. */
offset offset_now(broadphase *near, const tw_body *body, const tw_moment *moment);
bool is_on_ground(broadphase *near, const tw_body *body);

/* From where a body is to where it was at that moment of the last update. */
offset offset_back(const tw_space *space, uint32_t index, const tw_moment *moment);

/* The flags of everything in a box. */
INLINE uint32_t flags_at(broadphase *near, rect area) {
    near->self = NULL;
    gather(near, area);
    return flags_in(near, area);
}
