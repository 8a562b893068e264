/* Ordering things that stand along lines, for which one number is not depth enough. */
#include <stdbool.h>

#include "api.h"

static double least(double a, double b) { return a < b ? a : b; }
static double most(double a, double b) { return a > b ? a : b; }

static double depth_at(const tw_standing *it, double x) {
    if (x <= it->x0) return it->y0;
    if (x >= it->x1) return it->y1;
    return it->y0 + (it->y1 - it->y0) * (x - it->x0) / (it->x1 - it->x0);
}

static bool is_covered_by(const tw_standing *a, const tw_standing *b) {
    if (a->right <= b->left || b->right <= a->left || a->bottom <= b->top || b->bottom <= a->top)
        return false;
    const double x = (most(a->x0, b->x0) + least(a->x1, b->x1)) / 2;
    const double a_depth = depth_at(a, x), b_depth = depth_at(b, x);
    return a_depth < b_depth || (a_depth == b_depth && a < b);
}

/* A depth-first topological sort. Only a slanting line can have later things behind it. */
void tw_sort_by_depth(const tw_standing *items, uint32_t count, uint32_t *order, uint32_t *spare) {
    uint32_t *next_to_try = spare, *stack = spare + count; /* The first is 0 until it is met. */
    for (uint32_t i = 0; i < count; i++) next_to_try[i] = 0;
    for (uint32_t root = 0; root < count; root++) {
        if (next_to_try[root]) continue;
        next_to_try[root] = items[root].y0 == items[root].y1 ? count : root + 1;
        stack[0] = root;
        for (uint32_t height = 1; height;) {
            const uint32_t top = stack[height - 1], other = next_to_try[top];
            if (other >= count ||
                least(items[other].y0, items[other].y1) > most(items[top].y0, items[top].y1)) {
                *order++ = top, height--;
                continue;
            }
            next_to_try[top]++;
            if (!next_to_try[other] && is_covered_by(&items[other], &items[top]))
                next_to_try[other] = root + 1, stack[height++] = other;
        }
    }
}
