/* Backing off from threads that do not pay. On a busy machine, waiting for one that lost its core
 * can cost more than they have saved. The caller then works alone for a multiple of that debt. The
 * multiple doubles with each new debt, so a short disturbance costs little, and a lasting one about
 * a hundredth. */
#pragma once
#include "boxes.h"

enum {
    US = 1000,
    MAX_BALANCE_NS = 10000 * US, /* Also the largest debt. */
    BALANCE_KEPT_NS = 2000 * US,
    MOST_WORK_FOR_DEBT = 100,
};

typedef struct {
    int64_t balance_ns, work_for_debt;
} backoff;
#define NEW_BACKOFF {MAX_BALANCE_NS, 1}

INLINE bool is_backing_off(const backoff *it) { return it->balance_ns < 0; }

/* `saved_ns` is negative if calling the threads lost time. */
INLINE void record_shared_work(backoff *it, int64_t saved_ns) {
    /* One stall after a good run is a hiccup, not a busy machine, so it leaves no debt. */
    const bool good_run = it->balance_ns > MAX_BALANCE_NS - BALANCE_KEPT_NS;
    const int64_t least_ns = good_run ? BALANCE_KEPT_NS : -MAX_BALANCE_NS;
    it->balance_ns = max64(min64(it->balance_ns + saved_ns, MAX_BALANCE_NS), least_ns);
    if (is_backing_off(it))
        it->work_for_debt = min64(2 * it->work_for_debt, MOST_WORK_FOR_DEBT);
    else if (it->balance_ns == MAX_BALANCE_NS)
        it->work_for_debt = max64(it->work_for_debt - 1, 1);
}

INLINE void record_work_alone(backoff *it, int64_t work_ns) {
    if (is_backing_off(it))
        it->balance_ns = min64(it->balance_ns + work_ns / it->work_for_debt + 1, 0);
}
