#include "occluders.h"

#include <stdlib.h>

enum { LEG = 96 }; /* Pixels of a long line of sight that are gathered at once. */

static bool append(occluders *list, occluder box) {
    if (list->count == list->room) {
        const size_t room = 2 * list->room + 256;
        occluder *moved = realloc(list->items, room * sizeof *moved);
        if (!moved) return false;
        list->items = moved, list->room = room;
    }
    list->items[list->count++] = box;
    return true;
}

INLINE occluder seen_from(vector eye, rect area) {
    return (occluder){area.left - eye.x, area.top - eye.y, area.right - eye.x, area.bottom - eye.y};
}

/* Join a box to the one on its left, if together they are a box, as a row of walls is. */
INLINE bool extend(occluder *last, occluder box) {
    const bool joins =
        (last->right == box.left) & (last->top == box.top) & (last->bottom == box.bottom);
    last->right = joins ? box.right : last->right;
    return joins;
}

/* Take a hole out of the boxes from `first` on. */
static bool cut_out(occluders *list, size_t first, occluder hole) {
    for (size_t i = list->count; i-- > first;) {
        const occluder box = list->items[i];
        if (box.right <= hole.left || hole.right <= box.left || box.bottom <= hole.top ||
            hole.bottom <= box.top)
            continue;
        list->items[i] = list->items[--list->count];
        const double top = __builtin_fmax(box.top, hole.top);
        const double bottom = __builtin_fmin(box.bottom, hole.bottom);
        const occluder rest[] = {{box.left, box.top, box.right, top},
                                 {box.left, bottom, box.right, box.bottom},
                                 {box.left, top, hole.left, bottom},
                                 {hole.right, top, box.right, bottom}};
        for (const occluder *part = rest; part < rest + 4; part++)
            if (part->left < part->right && part->top < part->bottom && !append(list, *part))
                return false;
    }
    return true;
}

/* Whether a piece stops sight on a plane. `cancels` gets the flags of pieces that undo that. */
INLINE bool is_opaque(uint32_t flags, bool upper, uint32_t *cancels) {
    if (flags & TW_SEE_THROUGH) return false;
    *cancels = 0;
    if (upper && flags & (TW_SOLID_UPPER | TW_OBSCURES_UPPER)) return true;
    *cancels = (upper ? DECK : 0) | (flags & TW_OBSCURES ? 0 : TW_PASSABLE);
    return flags & (TW_SOLID | TW_OBSCURES);
}

/* A body is opaque only if it says so, and only on its own plane. */
static bool is_opaque_body(const tw_body *body, const occluder *box, vector goal, bool upper) {
    return body->flags & TW_OBSCURES && !body->upper == !upper &&
           !holds_point(box, (vector){0, 0}) && !holds_point(box, goal);
}

bool gather_occluders(occluders *list, tw_space *space, rect area, vector eye, vector goal,
                      bool upper) {
    broadphase near = nothing_near(space, NULL, true);
    gather(&near, area);
    list->count = 0;
    if (near.failed) return false;
    goal = (vector){goal.x - eye.x, goal.y - eye.y};
    const piece *end = near.pieces + near.count;
    for (const piece *found = near.pieces; found < end; found++) {
        uint32_t cancels = 0;
        const occluder box = seen_from(eye, within(found->area, area));
        if (found->source == TW_FROM_BODY && space->bodies[found->x].is_body) {
            const occluder whole = seen_from(eye, found->area);
            if (!is_opaque_body(&space->bodies[found->x], &whole, goal, upper)) continue;
        } else if (!is_opaque(found->flags, upper, &cancels)) {
            continue;
        }
        const size_t first = list->count;
        const bool is_whole = !(near.flags & cancels);
        if (is_whole && first && extend(&list->items[first - 1], box)) continue;
        if (!append(list, box)) return false;
        if (is_whole) continue;
        for (const piece *hole = near.pieces; hole < end; hole++)
            if (hole->flags & cancels && meets(hole->area, found->area) &&
                !cut_out(list, first, seen_from(eye, hole->area)))
                return false;
    }
    return true;
}

typedef struct {
    const tw_space *space;
    uint64_t sum;
} body_hash;

static void hash_body(void *context, int32_t index) {
    body_hash *hash = context;
    const tw_body *body = &hash->space->bodies[index];
    if (!body->is_body || !(body->flags & TW_OBSCURES)) return;
    const uint32_t fields[] = {body->x, body->y, body->width, body->height, body->upper};
    uint64_t mixed = 1;
    for (int i = 0; i < 5; i++)
        mixed = (mixed + fields[i]) * 0x9E3779B97F4A7C15u, mixed ^= mixed >> 32;
    hash->sum += mixed;
}

uint64_t tw_hash_opaque_bodies(tw_space *space, double x, double y, double across, double down) {
    body_hash hash = {space, 0};
    each_body(space, pixels_round((vector){x, y}, across, down), true, hash_body, &hash);
    return hash.sum;
}

/* Narrow the shares of a way to those for which it is between two lines, or near them. */
static void keep_between(double *enter, double *leave, double from, double by, double low,
                         double high) {
    const double a = (low - LEG - from) / by, b = (high + LEG - from) / by;
    *enter = __builtin_fmax(*enter, __builtin_fmin(a, b));
    *leave = __builtin_fmin(*leave, __builtin_fmax(a, b));
}

/* The line is followed a leg at a time, and only while it is over the map. */
int32_t tw_can_see(tw_space *space, double x, double y, double to_x, double to_y, uint8_t upper) {
    const vector eye = {x, y}, way = {to_x - x, to_y - y};
    const double leg = LEG / (__builtin_fabs(way.x) + __builtin_fabs(way.y) + 1);
    double at = 0, leave = 1;
    keep_between(&at, &leave, x, way.x, space->bounds.left, space->bounds.right);
    keep_between(&at, &leave, y, way.y, space->bounds.top, space->bounds.bottom);
    occluders list = {0};
    int32_t answer = 1;
    for (; answer == 1 && at < leave && at + leg > at; at += leg) {
        const double half = __builtin_fmin(leg, leave - at) / 2;
        const vector middle = {x + way.x * (at + half), y + way.y * (at + half)};
        const rect area =
            pixels_round(middle, __builtin_fabs(way.x) * half, __builtin_fabs(way.y) * half);
        if (!gather_occluders(&list, space, area, eye, (vector){to_x, to_y}, upper))
            answer = TW_AGAIN;
        for (size_t i = 0; answer == 1 && i < list.count; i++) answer = !hides(&list.items[i], way);
    }
    free(list.items);
    return answer;
}
