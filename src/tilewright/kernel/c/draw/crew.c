#include "system.h"

#include <stdatomic.h>

#include "credit.h"
#include "crew.h"

enum {
    WORTH_A_THREAD_NS = 30 * US, /* About twice what it takes to wake one. */
    SPIN_NS = 200 * US,          /* Longer than this, and a thread has probably lost its core. */
};

/* The leader's. */
static mutex leading = NEW_MUTEX;
static thread threads[TW_MAX_THREADS];
static int thread_count, most_threads = 1, avoided_core = -1;
static bool always_called;
static account savings = NEW_ACCOUNT;

/* Shared, under `guard`. */
static mutex guard = NEW_MUTEX;
static condition called = NEW_CONDITION, finished = NEW_CONDITION;
static task *current; /* Null tells a thread to end. */
static void *current_context;
static int open_seats;
static atomic_int working;

int64_t now_ns(void) { return clock_ns(); }

static THREAD_RESULT serve(void *unused) {
    (void)unused;
    ask_to_wake_promptly();
    lock(&guard);
    for (;;) {
        while (!open_seats) await(&called, &guard);
        const int seat = open_seats--;
        task *work = current;
        void *context = current_context;
        if (!work) break;
        working++;
        unlock(&guard);
        work(context, seat);
        lock(&guard);
        if (!--working) wake_one(&finished);
    }
    unlock(&guard);
    return 0;
}

static void open_seats_for(int count, task *work, void *context) {
    lock(&guard);
    current = work, current_context = context, open_seats = count;
    unlock(&guard);
    while (count--) wake_one(&called);
}

bool lead_crew(void) { return try_lock(&leading); }

void leave_crew(void) { unlock(&leading); }

#ifndef _WIN32
/* No thread crosses a fork. Parent and child each start new ones when they next draw. */
static void end_threads(void) {
    lock(&leading);
    open_seats_for(thread_count, NULL, NULL);
    while (thread_count) pthread_join(threads[--thread_count], NULL);
}

__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(end_threads, leave_crew, leave_crew);
}
#endif

void tw_set_threads(uint32_t most, uint8_t always) {
    lock(&leading);
    most_threads = (int)min64(max64(most, 1), TW_MAX_THREADS), always_called = always;
    unlock(&leading);
}

int threads_to_call(int64_t work_ns) {
    if (always_called) return most_threads - 1;
    return in_debt(&savings) ? 0 : (int)min64(most_threads - 1, work_ns / WORTH_A_THREAD_NS);
}

static void avoid_core(int core) {
    for (int i = 0; i < thread_count; i++) keep_off(threads[i], core);
    avoided_core = core;
}

void call_crew(int count, task *work, void *context) {
    while (thread_count < count && start_thread(&threads[thread_count], serve, NULL))
        thread_count++, avoided_core = -1;
    /* When a program mostly sleeps, as a game does, Linux wakes its threads on the one core. */
    if (own_core() != avoided_core) avoid_core(own_core());
    open_seats_for((int)min64(count, thread_count), work, context);
}

void dismiss_crew(void) {
    lock(&guard);
    open_seats = 0;
    unlock(&guard);
    for (const int64_t end = now_ns() + SPIN_NS; now_ns() < end;)
        if (!working) return;
    avoid_core(-1); /* This core is about to be free. */
    lock(&guard);
    while (working) await(&finished, &guard);
    unlock(&guard);
}

void credit_crew(int64_t saved_ns) { enter_shared_work(&savings, saved_ns); }

void note_work_alone(int64_t work_ns) {
    if (most_threads > 1) enter_work_alone(&savings, work_ns);
}
