/* Putting the translucent flat runs of the uppermost pass on a band, with no pass over its pixels.
 *
 * Where a mesh column holds only plain tiles, they are drawn from their atlas's shaded copy, if it
 * has one. The rest is shaded as each row is stored. Both give the pixels that painting would. */
#pragma once
#include "band.h"

/* The first `count` jobs are those of the uppermost pass, and do not overlap. All are queued. */
void take_over_flat_runs(band *strip, size_t count, const tw_pass *const *passes,
                         size_t pass_count);

/* Copy canvas row `y` to the target, through `strip->shades`. */
void store_shaded_row(const band *strip, uint32_t *to, const uint32_t *from, int32_t y);
