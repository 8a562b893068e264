/* The bodies that are in sight, as sprites in order of depth. */
#include <string.h>

#include "offsets.h"

enum { SLACK = 8 };        /* Pixels that rounding and a fraction may add to a picture's place. */
enum { MOST_COPIES = 32 }; /* As in periods.py. */
enum { FACINGS = 9, RADIX = 256 };

static uint32_t activity_of(broadphase *near, const tw_body *body) {
    const tw_look *look = &body->look;
    if (look->is_climbing && *look->is_climbing) return TW_CLIMBING;
    if (look->is_climbing && !is_on_ground(near, body)) {
        const rect middle = rect_at(body->x + body->width / 2, body->y + body->height / 2, 1, 1);
        return flags_at(near, middle) & TW_WATER ? TW_SWIMMING : TW_JUMPING;
    }
    const bool has_moved = *near->space->clock - body->moved_at < TW_STILL_WALKING_MS;
    return has_moved || look->lag_x != 0 || look->lag_y != 0 ? TW_WALKING : TW_IDLE;
}

static uint32_t pose_of(broadphase *near, const tw_body *body) {
    const int facing = sign_of(body->face_x) + 1 + 3 * (sign_of(body->face_y) + 1);
    return activity_of(near, body) * FACINGS + (uint32_t)facing;
}

static bool may_show(const tw_space *space, const tw_body *body, tw_point size, offset back,
                     rect area) {
    const tw_look *look = &body->look;
    const int64_t x = floor_of(body->x + body->width / 2 + look->offset_x + look->lag_x + back.x);
    const int64_t y = floor_of(body->y + body->height + look->offset_y + look->lag_y + back.y);
    const rect box = rect_at(x - size.x / 2 - SLACK, y - size.y - SLACK, size.x + 2ll * SLACK,
                             size.y + 2ll * SLACK);
    return meets_a_copy(space, box, area);
}

int32_t tw_cull_bodies(tw_space *space, tw_culler *culler, const tw_moment *moment,
                       const uint32_t *indices, uint32_t count) {
    const rect area = {culler->left, culler->top, culler->right, culler->bottom};
    broadphase near = nothing_near(space, NULL, true);
    uint32_t found = 0, variant_count = 0;
    for (uint32_t i = 0; i < count && found < culler->room && !near.failed; i++) {
        if (indices[i] >= space->body_count) continue;
        const tw_body *body = &space->bodies[indices[i]];
        const uint32_t number = body->look.appearance;
        if (!number || number >= culler->appearance_count || !body->used) continue;
        tw_appearance *appearance = &culler->appearances[number];
        const offset back = offset_back(space, indices[i], moment);
        if (!may_show(space, body, appearance->size, back, area)) continue;

        const uint32_t pose = appearance->has_poses ? pose_of(&near, body) : 0;
        if (!appearance->variants[pose]) {
            culler->variants[variant_count] = (tw_variant){number, pose};
            appearance->variants[pose] = ++variant_count;
        }
        const offset now = offset_now(&near, body, moment);
        culler->candidates[found++] = (tw_candidate){now.x + back.x, now.y + back.y, indices[i],
                                                     appearance->variants[pose] - 1};
    }
    for (const tw_variant *each = culler->variants; each < culler->variants + variant_count; each++)
        culler->appearances[each->appearance].variants[each->pose] = 0;
    culler->variant_count = variant_count;
    return near.failed ? TW_AGAIN : (int32_t)found;
}

/* A deck covers a body on the ground that is beneath it, or behind it. */
static uint32_t slot_of(broadphase *near, const tw_culler *culler, const tw_body *body,
                        int32_t width) {
    if (body->upper) return TW_UPPER_SLOT;
    if (!culler->has_decks) return TW_USUAL_SLOT;
    const double middle = body->x + body->width / 2 + body->look.offset_x + body->look.lag_x;
    const int64_t left = floor_of(__builtin_rint(middle)) - width / 2;
    const rect area = around(box_of(body), rect_at(left, body->y, width, body->height));
    const uint32_t flags = flags_at(near, area);
    if (flags & TW_STAIRS) return TW_UPPER_SLOT;
    if (!(flags & DECK)) return TW_USUAL_SLOT;

    const piece *deck = near->pieces;
    while (!(deck->flags & DECK && meets(deck->area, area))) deck++;
    const tw_space *space = near->space;
    uint32_t known = 0;
    for (; known < space->report_count; known++) {
        const tw_report *report = &space->reports[known];
        if (report->source == deck->source && (deck->source >= 0 || report->x == deck->x)) break;
    }
    if (known == space->report_count)
        add_report(near, (tw_report){.source = deck->source, .x = deck->x, .y = deck->y});
    return culler->first_deck_slot + known;
}

/* A range of copies, cut down to those round its middle. */
static tw_point at_most(int32_t first, int32_t end) {
    const int32_t spare = (int32_t)greater(((int64_t)end - first) / 2 - MOST_COPIES, 0);
    return (tw_point){first + spare, end - spare};
}

