/* Threads, locks and the clock, on Windows, in a browser and on POSIX. Include this first. */
#pragma once
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <windows.h>
#elif !defined(__wasm__)
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#endif
#include <stdbool.h>

#include "../export.h"

#ifdef _WIN32
typedef SRWLOCK mutex;
typedef CONDITION_VARIABLE condition;
typedef HANDLE thread;
#define NEW_MUTEX SRWLOCK_INIT
#define NEW_CONDITION CONDITION_VARIABLE_INIT
#define THREAD_RESULT unsigned __stdcall

INLINE void lock(mutex *it) { AcquireSRWLockExclusive(it); }
INLINE bool try_lock(mutex *it) { return TryAcquireSRWLockExclusive(it); }
INLINE void unlock(mutex *it) { ReleaseSRWLockExclusive(it); }
INLINE void await(condition *it, mutex *held) { SleepConditionVariableSRW(it, held, INFINITE, 0); }
INLINE void wake_one(condition *it) { WakeConditionVariable(it); }

INLINE bool start_thread(thread *it, THREAD_RESULT run(void *), void *argument) {
    return (*it = (HANDLE)_beginthreadex(NULL, 0, run, argument, 0, NULL));
}

INLINE int64_t clock_ns(void) {
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks), QueryPerformanceFrequency(&per_second);
    return (int64_t)(ticks.QuadPart * (1e9 / per_second.QuadPart));
}
#elif defined(__wasm__)
/* Pyodide has one thread, so nothing waits, and no work is worth timing. */
typedef char mutex, condition, thread;
#define NEW_MUTEX 0
#define NEW_CONDITION 0
#define THREAD_RESULT void *

INLINE void lock(mutex *it) { (void)it; }
INLINE bool try_lock(mutex *it) { return (void)it, true; }
INLINE void unlock(mutex *it) { (void)it; }
INLINE void await(condition *it, mutex *held) { (void)it, (void)held; }
INLINE void wake_one(condition *it) { (void)it; }

INLINE bool start_thread(thread *it, THREAD_RESULT run(void *), void *argument) {
    return (void)it, (void)run, (void)argument, false;
}

INLINE int64_t clock_ns(void) { return 0; }
#else
typedef pthread_mutex_t mutex;
typedef pthread_cond_t condition;
typedef pthread_t thread;
#define NEW_MUTEX PTHREAD_MUTEX_INITIALIZER
#define NEW_CONDITION PTHREAD_COND_INITIALIZER
#define THREAD_RESULT void *

INLINE void lock(mutex *it) { pthread_mutex_lock(it); }
INLINE bool try_lock(mutex *it) { return !pthread_mutex_trylock(it); }
INLINE void unlock(mutex *it) { pthread_mutex_unlock(it); }
INLINE void await(condition *it, mutex *held) { pthread_cond_wait(it, held); }
INLINE void wake_one(condition *it) { pthread_cond_signal(it); }

/* The thread takes no signals, so that Ctrl-C still wakes the program's own. */
INLINE bool start_thread(thread *it, THREAD_RESULT run(void *), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = !pthread_create(it, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

INLINE int64_t clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ll + now.tv_nsec;
}
#endif

#ifdef __linux__
INLINE int own_core(void) { return sched_getcpu(); }

/* Let a thread run wherever the caller may, except on `core`. -1 excepts none. */
INLINE void keep_off(thread it, int core) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores)) return;
    if (core >= 0 && core < CPU_SETSIZE && CPU_COUNT(&cores) > 1) CPU_CLR(core, &cores);
    pthread_setaffinity_np(it, sizeof cores, &cores);
}
#else
INLINE int own_core(void) { return -1; }
INLINE void keep_off(thread it, int core) { (void)it, (void)core; }
#endif
