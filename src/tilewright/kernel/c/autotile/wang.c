/* Painting with Wang tiles, and the repair of cells that are left with no tile.
 *
 * Each such cell is repaired by a constraint search of its own. That gives the cell the nearest id
 * which keeps its bound points, binds the rest, and goes on to the neighbours that this broke, the
 * most constrained first. At a dead end it returns to the last choice that had a part in it:
 * conflict-directed backjumping. A search that lasts too long starts again, with shuffled ids, and
 * with the cells that failed most put first. Only the paint stays bound from one cell's search to
 * the next, so none can block another, and each leaves one broken cell fewer.
 */
#include <stdlib.h>
#include <string.h>

#include "common.h"

enum { UNCONNECTED = 65535, CULPRITS = 14, SHUFFLE = 5 };
/* A step looks at one cell. Tiling is NP-hard, so there is a limit: some tens of milliseconds. */
enum { BASE_STEPS = 1 << 19, STEPS_PER_CELL = 256, FIRST_DEAD_ENDS = 16 };
enum { REPAIRED, IMPOSSIBLE, UNDECIDED };
enum { KEEP = -1, BROKEN = -2 }; /* In `kinds`. A broken cell waits for its own search. */

/* A set of depths of the search: those listed, highest first, and all up to `floor`. */
typedef struct {
    int32_t depths[CULPRITS], count, floor;
} Culprits;

typedef struct {
    int32_t cell;
    int32_t changed, undo; /* How long those lists were before it. */
    int64_t rank;          /* That of the last id tried: its cost, then its index. */
    Culprits culprits;
} Choice;

typedef struct {
    int32_t cell;
    uint8_t point, color;
} Undo;

#define VECTOR(type) \
    struct { \
        type *items; \
        int32_t count, capacity; \
    }

typedef struct {
    const tw_wang_set *set;
    tw_wang_window window;
    uint8_t *bound;     /* For each cell, a bit for each point that may no longer change. */
    int32_t *depths;    /* For each point, the choice that bound it, from 1. 0 is the paint. */
    uint16_t *failures; /* For each cell, the dead ends met there. */
    VECTOR(Choice) choices;
    VECTOR(int32_t) changed; /* Cells that this search has changed, or began with. */
    VECTOR(Undo) undo;
    int64_t steps;    /* Those left. */
    uint32_t restart; /* From 0. */
    tw_wang_failure *failure;
} Search;

/* Make room for what one choice can add. */
#define RESERVE(vector) \
    reserve((void **)&(vector).items, (vector).count, &(vector).capacity, sizeof *(vector).items)

static bool reserve(void **items, int32_t count, int32_t *capacity, size_t size) {
    if (count + 32 <= *capacity) return true;
    size_t wanted = 2 * (size_t)count + 64;
    void *grown = wanted < INT32_MAX / size ? realloc(*items, wanted * size) : NULL;
    if (grown) *items = grown, *capacity = (int32_t)wanted;
    return grown;
}

INLINE uint8_t color_at(uint64_t id, int point) { return (uint8_t)(id >> 8 * point); }

INLINE uint64_t with_color(uint64_t id, int point, uint8_t color) {
    return id ^ (uint64_t)(color_at(id, point) ^ color) << 8 * point;
}

/* 255 in each byte whose bit is set. */
INLINE uint64_t bytes_of(uint8_t bits) {
    uint64_t spread = (bits * 0x0101010101010101u & 0x8040201008040201u) + 0x7F7F7F7F7F7F7F7Fu;
    return (spread >> 7 & 0x0101010101010101u) * 255;
}

INLINE int32_t neighbour(const tw_wang_window *window, int32_t x, int32_t y, int direction) {
    const int32_t *step = window->steps + 16 * ((window->lines_are_columns ? x : y) & 1);
    uint32_t column = (uint32_t)x + (uint32_t)step[2 * direction];
    uint32_t row = (uint32_t)y + (uint32_t)step[2 * direction + 1];
    bool inside = column < (uint32_t)window->width && row < (uint32_t)window->height;
    return inside ? (int32_t)row * window->width + (int32_t)column : -1;
}

