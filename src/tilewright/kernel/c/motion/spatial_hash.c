/* The broad phase. A body is filed once, under its size class and the square of that size that
 * holds its top left, so a query looks at a few squares of each class in use. */
#include "broadphase.h"

enum { SMALLEST_SHIFT = 5 };

static int shift_for(const tw_body *body) {
    uint32_t side = (uint32_t)greater(greater(body->width, body->height), 1 << SMALLEST_SHIFT);
    return 32 - __builtin_clz(side - 1);
}

static uint32_t bucket_for(const tw_space *space, int64_t x, int64_t y, int shift,
                           bool with_flags) {
    const uint32_t key =
        (uint32_t)x * 0x9E3779B1u ^ (uint32_t)y * 0x85EBCA77u ^ shift * 0xC2B2AE3Du;
    /* Each kind has half of the table, so that a search for obstacles never walks through a crowd.
     */
    const uint32_t half = space->bucket_count / 2;
    return (uint32_t)((uint64_t)key * half >> 32) + with_flags * half;
}

static tw_body *linked(const tw_space *space, int32_t link) {
    return (uint32_t)link - 1 < space->body_count ? &space->bodies[link - 1] : NULL;
}

/* Where a body is filed: along the axes of the period, and in the first copy. */
INLINE far_point filing_place(const tw_space *space, const tw_body *body) {
    far_point at = {body->x, body->y};
    if (space->is_slanted)
        at = (far_point){(int64_t)along(space, 0, body->x, body->y),
                         (int64_t)along(space, 1, body->x, body->y)};
    return (far_point){wrapped(at.x, space->period.x), wrapped(at.y, space->period.y)};
}

void tw_update_spatial_hash(tw_space *space, uint32_t index) {
    if (index >= space->body_count || !space->bucket_count) return;
    tw_body *body = &space->bodies[index];
    const int shift = shift_for(body);
    const bool with_flags = body->flags;
    const far_point at = filing_place(space, body);
    const int64_t x = at.x >> shift, y = at.y >> shift;
    const int32_t bucket = body->used ? (int32_t)bucket_for(space, x, y, shift, with_flags) + 1 : 0;
    if (body->used) space->sizes[with_flags] |= 1u << shift;
    if (bucket == body->bucket) return;

    tw_body *next = linked(space, body->next), *previous = linked(space, body->previous);
    if (next) next->previous = body->previous;
    if (previous)
        previous->next = body->next;
    else if ((uint32_t)body->bucket - 1 < space->bucket_count)
        space->buckets[body->bucket - 1] = body->next;
    body->bucket = bucket, body->previous = body->next = 0;
    if (!bucket) return;
    body->next = space->buckets[bucket - 1];
    if ((next = linked(space, body->next))) next->previous = (int32_t)index + 1;
    space->buckets[bucket - 1] = (int32_t)index + 1;
}

/* A run of squares along one axis. After `total` of them, if that is not 0, they start again. */
typedef struct {
    int64_t first, count;
    int32_t total;
} squares;

/* Those in which a body of one size class may be filed, if its corner is in a range. */
static squares squares_for(far_point range, int shift, int32_t period) {
    const int32_t total = period ? (int32_t)((period - 1ll) >> shift) + 1 : 0;
    const int64_t count =
        ((range.y - range.x) >> shift) + 3; /* The square at the seam may be narrow. */
    return (squares){wrapped(range.x, period) >> shift, total ? lesser(count, total) : count,
                     total};
}

static __attribute__((noinline)) void each_wrapped_body(const tw_space *space, rect area,
                                                        bool with_flags,
                                                        void (*visit)(void *, int32_t),
                                                        void *context) {
    const tw_point period = space->period;
    for (uint32_t sizes = space->sizes[with_flags]; sizes; sizes &= sizes - 1) {
        const int shift = __builtin_ctz(sizes);
        const int64_t left = area.left - (1ll << shift), top = area.top - (1ll << shift);
        far_point ranges[] = {{left, area.right}, {top, area.bottom}};
        for (int axis = 0; axis < 2 && space->is_slanted; axis++)
            ranges[axis] =
                reach_along(space, axis, (double)left, (double)top, area.right, area.bottom);
        const squares across = squares_for(ranges[0], shift, period.x),
                      down = squares_for(ranges[1], shift, period.y);
        if (across.count * down.count > space->body_count) {
            for (const tw_body *body = space->bodies; body < space->bodies + space->body_count;
                 body++)
                if (body->used && !body->flags != with_flags && shift_for(body) == shift &&
                    has_copy_in(space, body, area))
                    visit(context, (int32_t)(body - space->bodies));
            continue;
        }
        for (int64_t n = 0; n < across.count * down.count; n++) {
            const int64_t x = wrapped(across.first + n % across.count, across.total),
                          y = wrapped(down.first + n / across.count, down.total);
            const tw_body *body =
                linked(space, space->buckets[bucket_for(space, x, y, shift, with_flags)]);
            for (; body; body = linked(space, body->next)) {
                const far_point at = filing_place(space, body);
                const bool filed_here = at.x >> shift == x && at.y >> shift == y &&
                                        shift_for(body) == shift && !body->flags != with_flags;
                if (filed_here && has_copy_in(space, body, area))
                    visit(context, (int32_t)(body - space->bodies));
            }
        }
    }
}

void each_body(const tw_space *space, rect area, bool with_flags,
               void (*visit)(void *context, int32_t index), void *context) {
    if (wraps(space)) return each_wrapped_body(space, area, with_flags, visit, context);
    for (uint32_t sizes = space->sizes[with_flags]; sizes; sizes &= sizes - 1) {
        const int shift = __builtin_ctz(sizes);
        const int64_t left = ((int64_t)area.left >> shift) - 1, right = (area.right - 1ll) >> shift;
        const int64_t top = ((int64_t)area.top >> shift) - 1, bottom = (area.bottom - 1ll) >> shift;
        if ((right - left + 1) * (bottom - top + 1) > space->body_count) {
            for (const tw_body *body = space->bodies; body < space->bodies + space->body_count;
                 body++)
                if (body->used && !body->flags != with_flags && meets(box_of(body), area) &&
                    shift_for(body) == shift)
                    visit(context, (int32_t)(body - space->bodies));
            continue;
        }
        for (int64_t y = top; y <= bottom; y++)
            for (int64_t x = left; x <= right; x++) {
                const tw_body *body =
                    linked(space, space->buckets[bucket_for(space, x, y, shift, with_flags)]);
                for (; body; body = linked(space, body->next)) {
                    const bool filed_here = (int64_t)body->x >> shift == x &&
                                            (int64_t)body->y >> shift == y &&
                                            shift_for(body) == shift && !body->flags != with_flags;
                    if (filed_here && meets(box_of(body), area))
                        visit(context, (int32_t)(body - space->bodies));
                }
            }
    }
}
