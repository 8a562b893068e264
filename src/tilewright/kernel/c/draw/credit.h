/* Whether threads pay. On a busy machine, waiting for one that lost its core can cost more than
 * they have saved. The leader then works alone for a multiple of that debt. The multiple doubles
 * with each new debt, so a short disturbance costs little, and a lasting one about a hundredth. */
#pragma once
#include "boxes.h"

enum {
    US = 1000,
    FULL_CREDIT_NS = 10000 * US, /* Also the largest debt. */
    CREDIT_KEPT_NS = 2000 * US,
    MOST_WORK_FOR_DEBT = 100,
};

typedef struct {
    int64_t credit_ns, work_for_debt;
} account;
#define NEW_ACCOUNT {FULL_CREDIT_NS, 1}

INLINE bool in_debt(const account *it) { return it->credit_ns < 0; }

/* `saved_ns` is negative if calling the threads lost time. */
INLINE void enter_shared_work(account *it, int64_t saved_ns) {
    /* One stall after a good run is a hiccup, not a busy machine, so it leaves no debt. */
    const bool good_run = it->credit_ns > FULL_CREDIT_NS - CREDIT_KEPT_NS;
    const int64_t least_ns = good_run ? CREDIT_KEPT_NS : -FULL_CREDIT_NS;
    it->credit_ns = max64(min64(it->credit_ns + saved_ns, FULL_CREDIT_NS), least_ns);
    if (in_debt(it)) it->work_for_debt = min64(2 * it->work_for_debt, MOST_WORK_FOR_DEBT);
    else if (it->credit_ns == FULL_CREDIT_NS) it->work_for_debt = max64(it->work_for_debt - 1, 1);
}

INLINE void enter_work_alone(account *it, int64_t work_ns) {
    if (in_debt(it)) it->credit_ns = min64(it->credit_ns + work_ns / it->work_for_debt + 1, 0);
}
