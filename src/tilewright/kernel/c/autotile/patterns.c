/* LDtk's auto-layer rules.
 *
 * The values are copied into a padded grid, where each test of a pattern is one fixed offset. So a
 * test is made on sixteen cells at once, with no regard to where rows end.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"

enum { NOISE_PERIOD = 50, MAX_OCTAVES = 16, MAX_SIDE = 1 << 28, ORDER_CELL = 18, ORDER_FLIP = 16 };
enum { MAX_RADIUS = 4, LANES = 16, BATCH = 256 }; /* A batch is about this many cells. */
enum { UNNAMED = 0xFFFE, OUTSIDE = 0xFFFF };      /* In a grid. No test names a larger value. */

typedef uint8_t Bytes __attribute__((vector_size(LANES)));
typedef uint16_t Values __attribute__((vector_size(2 * LANES)));

/* Each points at the first source, and has room for any test on all sides. */
typedef struct {
    const uint16_t *values, *groups;
} Grid;

typedef struct {
    const tw_pattern_layer *layer;
    tw_cell_area sources;
    int32_t radius, stride, batch_rows;
    uint8_t *open;       /* Laid out as a grid: whether a rule may still act on each source. */
    uint8_t *scratch[3]; /* Each holds a batch. */
    tw_placed_tile *placed;
    int64_t count, capacity;
} Job;

/* Whole rows, matched together. `start` and `size` count cells of a grid. */
typedef struct {
    int32_t y, size;
    size_t start;
} Batch;

#define FOR_EACH_BATCH(batch, job) \
    for (Batch batch = batch_at(job, 0); batch.size > 0; \
         batch = batch_at(job, batch.y - (job)->sources.y + (job)->batch_rows))

INLINE Batch batch_at(const Job *job, int32_t row) {
    int32_t rows = (int32_t)clamped(job->sources.height - row, 0, job->batch_rows);
    return (Batch){job->sources.y + row, rows * job->stride, (size_t)row * (size_t)job->stride};
}

/* LDtk runs as JavaScript, whose product is rounded to a double before it wraps. */
INLINE int32_t ldtk_random(uint32_t seed, int32_t x, int32_t y, int32_t range) {
    int32_t a = (int32_t)(seed + 374761393u * (uint32_t)x + 668265263u * (uint32_t)y);
    int32_t b = (int32_t)(uint32_t)(int64_t)((double)(a ^ a >> 13) * 1274126177.0);
    return (b ^ b >> 16) % range;
}

INLINE double lattice_point(const double *gradients, uint32_t seed, int64_t i, int64_t j, double dx,
                            double dy) {
    uint32_t k = 1013u * seed + 1619u * (uint32_t)i + 31337u * (uint32_t)j;
    const double *gradient = gradients + 2 * ((k ^ k >> 8) & 255);
    return (gradient[0] * dx + gradient[1] * dy) * 2.12;
}

INLINE double fade(double t) { return t * t * t * (t * (t * 6 - 15) + 10); }

static double noise_at(const double *gradients, uint32_t seed, int octaves, double x, double y) {
    double sum = 0, weight = 1;
    for (int octave = 0; octave < octaves; octave++, seed++, x *= 2, y *= 2, weight /= 2) {
        int64_t left = (int64_t)x, top = (int64_t)y;
        left -= x < (double)left, top -= y < (double)top;
        double dx = x - (double)left, dy = y - (double)top, across = fade(dx);
        int64_t i = floor_mod(left, NOISE_PERIOD), next_i = (i + 1) % NOISE_PERIOD;
        int64_t j = floor_mod(top, NOISE_PERIOD), next_j = (j + 1) % NOISE_PERIOD;
        double upper = lattice_point(gradients, seed, i, j, dx, dy);
        upper += across * (lattice_point(gradients, seed, next_i, j, dx - 1, dy) - upper);
        double lower = lattice_point(gradients, seed, i, next_j, dx, dy - 1);
        lower += across * (lattice_point(gradients, seed, next_i, next_j, dx - 1, dy - 1) - lower);
        sum += weight * (upper + fade(dy) * (lower - upper));
    }
    return sum;
}

