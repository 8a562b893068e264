/* A pool of threads that sleep between frames. One caller at a time holds it. */
#pragma once
#include <stdbool.h>

#include "api.h"

/* Worker ids count from 1. The calling thread's is 0. */
typedef void task(void *context, int worker_id);

int64_t now_ns(void);

/* False if another caller holds it. The functions below are only for the one that does. */
bool try_lock_pool(void);
void unlock_pool(void);

/* How many threads to call for work that would take the caller this long. */
int threads_to_call(int64_t work_ns);

/* Up to `count` threads will run `work`, whenever the system lets them. */
void start_pool_work(int count, task *work, void *context);

/* Call off those that have not begun, and wait for those that have. */
void finish_pool_work(void);
