/* Autotiling: pattern rules, Wang tiles and rewrite rules. Arrays of cells are row by row.
 * A function that returns a count returns one of these instead when it fails. */
#pragma once
#include "../export.h"

enum { TW_AUTOTILE_BAD_ARGUMENT = -1, TW_AUTOTILE_NO_MEMORY = -2, TW_AUTOTILE_NO_ROOM = -3 };

typedef struct {
    int32_t x, y, width, height;
} tw_cell_area;

/* A run of another array. */
typedef struct {
    int32_t first, count;
} tw_run;

/* ---- Pattern rules: LDtk's auto-layers ---- */

typedef struct {
    int32_t dx, dy;
    uint32_t wanted;
    int32_t of_group; /* Compare the value's group, rather than the value. */
    int32_t negated;
    int32_t passes_outside; /* The result beyond the edge of the grid. */
} tw_pattern_test;

typedef struct {
    int32_t dx, dy; /* Pixels from the cell, before any flip. */
    uint32_t cell;
} tw_pattern_tile;

/* Tiles that are placed together. */
typedef struct {
    tw_run tiles;
    int32_t locks; /* No later rule acts on the cell. */
} tw_pattern_stamp;

typedef struct {
    int64_t order; /* The high bits of its tiles' order. */
    double opacity, percent, noise_scale;
    tw_run tests, stamps;
    int32_t uid, flips, first_flip_only, flip_seeds, always_locks;
    int32_t modulo_x, modulo_y, phase_x, phase_y, checker_x, checker_y;
    int32_t jitter_x, jitter_y, jitter_width, jitter_height;
    int32_t noise_seed, noise_octaves; /* No octaves, no noise. */
} tw_pattern_rule;

/* A tile by its bottom left pixel. Tiles are drawn in rising order. */
typedef struct {
    int64_t order;
    int32_t x, y;
    uint32_t cell;
    int32_t source; /* The number of the cell whose rule placed it. */
    double opacity;
} tw_placed_tile;

typedef struct {
    const tw_pattern_rule *rules;
    const tw_pattern_test *tests;
    const tw_pattern_stamp *stamps;
    const tw_pattern_tile *tiles;
    const uint32_t *groups;      /* By value. Higher values are in no group. */
    const double *gradients;     /* 256 pairs. */
    const tw_placed_tile *saved; /* In order of `source`. */
    int32_t rule_count, test_count, stamp_count, tile_count, group_count, saved_count;
    int32_t seed, columns, cell_side, tile_side;
} tw_pattern_layer;

/* `values` covers `window`, which must hold all of the grid that the rules at `sources` can read.
 * `vetoes` covers `sources` and may be null: a cell that is not zero there places nothing. */
typedef struct {
    const uint32_t *values, *vetoes;
} tw_pattern_input;

/* Write the tiles that the cells of `sources` place, and return how many. With `first`, a cell
 * whose patterns all match as they did there gives its saved tiles. */
TW_API int64_t tw_match_patterns(const tw_pattern_layer *layer, const tw_cell_area *window,
                                 const tw_cell_area *sources, const tw_pattern_input *now,
                                 const tw_pattern_input *first, tw_placed_tile *placed,
                                 int64_t capacity);

/* Of the tiles that stand in `wanted`, move to `cells`, which covers `grid`, each that fills a cell
 * and is the first to touch it. The rest go to the front of `placed`. Returns how many those are.
 */
TW_API int64_t tw_settle_tiles(tw_placed_tile *placed, int64_t count, int32_t cell_side,
                               const tw_cell_area *wanted, const tw_cell_area *grid,
                               uint32_t *cells);

/* ---- Weighted choice ---- */

/* Each kind has a run of `values`. `shares` rises to 1 along each run. */
typedef struct {
    const tw_run *kinds;
    const uint32_t *values;
    const double *shares;
    int32_t kind_count, value_count;
} tw_choices;

/* Give each cell whose kind is not negative a value, which depends only on seed and place. */
TW_API void tw_choose_values(const tw_choices *choices, const int32_t *kinds,
                             const tw_cell_area *area, uint32_t seed, uint32_t *cells);