/* A bit for each neighbour that has a role. */
INLINE uint8_t around(const tw_wang_window *window, int32_t x, int32_t y, uint8_t role) {
    unsigned bits = 0;
    for (int direction = 0; direction < 8; direction++) {
        int32_t other = neighbour(window, x, y, direction);
        bits |= (unsigned)(other >= 0 && window->roles[other] & role) << direction;
    }
    return (uint8_t)bits;
}

INLINE bool touches_rim(const tw_wang_window *window, int32_t cell) {
    return around(window, cell % window->width, cell / window->width, TW_WANG_RIM);
}

/* The points that a cell shares with any of some neighbours. */
INLINE uint8_t shared_with(uint8_t neighbours) {
    unsigned sides = neighbours & 0x55;
    return (uint8_t)(neighbours | sides << 1 | sides >> 1 | sides << 7);
}

static int32_t kind_of(const tw_wang_set *set, uint64_t id) {
    int32_t at = 0;
    for (int32_t size = set->id_count; size > 1; size -= size / 2)
        at += set->ids[at + size / 2] <= id ? size / 2 : 0;
    return set->id_count && set->ids[at] == id ? at : -1;
}

INLINE bool lacks_tile(const Search *search, int32_t cell) {
    uint64_t id = search->window.ids[cell];
    return id != search->window.old_ids[cell] && kind_of(search->set, id) < 0;
}

static void blame(Culprits *culprits, int32_t depth) {
    int at = 0;
    while (at < culprits->count && culprits->depths[at] > depth) at++;
    if (depth <= culprits->floor || (at < culprits->count && culprits->depths[at] == depth)) return;
    if (culprits->count == CULPRITS) { /* Blaming more than need be is slower, but never wrong. */
        int32_t dropped = at == CULPRITS ? depth : culprits->depths[--culprits->count];
        if (dropped > culprits->floor) culprits->floor = dropped;
        if (at == CULPRITS) return;
    }
    for (int i = culprits->count++; i > at; i--) culprits->depths[i] = culprits->depths[i - 1];
    culprits->depths[at] = depth;
}

/* The cheapest id after the last that was tried, as a rank; or -1. */
static int64_t next_rank(const Search *search, const Choice *choice) {
    const tw_wang_set *set = search->set;
    uint64_t id = search->window.ids[choice->cell], bound = bytes_of(search->bound[choice->cell]);
    int64_t best = INT64_MAX;
    for (int32_t kind = 0; kind < set->id_count; kind++) {
        uint64_t other = set->ids[kind];
        if ((other ^ id) & bound) continue;
        int64_t cost = 0;
        for (int point = 0; point < 8 && cost < UNCONNECTED; point++) {
            int32_t from = color_at(id, point), to = color_at(other, point);
            bool known = from < set->color_count && to < set->color_count;
            if (from != to)
                cost += known ? set->distances[from * set->color_count + to] : UNCONNECTED;
        }
        if (cost >= UNCONNECTED) continue;
        if (search->restart)
            cost += (int64_t)(SHUFFLE * random_at(search->restart, choice->cell, kind));
        int64_t rank = cost << 32 | kind;
        if (rank > choice->rank && rank < best) best = rank;
    }
    return best == INT64_MAX ? -1 : best;
}

/* The changed cell with no tile that has the fewest ids left for its failures, or -1. */
static int32_t most_constrained(Search *search) {
    int32_t best = -1;
    int64_t best_count = 0, best_weight = 0;
    for (int32_t i = 0; i < search->changed.count; i++) {
        int32_t cell = search->changed.items[i];
        if (!lacks_tile(search, cell)) continue;
        uint64_t id = search->window.ids[cell], bound = bytes_of(search->bound[cell]);
        int64_t count = 0, weight = search->failures[cell] + 1;
        for (int32_t kind = 0; kind < search->set->id_count; kind++)
            count += !((search->set->ids[kind] ^ id) & bound);
        if (!count) return cell;
        if (best < 0 || count * best_weight < best_count * weight)
            best = cell, best_count = count, best_weight = weight;
    }
    return best;
}

