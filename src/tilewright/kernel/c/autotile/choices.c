/* One of several tiles for each cell, by weight. */
#include "common.h"

void tw_choose_values(const tw_choices *choices, const int32_t *kinds, const tw_cell_area *area,
                      uint32_t seed, uint32_t *cells) {
    for (int64_t y = 0, at = 0; y < area->height; y++)
        for (int64_t x = 0; x < area->width; x++, at++) {
            if (kinds[at] < 0 || kinds[at] >= choices->kind_count) continue;
            tw_run run = choices->kinds[kinds[at]];
            if (!run.count || !run_fits(run, choices->value_count)) continue;
            double draw = run.count > 1 ? random_at(seed, area->x + x, area->y + y) : 0;
            run.first += share_above(choices->shares + run.first, run.count, draw);
            cells[at] = choices->values[run.first];
        }
}