/* The modulo and the chance, which depend on no value. */
INLINE bool is_eligible(const Job *job, const tw_pattern_rule *rule, int32_t x, int32_t y) {
    int32_t shift_x = rule->checker_x ? y / rule->modulo_y % 2 : -rule->phase_x;
    if (rule->modulo_x > 1 && (x + shift_x) % rule->modulo_x) return false;
    int32_t shift_y = rule->checker_y ? x / rule->modulo_x % 2 : -rule->phase_y;
    if (rule->modulo_y > 1 && (y + shift_y) % rule->modulo_y) return false;
    uint32_t seed = (uint32_t)job->layer->seed + (uint32_t)rule->uid;
    return rule->percent >= 100 || ldtk_random(seed, x, y, 100) < rule->percent;
}

INLINE bool is_zero(Bytes bytes) {
    uint64_t halves[2];
    memcpy(halves, &bytes, sizeof bytes);
    return !(halves[0] | halves[1]);
}

/* Clear the cells where a test fails, and return whether any are left. */
INLINE bool keep_passing(const uint16_t *cells, uint16_t wanted, bool or_outside, uint8_t negated,
                         size_t size, uint8_t *passing) {
    Bytes any = {0}, lanes;
    Values values;
    for (size_t at = 0; at < size; at += LANES) {
        memcpy(&values, cells + at, sizeof values);
        memcpy(&lanes, passing + at, sizeof lanes);
        Bytes equal = __builtin_convertvector(values == wanted, Bytes);
        if (or_outside) equal |= __builtin_convertvector(values == OUTSIDE, Bytes);
        any |= lanes &= equal ^ negated;
        memcpy(passing + at, &lanes, sizeof lanes);
    }
    return !is_zero(any);
}

/* For each open cell of a batch, a bit for each flip that matches. Returns false if none does. */
static bool match_batch(const Job *job, const Grid *grid, const tw_pattern_rule *rule, Batch batch,
                        uint8_t *restrict matches) {
    size_t size = ((size_t)batch.size + LANES - 1) / LANES * LANES;
    uint8_t *restrict passing = job->scratch[2];
    bool found = false;
    memset(matches, 0, size);
    for (int flip = 0; flip < 4; flip++) {
        if (flip & ~rule->flips) continue;
        memcpy(passing, job->open + batch.start, size);
        bool any = true;
        for (int32_t i = 0; any && i < rule->tests.count; i++) {
            const tw_pattern_test *test = job->layer->tests + rule->tests.first + i;
            int64_t dx = flip & 1 ? -test->dx : test->dx, dy = flip & 2 ? -test->dy : test->dy;
            const uint16_t *cells = test->of_group ? grid->groups : grid->values;
            cells += (int64_t)batch.start + dy * job->stride + dx;
            uint16_t wanted = test->wanted < UNNAMED ? (uint16_t)test->wanted : UNNAMED;
            uint8_t negated = test->negated ? 255 : 0;
            /* Two calls, so that each is compiled for its own case. */
            any = !test->passes_outside == !negated
                      ? keep_passing(cells, wanted, false, negated, size, passing)
                      : keep_passing(cells, wanted, true, negated, size, passing);
        }
        if (any)
            for (size_t i = 0; i < size; i++) matches[i] |= (uint8_t)(passing[i] << flip);
        found |= any;
    }
    return found;
}

/* The next byte that is not zero, or `end`. */
INLINE int32_t next_set(const uint8_t *bytes, int32_t at, int32_t end) {
    for (uint64_t word; at + 8 <= end; at += 8) {
        memcpy(&word, bytes + at, 8);
        if (word) return at + __builtin_ctzll(word) / 8; /* Every target is little-endian. */
    }
    while (at < end && !bytes[at]) at++;
    return at;
}

/* Mark the sources whose tiles may differ from those saved. Noise is left out, as the editor's
 * table of gradients may not be ours. */
static void mark_changed(const Job *job, const Grid *now, const Grid *first, uint8_t *changed) {
    uint8_t *matches = job->scratch[0], *old_matches = job->scratch[1];
    for (int32_t number = 0; number < job->layer->rule_count; number++) {
        const tw_pattern_rule *rule = job->layer->rules + number;
        FOR_EACH_BATCH (batch, job) {
            bool any = match_batch(job, now, rule, batch, matches);
            if (!match_batch(job, first, rule, batch, old_matches) && !any) continue;
            for (int32_t at = 0; at < batch.size; at++) {
                if (!(matches[at] | old_matches[at])) continue;
                int32_t x = job->sources.x + at % job->stride, y = batch.y + at / job->stride;
                if (!is_eligible(job, rule, x, y)) continue;
                changed[batch.start + at] |= matches[at] != old_matches[at];
                if (changed[batch.start + at] || (rule->always_locks && !rule->noise_octaves))
                    job->open[batch.start + at] = 0;
            }
        }
    }
}