/* Bind a point of one cell. A mismatch that was there before stays, unless the point `changes`. */
static void bind(Search *search, int32_t cell, int point, uint8_t color, bool changes) {
    if (cell < 0 || search->window.roles[cell] & TW_WANG_IGNORED) return;
    if (search->bound[cell] >> point & 1) return;
    uint64_t *id = search->window.ids + cell;
    search->undo.items[search->undo.count++] = (Undo){cell, (uint8_t)point, color_at(*id, point)};
    search->bound[cell] |= (uint8_t)(1 << point);
    search->depths[8 * (size_t)cell + (size_t)point] = search->choices.count;
    if (changes && color_at(*id, point) != color) {
        *id = with_color(*id, point, color);
        if (search->window.kinds[cell] != BROKEN)
            search->changed.items[search->changed.count++] = cell;
    }
}

static void take(Search *search, int32_t cell, uint64_t id) {
    const tw_wang_window *window = &search->window;
    int32_t x = cell % window->width, y = cell / window->width;
    for (int point = 0; point < 8; point++) {
        if (!((search->set->points & ~(unsigned)search->bound[cell]) >> point & 1)) continue;
        uint8_t color = color_at(id, point);
        bool changes = color != color_at(window->ids[cell], point);
        bind(search, cell, point, color, changes);
        bind(search, neighbour(window, x, y, point), (point + 4) % 8, color, changes);
        if (point % 2) {
            bind(search, neighbour(window, x, y, point - 1), (point + 2) % 8, color, changes);
            bind(search, neighbour(window, x, y, (point + 1) % 8), (point + 6) % 8, color, changes);
        }
    }
}

INLINE void unbind(Search *search, Undo undo) {
    search->bound[undo.cell] &= (uint8_t)~(1 << undo.point);
    search->depths[8 * (size_t)undo.cell + undo.point] = 0;
}

/* To just before a choice was made. */
static void return_to(Search *search, int32_t depth) {
    const Choice *choice = search->choices.items + depth - 1;
    while (search->undo.count > choice->undo) {
        Undo undo = search->undo.items[--search->undo.count];
        uint64_t *id = search->window.ids + undo.cell;
        *id = with_color(*id, undo.point, undo.color);
        unbind(search, undo);
    }
    search->choices.count = depth, search->changed.count = choice->changed;
}

/* From a dead end, to the last choice that had a part in it. False if only the paint had. */
static bool backjump(Search *search) {
    Choice *choice = search->choices.items + search->choices.count - 1;
    Culprits culprits = choice->culprits;
    for (int point = 0; point < 8; point++)
        blame(&culprits, search->depths[8 * (size_t)choice->cell + (size_t)point]);
    int32_t depth = culprits.floor;
    if (culprits.count && culprits.depths[0] > depth) depth = culprits.depths[0];
    if (!depth) return false;
    return_to(search, depth);
    Culprits *heir = &search->choices.items[depth - 1].culprits;
    int32_t floor = culprits.floor < depth ? culprits.floor : depth - 1;
    if (floor > heir->floor) heir->floor = floor;
    for (int i = 0; i < culprits.count; i++)
        if (culprits.depths[i] < depth) blame(heir, culprits.depths[i]);
    return true;
}

/* Unless it is repaired, all is left as it was. */
static int search_from(Search *search, int32_t cell, int64_t dead_ends) {
    search->choices.count = search->changed.count = search->undo.count = 0;
    if (!RESERVE(search->changed)) return TW_AUTOTILE_NO_MEMORY;
    search->changed.items[search->changed.count++] = cell;
    while ((cell = most_constrained(search)) >= 0) {
        if (!RESERVE(search->choices) || !RESERVE(search->changed) || !RESERVE(search->undo))
            return TW_AUTOTILE_NO_MEMORY;
        Choice *choice = search->choices.items + search->choices.count++;
        *choice = (Choice){cell, search->changed.count, search->undo.count, -1, {{0}, 0, 0}};
        search->steps -= search->changed.count;
        search->failure->met_rim |= touches_rim(&search->window, cell);
        while (search->steps < 0 || (choice->rank = next_rank(search, choice)) < 0) {
            search->failures[choice->cell] += search->failures[choice->cell] < UINT16_MAX;
            bool gives_up = --search->steps < 0 || --dead_ends < 0;
            if (gives_up || !backjump(search)) {
                return_to(search, 1);
                return gives_up ? UNDECIDED : IMPOSSIBLE;
            }
            choice = search->choices.items + search->choices.count - 1;
        }
        take(search, choice->cell, search->set->ids[(int32_t)choice->rank]);
    }
    return REPAIRED;
}

