#include "system.h"

#include <stdatomic.h>

#include "boxes.h"
#include "thread_pool.h"

enum {
    US = 1000,
    WORTH_A_THREAD_NS = 30 * US, /* About twice what it takes to wake one. */
    SPIN_NS = 200 * US,          /* Longer than this, and a thread has probably lost its core. */
};

/* Under `pool_lock`. */
static mutex pool_lock = NEW_MUTEX;
static thread threads[TW_MAX_THREADS];
static int thread_count, most_threads = 1, avoided_core = -1;
static bool always_called;

/* Shared, under `guard`. */
static mutex guard = NEW_MUTEX;
static condition called = NEW_CONDITION, finished = NEW_CONDITION;
static task *current; /* Null tells a thread to end. */
static void *current_context;
static int threads_wanted;
static atomic_int working;

int64_t now_ns(void) { return clock_ns(); }

static THREAD_RESULT run_worker(void *unused) {
    (void)unused;
    lock(&guard);
    for (;;) {
        while (!threads_wanted) await(&called, &guard);
        const int worker_id = threads_wanted--;
        task *work = current;
        void *context = current_context;
        if (!work) break;
        working++;
        unlock(&guard);
        work(context, worker_id);
        lock(&guard);
        if (!--working) wake_one(&finished);
    }
    unlock(&guard);
    return 0;
}

static void wake_threads(int count, task *work, void *context) {
    lock(&guard);
    current = work, current_context = context, threads_wanted = count;
    unlock(&guard);
    while (count--) wake_one(&called);
}

bool try_lock_pool(void) { return try_lock(&pool_lock); }

void unlock_pool(void) { unlock(&pool_lock); }

#if !defined(_WIN32) && !defined(__wasm__)
/* No thread crosses a fork. Parent and child each start new ones when they next draw. */
static void end_threads(void) {
    lock(&pool_lock);
    wake_threads(thread_count, NULL, NULL);
    while (thread_count) pthread_join(threads[--thread_count], NULL);
}

__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(end_threads, unlock_pool, unlock_pool);
}
#endif

void tw_set_threads(uint32_t most, uint8_t always) {
    lock(&pool_lock);
    most_threads = (int)min64(max64(most, 1), TW_MAX_THREADS), always_called = always;
    unlock(&pool_lock);
}

int threads_to_call(int64_t work_ns) {
    if (always_called) return most_threads - 1;
    return (int)min64(most_threads - 1, work_ns / WORTH_A_THREAD_NS);
}

static void avoid_core(int core) {
    for (int i = 0; i < thread_count; i++) keep_off(threads[i], core);
    avoided_core = core;
}

void start_pool_work(int count, task *work, void *context) {
    while (thread_count < count && start_thread(&threads[thread_count], run_worker, NULL))
        thread_count++, avoided_core = -1;
    /* When a program mostly sleeps, as a game does, Linux wakes its threads on the one core. */
    if (own_core() != avoided_core) avoid_core(own_core());
    wake_threads((int)min64(count, thread_count), work, context);
}

void finish_pool_work(void) {
    lock(&guard);
    threads_wanted = 0;
    unlock(&guard);
    for (const int64_t end = now_ns() + SPIN_NS; now_ns() < end;)
        if (!working) return;
    avoid_core(-1); /* This core is about to be free. */
    lock(&guard);
    while (working) await(&finished, &guard);
    unlock(&guard);
}