static bool place_saved(Job *job, const uint8_t *changed) {
    const tw_pattern_layer *layer = job->layer;
    const tw_cell_area *sources = &job->sources;
    for (int32_t row = 0; row < sources->height; row++, changed += job->stride) {
        int64_t start = (int64_t)(sources->y + row) * layer->columns + sources->x;
        int32_t at = 0;
        for (int32_t end = layer->saved_count; at < end;) {
            int32_t middle = at + (end - at) / 2;
            if (layer->saved[middle].source < start)
                at = middle + 1;
            else
                end = middle;
        }
        for (; at < layer->saved_count; at++) {
            uint64_t column = (uint64_t)(layer->saved[at].source - start);
            if (column >= (uint64_t)sources->width) break;
            if (changed[column]) continue;
            if (job->count == job->capacity) return false;
            job->placed[job->count++] = layer->saved[at];
        }
    }
    return true;
}

/* Place one of a rule's stamps, and return it; or null if there is no room. */
INLINE const tw_pattern_stamp *place_stamp(Job *job, const tw_pattern_rule *rule, int32_t x,
                                           int32_t y, int flip) {
    const tw_pattern_layer *layer = job->layer;
    uint32_t base = (uint32_t)layer->seed + (uint32_t)rule->uid;
    uint32_t seed = base + (rule->flip_seeds ? (uint32_t)flip : 0);
    const tw_pattern_stamp *stamp = layer->stamps + rule->stamps.first;
    if (rule->stamps.count > 1) stamp += ldtk_random(seed, x, y, rule->stamps.count);
    if (stamp->tiles.count > job->capacity - job->count) return NULL;
    int64_t dx = rule->jitter_x, dy = rule->jitter_y, side = layer->cell_side;
    if (rule->jitter_width > 1) dx += ldtk_random(seed, x, y, rule->jitter_width);
    if (rule->jitter_height > 1) dy += ldtk_random(base + 1, x, y, rule->jitter_height);
    int64_t source = (int64_t)y * layer->columns + x;
    uint32_t flags = (flip & 1 ? 0x80000000u : 0) | (flip & 2 ? 0x40000000u : 0);
    for (int32_t i = 0; i < stamp->tiles.count; i++) {
        tw_pattern_tile tile = layer->tiles[stamp->tiles.first + i];
        /* A flip mirrors the whole cell, which shows if the tile is of another size. */
        int64_t left = flip & 1 ? side - layer->tile_side - dx - tile.dx : dx + tile.dx;
        int64_t bottom = flip & 2 ? side - dy - tile.dy : layer->tile_side + dy + tile.dy;
        job->placed[job->count++] = (tw_placed_tile){
            .order = rule->order | source << ORDER_CELL | flip << ORDER_FLIP | i,
            .x = (int32_t)(x * side + left),
            .y = (int32_t)(y * side + bottom),
            .cell = tile.cell | flags,
            .source = (int32_t)source,
            .opacity = rule->opacity,
        };
    }
    return stamp;
}

static bool run_rule(Job *job, const Grid *grid, const tw_pattern_rule *rule) {
    uint8_t *matches = job->scratch[0];
    uint32_t noise_seed = (uint32_t)job->layer->seed + (uint32_t)rule->noise_seed;
    FOR_EACH_BATCH (batch, job) {
        if (!match_batch(job, grid, rule, batch, matches)) continue;
        uint8_t *open = job->open + batch.start;
        int32_t y = batch.y, row_start = 0;
        for (int32_t at = 0; (at = next_set(matches, at, batch.size)) < batch.size; at++) {
            while (at - row_start >= job->stride) row_start += job->stride, y++;
            int32_t x = job->sources.x + at - row_start;
            if (!is_eligible(job, rule, x, y)) continue;
            if (rule->noise_octaves &&
                noise_at(job->layer->gradients, noise_seed, rule->noise_octaves,
                         x * rule->noise_scale, y * rule->noise_scale) < 0)
                continue;
            for (unsigned flips = matches[at]; flips; flips &= flips - 1) {
                const tw_pattern_stamp *stamp = place_stamp(job, rule, x, y, __builtin_ctz(flips));
                if (!stamp) return false;
                if (rule->always_locks || stamp->locks) open[at] = 0;
                if (rule->first_flip_only) break;
            }
        }
    }
    return true;
}