/* ---- Wang tiles. An id has a colour in each byte, clockwise from the top edge. ---- */

/* A cell's roles. The rim is the frozen cells round the edge of the window. */
enum { TW_WANG_PAINTED = 1, TW_WANG_IGNORED = 2, TW_WANG_FROZEN = 4, TW_WANG_RIM = 8 };

typedef struct {
    const uint64_t *ids;       /* Those that there is a tile for, in rising order. */
    const uint16_t *distances; /* Between each two colours; 65535 if no tiles lead there. */
    int32_t id_count, color_count;
    uint32_t points; /* A bit for each byte of an id that the set uses. */
} tw_wang_set;

typedef struct {
    const uint64_t *old_ids;
    const uint8_t *roles;
    const int32_t *steps; /* For even lines and then odd ones: x and y to 8 neighbours. */
    uint64_t *ids;        /* In: the ids to start from. Out: those fitted. */
    int32_t *kinds;       /* Out: an index into the set's ids, or -1 to keep the tile. */
    int32_t width, height, lines_are_columns;
} tw_wang_window;

/* How a repair failed. */
typedef struct {
    int32_t met_rim; /* So it may succeed in a larger window. */
    int32_t gave_up; /* It ran out of steps, rather than of choices. */
} tw_wang_failure;

/* Give a colour to the points that touch a painted cell or, with `between`, only painted cells.
 * Then change other points until each cell that changed has a tile. Returns 0, or else 1 more than
 * the number of a cell that cannot have one, whose id is then the one that has no tile. */
TW_API int64_t tw_fit_wang(const tw_wang_set *set, const tw_wang_window *window, uint32_t color,
                           int32_t between, tw_wang_failure *failure);

/* ---- Rewrite rules: Tiled's Automapping ---- */

enum { TW_BORDER_EMPTY, TW_BORDER_CLAMP, TW_BORDER_WRAP };
enum { TW_REWRITE_WRITES = 1, TW_REWRITE_CLAIMS = 2 };

typedef struct {
    uint32_t value, mask; /* It matches a cell that has the value in the bits of the mask. */
} tw_cell_match;

typedef struct {
    int32_t layer, dx, dy;
    tw_run accepted, rejected;
} tw_rewrite_condition;

typedef struct {
    int32_t layer, dx, dy, effects;
    uint32_t cell;
} tw_rewrite_output;

typedef struct {
    double probability;
    tw_run inputs;  /* Of `runs`: each is conditions that must all hold. Any one will do. */
    tw_run always;  /* Of `outputs`. */
    tw_run choices; /* Of `runs` and `shares`: one is drawn, and is a run of `outputs`. */
    int32_t width, height, modulo_x, modulo_y, phase_x, phase_y, no_overlap, ignores_locks;
} tw_rewrite_rule;

typedef struct {
    const tw_rewrite_rule *rules;
    const tw_run *runs;
    const double *shares;
    const tw_rewrite_condition *conditions;
    const tw_cell_match *matches;
    const tw_rewrite_output *outputs;
    int32_t rule_count, run_count, condition_count, match_count, output_count;
} tw_rewrite_rules;

typedef struct {
    const uint32_t *read; /* Each layer's `window`. It may be `written` itself. */
    uint32_t *written;
    int32_t *claims;       /* As large, and zero before the first rule. */
    const uint8_t *locked; /* For each layer. */
    const int32_t *region; /* A summed-area table, a row and a column larger than `region_area`. */
    tw_cell_area window, region_area;
    int32_t layer_count, border, may_overhang;
    int32_t wraps_x, wraps_y; /* The window's edges join, whatever `border` says. */
} tw_rewrite_canvas;

/* Apply one rule wherever its box touches the region, row by row. Returns the number of matches,
 * and writes x, y and the choice of each to `found`, which holds `capacity` of them. */
TW_API int64_t tw_rewrite(const tw_rewrite_rules *rules, int32_t number,
                          const tw_rewrite_canvas *canvas, uint32_t seed, int32_t *found,
                          int64_t capacity);
