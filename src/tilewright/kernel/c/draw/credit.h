/* Whether threads pay. On a busy machine, waiting for one that lost its core can cost more than
 * they have saved. The leader then works alone until that debt is a hundredth of the work done. */
#pragma once
#include "boxes.h"

enum {
    US = 1000,
    FULL_CREDIT_NS = 10000 * US, /* Also the largest debt. */
    CREDIT_KEPT_NS = 2000 * US,
    WORK_FOR_DEBT = 100,
};

INLINE bool in_debt(int64_t credit_ns) { return credit_ns < 0; }

/* `saved_ns` is negative if calling the threads lost time. */
INLINE int64_t after_sharing(int64_t credit_ns, int64_t saved_ns) {
    /* One stall after a good run is a hiccup, not a busy machine, so it leaves no debt. */
    const bool good_run = credit_ns > FULL_CREDIT_NS - CREDIT_KEPT_NS;
    const int64_t least_ns = good_run ? CREDIT_KEPT_NS : -FULL_CREDIT_NS;
    return max64(min64(credit_ns + saved_ns, FULL_CREDIT_NS), least_ns);
}

INLINE int64_t after_working_alone(int64_t credit_ns, int64_t work_ns) {
    return in_debt(credit_ns) ? credit_ns + work_ns / WORK_FOR_DEBT + 1 : credit_ns;
}
