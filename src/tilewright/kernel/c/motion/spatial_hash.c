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
    uint32_t key = (uint32_t)x * 0x9E3779B1u ^ (uint32_t)y * 0x85EBCA77u ^
                   (shift * 2 + with_flags) * 0xC2B2AE3Du;
    return (uint32_t)((uint64_t)key * space->bucket_count >> 32);
}

static tw_body *linked(const tw_space *space, int32_t link) {
    return (uint32_t)link - 1 < space->body_count ? &space->bodies[link - 1] : NULL;
}

void tw_update_spatial_hash(tw_space *space, uint32_t index) {
    if (index >= space->body_count || !space->bucket_count) return;
    tw_body *body = &space->bodies[index];
    const int shift = shift_for(body);
    const bool with_flags = body->flags;
    const int64_t x = (int64_t)body->x >> shift, y = (int64_t)body->y >> shift;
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

void each_body(const tw_space *space, rect area, bool with_flags,
               void (*visit)(void *context, int32_t index), void *context) {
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
