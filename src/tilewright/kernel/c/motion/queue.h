/* A radix heap. Keys are whole numbers that only rise, and the many that tie come off a plain
 * stack, newest first, which makes a search head straight for its goal. */
#pragma once
#include <stdbool.h>
#include <stdlib.h>

#include "../export.h"

typedef struct {
    uint64_t key, value;
} entry;

typedef struct {
    entry *start, *top, *end;
} stack;

enum { STACKS = 65 };

typedef struct {
    stack stacks[STACKS]; /* By the highest bit in which a key differs from `least`. */
    uint64_t least;
    bool failed;
} queue;

static __attribute__((noinline)) bool grow(stack *pile) {
    const size_t count = pile->top - pile->start, room = 2 * count + 256;
    entry *moved = realloc(pile->start, room * sizeof *moved);
    if (moved) *pile = (stack){moved, moved + count, moved + room};
    return moved;
}

INLINE void push(queue *waiting, entry item) {
    const uint64_t differs = item.key > waiting->least ? item.key ^ waiting->least : 0;
    stack *pile = &waiting->stacks[differs ? 64 - __builtin_clzll(differs) : 0];
    if (pile->top < pile->end || grow(pile))
        *pile->top++ = item;
    else
        waiting->failed = true;
}

/* Share the nearest stack that holds anything among those below it. */
static __attribute__((noinline)) bool refill(queue *waiting) {
    stack *pile = waiting->stacks + 1;
    while (pile->top == pile->start)
        if (++pile == waiting->stacks + STACKS) return false;
    uint64_t least = UINT64_MAX, most = 0;
    for (const entry *item = pile->start; item < pile->top; item++) {
        least = item->key < least ? item->key : least;
        most = item->key > most ? item->key : most;
    }
    waiting->least = least;
    if (least == most) { /* As is usual where every step costs the same. */
        const stack empty = waiting->stacks[0];
        waiting->stacks[0] = *pile, *pile = empty;
        return true;
    }
    for (const entry *item = pile->start; item < pile->top; item++) push(waiting, *item);
    pile->top = pile->start;
    return !waiting->failed;
}

INLINE bool pop(queue *waiting, entry *item) {
    stack *ties = waiting->stacks;
    if (ties->top == ties->start && !refill(waiting)) return false;
    return *item = *--ties->top, true;
}

INLINE void release(queue *waiting) {
    for (int i = 0; i < STACKS; i++) free(waiting->stacks[i].start);
}
