/* Threads that sleep until a frame calls for them. One caller at a time leads them. */
#pragma once
#include <stdbool.h>

#include "api.h"

/* Seats count from 1. The leader's is 0. */
typedef void task(void *context, int seat);

int64_t now_ns(void);

/* False if another caller leads. The functions below are only for the one that does. */
bool lead_crew(void);
void leave_crew(void);

/* How many threads to call for work that would take the leader this long. */
int threads_to_call(int64_t work_ns);

/* Up to `count` threads will run `work`, whenever the system lets them. */
void call_crew(int count, task *work, void *context);

/* Call off those that have not begun, and wait for those that have. */
void dismiss_crew(void);

/* Say how much time calling them saved, or with a negative figure, lost. */
void credit_crew(int64_t saved_ns);
void note_work_alone(int64_t work_ns);