static bool is_sound_area(const tw_cell_area *area) {
    return area->x >= 0 && area->y >= 0 && area->width >= 0 && area->height >= 0 &&
           area->width <= MAX_SIDE - area->x && area->height <= MAX_SIDE - area->y;
}

static bool is_sound(const tw_pattern_layer *layer) {
    for (int32_t i = 0; i < layer->stamp_count; i++)
        if (!run_fits(layer->stamps[i].tiles, layer->tile_count)) return false;
    for (int32_t i = 0; i < layer->rule_count; i++) {
        const tw_pattern_rule *rule = layer->rules + i;
        if (!run_fits(rule->tests, layer->test_count) ||
            !run_fits(rule->stamps, layer->stamp_count) || !rule->stamps.count ||
            rule->modulo_x < 1 || rule->modulo_y < 1 || llabs(rule->phase_x) > MAX_SIDE ||
            llabs(rule->phase_y) > MAX_SIDE || rule->noise_octaves > MAX_OCTAVES ||
            !(fabs(rule->noise_scale) <= 1024))
            return false;
    }
    return layer->columns >= 0 && layer->columns <= MAX_SIDE;
}

/* The most cells that a test looks away. */
static int64_t radius_of(const tw_pattern_layer *layer) {
    int64_t radius = 0;
    for (int32_t i = 0; i < layer->test_count; i++) {
        int64_t across = llabs(layer->tests[i].dx), down = llabs(layer->tests[i].dy);
        radius = across > radius ? across : radius, radius = down > radius ? down : radius;
    }
    return radius;
}

/* `planes` holds two, of `size` cells each. */
static Grid fill_grid(const Job *job, const tw_cell_area *window, const uint32_t *values,
                      uint16_t *planes, size_t size) {
    const tw_pattern_layer *layer = job->layer;
    int64_t left = job->sources.x - job->radius, top = job->sources.y - job->radius;
    int64_t start = clamped(window->x - left, 0, job->stride);
    int64_t end = clamped(window->x + window->width - left, 0, job->stride);
    memset(planes, 0xFF, 2 * size * sizeof *planes);
    for (int64_t row = 0; row < job->sources.height + 2 * job->radius; row++) {
        if (top + row < window->y || top + row >= window->y + window->height) continue;
        int64_t from = (top + row - window->y) * window->width + left - window->x;
        uint16_t *line = planes + row * job->stride;
        for (int64_t x = start; x < end; x++)
            line[x] = values[from + x] < UNNAMED ? (uint16_t)values[from + x] : UNNAMED;
        for (int64_t x = start; layer->group_count && x < end; x++) {
            uint32_t group = line[x] < layer->group_count ? layer->groups[line[x]] : 0;
            line[size + (size_t)x] = group < UNNAMED ? (uint16_t)group : UNNAMED;
        }
    }
    const uint16_t *corner = planes + (size_t)job->radius * ((size_t)job->stride + 1);
    return (Grid){corner, corner + size};
}

/* Set each source that is in `among`, or any if that is null, and is not vetoed. */
static void open_sources(const Job *job, const uint8_t *among, const uint32_t *vetoes) {
    size_t width = (size_t)job->sources.width, stride = (size_t)job->stride;
    for (size_t row = 0; row < (size_t)job->sources.height; row++) {
        uint8_t *open = job->open + row * stride;
        if (among)
            memcpy(open, among + row * stride, width);
        else
            memset(open, 1, width);
        for (size_t x = 0; vetoes && x < width; x++) open[x] &= !vetoes[row * width + x];
    }
}