typedef struct {
    uint64_t key;
    uint32_t index;
} sort_item;

/* Bits that are in the same order as the numbers. */
static uint64_t sort_key(double value) {
    uint64_t bits;
    value += 0.0; /* There is a negative zero. */
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? -bits : bits | 1ull << 63;
}

/* A stable radix sort, over just the bytes that differ. Returns whichever array ends up sorted. */
static const sort_item *sorted(sort_item *items, sort_item *spare, uint32_t count) {
    uint64_t differing = 0;
    for (uint32_t i = 1; i < count; i++) differing |= items[i].key ^ items[0].key;
    for (int shift = differing ? __builtin_ctzll(differing) : 64; shift < 64; shift += 8) {
        if (!(differing >> shift & (RADIX - 1))) continue;
        uint32_t starts[RADIX + 1] = {0};
        for (uint32_t i = 0; i < count; i++) starts[(items[i].key >> shift & (RADIX - 1)) + 1]++;
        for (int digit = 1; digit < RADIX; digit++) starts[digit] += starts[digit - 1];
        for (uint32_t i = 0; i < count; i++)
            spare[starts[items[i].key >> shift & (RADIX - 1)]++] = items[i];
        sort_item *const swap = items;
        items = spare, spare = swap;
    }
    return items;
}

typedef struct {
    double rect[4];
    uint32_t picture, slot, candidate;
} unsorted_sprite;

static uint32_t list_sprites(broadphase *near, const tw_culler *culler, uint32_t count,
                             const tw_sprite_frame *frames, unsorted_sprite *sprites) {
    const tw_space *space = near->space;
    const rect area = {culler->left, culler->top, culler->right, culler->bottom};
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count && listed < INT32_MAX / 2 && !near->failed; i++) {
        const tw_candidate *candidate = &culler->candidates[i];
        if (candidate->body >= space->body_count || candidate->variant >= culler->variant_count)
            continue;
        const tw_body *body = &space->bodies[candidate->body];
        const tw_sprite_frame frame = frames[candidate->variant];
        const tw_look *look = &body->look;
        const double left = __builtin_rint(body->x + body->width / 2 + look->offset_x);
        const double bottom = __builtin_rint(body->y + body->height + look->offset_y);
        const double x = left - frame.width / 2 + candidate->x,
                     y = bottom - frame.height + candidate->y;
        /* A raft lies flat, so it goes under all that stands on it. */
        const double depth =
            frame.height + look->sort_offset - (body->is_raft ? body->height + look->offset_y : 0);
        rect copies = {0, 0, 1, 1};
        if (wraps(space))
            copies = copies_near(
                space, rect_at(floor_of(x), floor_of(y), frame.width + 1ll, frame.height + 1ll),
                area);
        const tw_point across = at_most(copies.left, copies.right);
        const tw_point down = at_most(copies.top, copies.bottom);
        for (int64_t row = down.x; row < down.y; row++)
            for (int64_t column = across.x; column < across.y; column++) {
                const tw_point lap = lap_to(space, column, row);
                const double at_x = x + lap.x, at_y = y + lap.y;
                if (!(at_x < area.right && at_x + frame.width > area.left && at_y < area.bottom &&
                      at_y + frame.height > area.top))
                    continue;
                const uint32_t slot =
                    frame.slot ? frame.slot : slot_of(near, culler, body, frame.width);
                if (listed < culler->room)
                    sprites[listed] =
                        (unsorted_sprite){{at_x, at_y, frame.width, depth}, frame.picture, slot, i};
                listed++;
            }
    }
    return listed;
}

int32_t tw_sort_body_sprites(tw_space *space, tw_culler *culler, const tw_sprite_frame *frames,
                             uint32_t count) {
    const size_t room = culler->room;
    space->report_count = 0;
    unsorted_sprite *sprites = culler->scratch;
    _Static_assert(sizeof *sprites + 2 * sizeof(sort_item) <= TW_SCRATCH_BYTES, "");
    broadphase near = nothing_near(space, NULL, true);
    const uint32_t listed =
        list_sprites(&near, culler, count < room ? count : room, frames, sprites);
    if (near.failed) return TW_AGAIN;
    if (listed > room) return (int32_t)listed;

    sort_item *items = (sort_item *)(sprites + listed);
    for (uint32_t i = 0; i < listed; i++)
        items[i] = (sort_item){sort_key(sprites[i].rect[1] + sprites[i].rect[3]), i};
    const sort_item *order = sorted(items, items + listed, listed);
    culler->has_slots = false;
    for (size_t i = 0; i < listed; i++) {
        const unsorted_sprite *sprite = &sprites[order[i].index];
        memcpy(culler->rects + 4 * i, sprite->rect, sizeof sprite->rect);
        culler->pictures[i] = sprite->picture, culler->sources[i] = sprite->candidate;
        culler->has_slots |= (culler->slots[i] = sprite->slot) != TW_USUAL_SLOT;
    }
    return (int32_t)listed;
}
