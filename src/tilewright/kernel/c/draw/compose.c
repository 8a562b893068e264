/* A frame: hand its bands out to whichever threads turn up. */
#include <stdatomic.h>

#include "thread_pool.h"
#include "worker.h"

enum { MAX_SIDE = 1 << 24, MAX_MIP_LEVEL = 24 };
enum { MOST_KEPT_BYTES = 8 << 20, LONGEST_RUN = 4 };
enum { QUICKEST_PIXELS_PER_NS = 7 }; /* For one thread, which must at least write them. */

typedef struct {
    int32_t bands;
    bool failed;
} worker_result;

typedef struct {
    plan plan;
    int thread_count;
    worker_result results[TW_MAX_THREADS];
    atomic_int next_band;
} shared_frame;

static worker_state workers[TW_MAX_THREADS]; /* By worker id. */

static bool in_range(const tw_frame *frame) {
    return frame->width > 0 && frame->width <= MAX_SIDE && frame->height > 0 &&
           frame->height <= MAX_SIDE && frame->mip_level <= MAX_MIP_LEVEL && frame->scale > 0 &&
           frame->scale <= 4 && frame->x >= 0 && frame->x <= 1 && frame->y >= 0 && frame->y <= 1 &&
           frame->mesh_size.x > 0 && frame->mesh_size.x <= MAX_MESH && frame->mesh_size.y > 0 &&
           frame->mesh_size.y <= MAX_MESH;
}

/* Neighbouring bands share cells and sprites, so they go in runs. Those shorten towards the end,
 * so that all threads finish together. */
static range take_bands(shared_frame *shared) {
    const int32_t count = shared->plan.band_count, left = count - shared->next_band;
    const int32_t run = (int32_t)min64(max64(left / (4 * shared->thread_count), 1), LONGEST_RUN);
    const int32_t first = atomic_fetch_add(&shared->next_band, run);
    return (range){first, min64(first + run, count)};
}

/* The worker must be prepared. */
static void compose_remaining_bands(shared_frame *shared, int worker_id) {
    worker_state *worker = &workers[worker_id];
    int32_t done = 0;
    for (range run; run = take_bands(shared), run.first < run.end;)
        for (; run.first < run.end; run.first++, done++) compose_band(worker, (int32_t)run.first);
    shared->results[worker_id] = (worker_result){done, worker->strip.failed};
    if (worker->room.room +
            sizeof(uint32_t) * (worker->fine.memory.room + worker->fine.tables.room) >
        MOST_KEPT_BYTES)
        free_worker(worker);
}

static void run_pool_task(void *context, int worker_id) {
    shared_frame *shared = context;
    if (shared->next_band >= shared->plan.band_count) return;
    prepare_worker(&workers[worker_id], &shared->plan);
    compose_remaining_bands(shared, worker_id);
}

/* Compose bands alone until the rest look worth sharing. Returns the number of threads to call. */
static int start_alone(shared_frame *shared) {
    const int64_t start_ns = now_ns(), count = shared->plan.band_count;
    for (int32_t done = 1; done <= count; done++) {
        compose_band(workers, shared->next_band++);
        if (done < 2 || done & (done - 1)) continue; /* Look at the clock less and less often. */
        const int others = threads_to_call((now_ns() - start_ns) / done * (count - done));
        if (others) return others;
    }
    return 0;
}

static void share_bands(shared_frame *shared, int others) {
    shared->thread_count += (int)min64(others, shared->plan.band_count - shared->next_band);
    start_pool_work(shared->thread_count - 1, run_pool_task, shared);
}

static int compose_with_pool(plan work) {
    shared_frame shared = {work, .thread_count = 1};
    const int64_t pixels = (int64_t)work.frame->width * work.frame->height;
    int others = threads_to_call(pixels / QUICKEST_PIXELS_PER_NS);
    if (others) share_bands(&shared, others);
    prepare_worker(workers, &shared.plan);
    if (!others && (others = start_alone(&shared))) share_bands(&shared, others);
    compose_remaining_bands(&shared, 0);
    if (others) finish_pool_work();

    int drew = 1;
    for (int worker_id = 0; worker_id < shared.thread_count; worker_id++) {
        if (shared.results[worker_id].failed) return -1;
        drew += worker_id && shared.results[worker_id].bands;
    }
    return drew;
}

static int compose_alone(plan work) {
    worker_state own = {0};
    prepare_worker(&own, &work);
    for (int32_t number = 0; number < work.band_count; number++) compose_band(&own, number);
    const bool failed = own.strip.failed;
    free_worker(&own);
    return failed ? -1 : 1;
}

int tw_compose(const tw_frame *frame, const tw_pass *const *passes, size_t count) {
    if (!in_range(frame)) return -1;
    const plan work = plan_frame(frame, passes, count);
    if (!try_lock_pool()) return compose_alone(work);
    const int drew = compose_with_pool(work);
    unlock_pool();
    return drew;
}