int64_t tw_match_patterns(const tw_pattern_layer *layer, const tw_cell_area *window,
                          const tw_cell_area *sources, const tw_pattern_input *now,
                          const tw_pattern_input *first, tw_placed_tile *placed, int64_t capacity) {
    int64_t radius = radius_of(layer);
    if (!is_sound(layer) || !is_sound_area(window) || !is_sound_area(sources) || capacity < 0 ||
        radius > MAX_RADIUS)
        return TW_AUTOTILE_BAD_ARGUMENT;
    if (!sources->width || !sources->height) return 0;
    Job job = {.layer = layer, .sources = *sources, .placed = placed, .capacity = capacity};
    job.radius = (int32_t)radius, job.stride = sources->width + 2 * job.radius;
    job.batch_rows = (BATCH + job.stride - 1) / job.stride;
    uint64_t cells =
        (uint64_t)job.stride * (uint64_t)(sources->height + 2 * radius + 1) + 2 * LANES;
    size_t size = (size_t)cells, batch = (size_t)job.batch_rows * (size_t)job.stride + LANES;
    uint16_t *planes =
        cells < SIZE_MAX / 16 ? malloc(4 * size * sizeof *planes + 2 * size + 3 * batch) : NULL;
    if (!planes) return TW_AUTOTILE_NO_MEMORY;
    uint8_t *changed = memset(planes + 4 * size, 0, 2 * size);
    job.open = changed + size;
    for (size_t i = 0; i < 3; i++) job.scratch[i] = job.open + size + i * batch;
    Grid grid = fill_grid(&job, window, now->values, planes, size);
    bool has_room = true;
    if (first) {
        size_t width = (size_t)sources->width, count = width * (size_t)sources->height;
        for (size_t i = 0; now->vetoes && first->vetoes && i < count; i++)
            changed[i / width * (size_t)job.stride + i % width] =
                !now->vetoes[i] != !first->vetoes[i];
        size_t bytes = (size_t)window->width * (size_t)window->height * sizeof *now->values;
        if (bytes && memcmp(now->values, first->values, bytes)) {
            Grid first_grid = fill_grid(&job, window, first->values, planes + 2 * size, size);
            open_sources(&job, NULL, NULL);
            mark_changed(&job, &grid, &first_grid, changed);
        }
        has_room = place_saved(&job, changed);
    }
    open_sources(&job, first ? changed : NULL, now->vetoes);
    for (int32_t i = 0; has_room && i < layer->rule_count && memchr(job.open, 1, size); i++)
        has_room = run_rule(&job, &grid, layer->rules + i);
    free(planes);
    return has_room ? job.count : TW_AUTOTILE_NO_ROOM;
}

/* Rounds down. Cells are mostly a power of two wide, and a shift is much quicker. */
INLINE int64_t cell_of(int64_t pixel, int64_t side) {
    return side & (side - 1) ? floor_div(pixel, side) : pixel >> __builtin_ctzll((uint64_t)side);
}

int64_t tw_settle_tiles(tw_placed_tile *placed, int64_t count, int32_t cell_side,
                        const tw_cell_area *wanted, const tw_cell_area *grid, uint32_t *cells) {
    if (cell_side < 1 || !is_sound_area(grid)) return TW_AUTOTILE_BAD_ARGUMENT;
    const int64_t side = cell_side;
    size_t size = (size_t)grid->width * (size_t)grid->height;
    int64_t *firsts = malloc(size * sizeof *firsts + 1), loose = 0;
    if (!firsts) return TW_AUTOTILE_NO_MEMORY;
    for (size_t i = 0; i < size; i++) firsts[i] = INT64_MAX;
    for (const tw_placed_tile *tile = placed; tile < placed + count; tile++) {
        int64_t right = cell_of(tile->x + side - 1, side), bottom = cell_of(tile->y - 1ll, side);
        for (int64_t y = cell_of(tile->y - side, side); y <= bottom; y++)
            for (int64_t x = cell_of(tile->x, side); x <= right; x++) {
                if (!area_holds(grid, x, y)) continue;
                int64_t *first = firsts + (y - grid->y) * grid->width + (x - grid->x);
                *first = tile->order < *first ? tile->order : *first;
            }
    }
    for (const tw_placed_tile *tile = placed; tile < placed + count; tile++) {
        int64_t x = cell_of(tile->x + side / 2, side), y = cell_of(tile->y - (side + 1) / 2, side);
        bool fills = tile->x == x * side && tile->y == (y + 1) * side && tile->opacity == 1;
        int64_t at = (y - grid->y) * grid->width + (x - grid->x);
        if (fills && area_holds(grid, x, y) && firsts[at] == tile->order)
            cells[at] = tile->cell;
        else if (area_holds(wanted, x, y))
            placed[loose++] = *tile;
    }
    free(firsts);
    return loose;
}
