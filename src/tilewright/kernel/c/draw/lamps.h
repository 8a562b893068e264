/* Lamps: the picture of a round glow, and adding the part of it that no shadow masks. */
#pragma once
#include "band.h"

/* For a stamp of a light that has a mask. `clip` lies inside the band. */
void offer_masked_lamp(band *strip, const tw_pass *pass, const tw_stamp *lamp, box clip);
void paint_masked_lamp(const job *work, uint32_t *to, slice rows, int mip_level);