static int64_t repair(Search *search, int32_t size) {
    const tw_wang_window *window = &search->window;
    for (int32_t cell = 0; cell < size; cell++) {
        if (window->kinds[cell] != BROKEN) continue;
        search->steps += STEPS_PER_CELL;
        search->failure->met_rim = false;
        int result = UNDECIDED;
        int64_t dead_ends = FIRST_DEAD_ENDS;
        for (search->restart = 0; result == UNDECIDED && search->steps >= 0; search->restart++)
            result = search_from(search, cell, dead_ends += dead_ends / 8);
        search->failure->gave_up = result == UNDECIDED;
        if (result != REPAIRED) return result < 0 ? result : cell + 1;
        for (int32_t i = 0; i < search->undo.count; i++) unbind(search, search->undo.items[i]);
        for (int32_t i = 0; i < search->changed.count; i++) {
            int32_t changed = search->changed.items[i];
            window->kinds[changed] = kind_of(search->set, window->ids[changed]);
        }
    }
    return 0;
}

/* Returns whether any cell is broken. */
static bool paint(Search *search, uint8_t color, bool between) {
    const tw_wang_window window = search->window;
    const tw_wang_set set = *search->set;
    const uint64_t colors = color * 0x0101010101010101u;
    uint64_t last_id = 0;
    int32_t last_kind = kind_of(&set, last_id); /* Most cells are like the one before. */
    bool any = false;
    for (int32_t y = 0, cell = 0; y < window.height; y++)
        for (int32_t x = 0; x < window.width; x++, cell++) {
            bool is_painted = window.roles[cell] & TW_WANG_PAINTED;
            uint8_t points = is_painted ? 255 : 0;
            window.kinds[cell] = KEEP;
            if (window.roles[cell] & TW_WANG_IGNORED) continue;
            if (is_painted && between)
                points = (uint8_t)~shared_with((uint8_t)~around(&window, x, y, TW_WANG_PAINTED));
            else if (!is_painted && !between)
                points = shared_with(around(&window, x, y, TW_WANG_PAINTED));
            search->bound[cell] = points &= (uint8_t)set.points;
            uint64_t id = (window.ids[cell] & ~bytes_of(points)) | (colors & bytes_of(points));
            if (!points && id == window.old_ids[cell]) continue;
            if (id != last_id) last_id = id, last_kind = kind_of(&set, id);
            bool is_broken = last_kind < 0 && id != window.old_ids[cell];
            window.ids[cell] = id, window.kinds[cell] = is_broken ? BROKEN : last_kind;
            any |= is_broken;
        }
    return any;
}

static void bind_frozen(Search *search) {
    const tw_wang_window *window = &search->window;
    for (int32_t y = 0, cell = 0; y < window->height; y++)
        for (int32_t x = 0; x < window->width; x++, cell++) {
            if ((window->roles[cell] & (TW_WANG_FROZEN | TW_WANG_IGNORED)) != TW_WANG_FROZEN)
                continue;
            search->bound[cell] = 255;
            for (int direction = 0; direction < 8; direction++) {
                int32_t other = neighbour(window, x, y, direction);
                if (other >= 0) search->bound[other] |= shared_with(1 << (direction + 4) % 8);
            }
        }
}

int64_t tw_fit_wang(const tw_wang_set *set, const tw_wang_window *window, uint32_t color,
                    int32_t between, tw_wang_failure *failure) {
    int64_t size = (int64_t)window->width * window->height, result = TW_AUTOTILE_NO_MEMORY;
    if (window->width < 0 || window->height < 0 || size > INT32_MAX / 2 || color > 255 ||
        set->id_count < 0 || set->color_count > 256)
        return TW_AUTOTILE_BAD_ARGUMENT;
    Search search = {.set = set, .window = *window, .steps = BASE_STEPS, .failure = failure};
    if ((search.bound = calloc((size_t)size + 1, 1))) {
        if (!paint(&search, (uint8_t)color, between)) {
            result = 0;
        } else if ((search.depths = calloc((size_t)size, 8 * sizeof *search.depths)) &&
                   (search.failures = calloc((size_t)size, sizeof *search.failures))) {
            bind_frozen(&search);
            result = repair(&search, (int32_t)size);
        }
    }
    free(search.bound), free(search.depths), free(search.failures);
    free(search.choices.items), free(search.changed.items), free(search.undo.items);
    return result;
}
