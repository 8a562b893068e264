/* A field of view: the line of sight to every cell, without testing every occluder for each.
 *
 * The turn round the eye is cut into sectors. Each lists the occluders that reach into it, and
 * knows how far it is surely clear and from where it is surely hidden. Only a cell between the two
 * needs exact tests. Distances are |x| + |y|. */
#include <stdlib.h>
#include <string.h>

#include "occluders.h"

enum { OUT_OF_REACH, CLEAR, HIDDEN, FACING }; /* A facing cell is hidden, but beside a clear one. */

static const float SLACK = 0.02f; /* In sectors and in pixels. It covers the rounding of floats. */
static const double GRAZE = 1e-3; /* Radians by which a line is turned to pass a corner. */

typedef struct {
    float clear_to, hidden_from;
    uint32_t first; /* An entry's index, or 0. */
} sector;

typedef struct {
    uint32_t occluder, next;
} entry;

typedef struct {
    occluders list;
    sector *sectors;
    entry *entries;
    uint32_t mask; /* One less than the number of sectors. */
    float per_angle;
} fan;

INLINE float gap_to(double low, double high) {
    return (float)(low > 0 ? low : high < 0 ? -high : 0);
}
INLINE float reach_of(double low, double high) { return (float)(high > -low ? high : -low); }

/* False if memory ran out. */
static bool sort_into_sectors(fan *it, uint32_t count) {
    it->mask = count - 1, it->per_angle = count / 4.0f;
    if (!(it->sectors = malloc(count * sizeof *it->sectors))) return false;
    for (uint32_t i = 0; i < count; i++) it->sectors[i] = (sector){1e30f, 1e30f, 0};
    size_t used = 1, room = 0;
    for (uint32_t index = 0; index < it->list.count; index++) {
        if (used + count + 3 > room) {
            room = 2 * room + 8 * (size_t)count;
            entry *moved =
                room < UINT32_MAX / 8 ? realloc(it->entries, room * sizeof *moved) : NULL;
            if (!moved) return false;
            it->entries = moved;
        }
        const occluder *box = &it->list.items[index];
        const arc span = arc_of(box);
        const float near = gap_to(box->left, box->right) + gap_to(box->top, box->bottom) - SLACK;
        const float far = touches_eye(box) ? 1e30f
                                           : reach_of(box->left, box->right) +
                                                 reach_of(box->top, box->bottom) + SLACK;
        /* A whole turn is added, so that none is negative. */
        const float from = span.first * it->per_angle + count,
                    to = span.last * it->per_angle + count;
        const uint32_t first_whole = (uint32_t)(from + SLACK) + 1,
                       end_whole = (uint32_t)(to - SLACK);
        for (uint32_t k = (uint32_t)(from - SLACK), last = (uint32_t)(to + SLACK); k <= last; k++) {
            sector *into = &it->sectors[k & it->mask];
            const bool covers = (k >= first_whole) & (k < end_whole) & (far < into->hidden_from);
            into->clear_to = near < into->clear_to ? near : into->clear_to;
            into->hidden_from = covers ? far : into->hidden_from;
            it->entries[used] = (entry){index, into->first};
            into->first = (uint32_t)used++;
        }
    }
    return true;
}

INLINE const sector *sector_of(const fan *it, vector at) {
    return &it->sectors[(uint32_t)(angle_of((float)at.x, (float)at.y) * it->per_angle) & it->mask];
}

INLINE bool is_clear(const fan *it, vector to) {
    const sector *in = sector_of(it, to);
    const float distance = __builtin_fabsf((float)to.x) + __builtin_fabsf((float)to.y);
    if (distance < in->clear_to) return true;
    if (distance > in->hidden_from) return false;
    for (uint32_t at = in->first; at; at = it->entries[at].next)
        if (hides(&it->list.items[it->entries[at].occluder], to)) return false;
    return true;
}

static bool is_in_occluder(const fan *it, vector point) {
    for (uint32_t at = sector_of(it, point)->first; at; at = it->entries[at].next)
        if (holds_point(&it->list.items[it->entries[at].occluder], point)) return true;
    return false;
}

static bool is_only_grazed(const fan *it, vector to) {
    const vector aside = {to.y * GRAZE, -to.x * GRAZE};
    return is_clear(it, (vector){to.x + aside.x, to.y + aside.y}) ||
           is_clear(it, (vector){to.x - aside.x, to.y - aside.y});
}

INLINE vector center_of(const tw_surroundings *cells, const tw_eye *eye, size_t index) {
    return (vector){eye->center_x + cells->x[index] - eye->x,
                    eye->center_y + cells->y[index] - eye->y};
}

#define FOR_EACH_CELL(eye, cells) \
    for (int32_t row = (eye).top; row < (eye).top + (eye).height; row++) \
        for (int32_t column = (eye).left, index = row * (cells).width + column; \
             column < (eye).left + (eye).width; column++, index++)

/* Mark the hidden cells that touch a nearer clear one, by looking round those of state `from`. */
INLINE void mark_facing(tw_surroundings cells, tw_eye eye, uint8_t *states, uint8_t from) {
    FOR_EACH_CELL(eye, cells) {
        if (states[index] != from) continue;
        const int32_t *steps = cells.steps[(column & 1) + 2 * (row & 1)];
        for (uint32_t k = 0; k < cells.step_count; k++) {
            const int32_t clear = from == CLEAR ? index : index + steps[k];
            const int32_t hidden = from == CLEAR ? index + steps[k] : index;
            /* HIDDEN becomes FACING. */
            states[hidden] |= (states[clear] == CLEAR) & (states[hidden] == HIDDEN) &
                              (cells.away[clear] < cells.away[hidden]);
        }
    }
}

/* Everything is passed by value, so that no store of a byte makes it be read again. */
static void look(fan it, tw_surroundings cells, tw_eye eye, uint8_t *states, uint8_t *seen) {
    int32_t clear_less_hidden = 0;
    FOR_EACH_CELL(eye, cells) {
        if (!(cells.away[index] <= eye.radius)) continue;
        const bool clear = is_clear(&it, center_of(&cells, &eye, index));
        states[index] = clear ? CLEAR : cells.away[index] ? HIDDEN : FACING;
        clear_less_hidden += clear ? 1 : -1;
    }
    if (clear_less_hidden < 0)
        mark_facing(cells, eye, states, CLEAR);
    else
        mark_facing(cells, eye, states, HIDDEN);
    FOR_EACH_CELL(eye, cells) {
        bool shows = states[index] == CLEAR;
        if (states[index] == FACING) {
            const vector center = center_of(&cells, &eye, index);
            shows =
                is_in_occluder(&it, center) || (eye.past_corners && is_only_grazed(&it, center));
        }
        *seen++ = shows;
    }
}

static bool is_valid(const tw_surroundings *cells, const tw_eye *eye) {
    bool valid =
        cells->step_count <= 8 && eye->left >= TW_RING && eye->top >= TW_RING &&
        (int64_t)eye->left + eye->width <= cells->width - TW_RING &&
        (int64_t)eye->top + eye->height <= cells->height - TW_RING &&
        __builtin_fabs(eye->x - eye->center_x) + __builtin_fabs(eye->y - eye->center_y) < FARTHEST;
    for (int i = 0; i < 32; i++)
        valid &= llabs(cells->steps[i / 8][i % 8]) <= TW_RING * (cells->width + 1ll);
    return valid;
}

int32_t tw_field_of_view(tw_space *space, const tw_surroundings *cells, const tw_eye *eye,
                         uint8_t *seen) {
    if (eye->width <= 0 || eye->height <= 0 || !is_valid(cells, eye)) return 0;
    const vector at = {eye->x, eye->y}, center = {eye->center_x, eye->center_y};
    const double spare = GRAZE * ((double)cells->reach.x + cells->reach.y);
    const rect area = around(pixels_round(center, cells->reach.x + spare, cells->reach.y + spare),
                             pixels_round(at, 0, 0));
    fan it = {0};
    uint8_t *states = NULL;
    bool done = gather_occluders(&it.list, space, area, at, at, eye->upper);
    if (done && !it.list.count) {
        const tw_eye part = *eye;
        const tw_surroundings own = *cells;
        FOR_EACH_CELL(part, own) *seen++ = own.away[index] <= part.radius;
    } else if (done) {
        /* About two sectors for each cell on the rim. */
        const uint32_t count = 4u << (31 - __builtin_clz(cells->width + cells->height));
        states = calloc((size_t)cells->width, (size_t)cells->height);
        done = states && sort_into_sectors(&it, count);
        if (done) look(it, *cells, *eye, states, seen);
    }
    free(it.list.items), free(it.sectors), free(it.entries), free(states);
    return done ? 0 : TW_AGAIN;
}
