#include "passes.h"

#include "colors.h"
#include "flat_tiles.h"
#include "lamps.h"

#define FAR (1ll << 30) /* Times any 32-bit step, still far inside 64 bits. */

static const tw_pair NO_SPREAD = {0, 0};

/* Every m for which line 2m or 2m + 1 may have a place inside `area`. */
static range line_pairs_in(const tw_walk *walk, box area) {
    double across = (double)walk->step.x * walk->advance.y - (double)walk->step.y * walk->advance.x;
    if (across == 0) return (range){0, 0};
    double low = FAR, high = -FAR, inverse = 1 / across;
    for (int corner = 0; corner < 8; corner++) {
        double x = (double)(corner & 1 ? area.left : area.right - 1) - walk->start[corner >> 2].x;
        double y = (double)(corner & 2 ? area.top : area.bottom - 1) - walk->start[corner >> 2].y;
        double m = (walk->step.x * y - walk->step.y * x) * inverse;
        low = m < low ? m : low;
        high = m > high ? m : high;
    }
    return (range){low < -FAR ? -FAR : (int64_t)__builtin_floor(low),
                   high > FAR ? FAR : (int64_t)__builtin_ceil(high) + 1};
}

static box stamp_box(const tw_pass *pass, const tw_stamp *stamp, int mip_level) {
    return box_to_canvas((int64_t)pass->x + stamp->x, (int64_t)pass->y + stamp->y, stamp->width,
                         stamp->height, mip_level);
}

static box clip_box(const int32_t *edges, int mip_level) {
    return (box){to_canvas(edges[0], mip_level), to_canvas(edges[1], mip_level),
                 to_canvas(edges[2], mip_level), to_canvas(edges[3], mip_level)};
}

static box in_band(const band *strip, box area) {
    return overlap(area, (box){0, strip->top, strip->width, strip->bottom});
}

static size_t note(box area, uint32_t index, visible_item **spare) {
    if (is_empty(area)) return 0;
    *(*spare)++ = (visible_item){(int32_t)area.top, (int32_t)area.bottom, index, 0, 0};
    return 1;
}

/* With a phase, the pixel after the last one shows too. */
static box own_clip(const pass_in_view *seen, box clip) {
    const bool grows = seen->has_phase && !is_empty(clip);
    return (box){clip.left, clip.top, clip.right + grows, clip.bottom + grows};
}

/* The part of a sprite's picture that is not clear. */
INLINE box filled_part(const tw_picture *picture) {
    const box given = {picture->x, picture->y, (int64_t)picture->x + picture->width,
                       (int64_t)picture->y + picture->height};
    return overlap(given, (box){0, 0, picture->columns, picture->rows});
}

/* The canvas pixels that a sprite touches, and whether its own pixels lie exactly on them. */
INLINE box sprite_box(const band *strip, const tw_sprite *sprite, const tw_picture *picture,
                      bool *on_grid) {
    const zoom *by = &strip->zoom;
    int64_t x = (int64_t)sprite->x - by->origin.x, y = (int64_t)sprite->y - by->origin.y;
    *on_grid = by->whole == 1 || (by->whole && x % by->whole == 0 && y % by->whole == 0);
    if (*on_grid) {
        if (by->whole > 1) x /= by->whole, y /= by->whole;
        return (box){x, y, x + picture->columns, y + picture->rows};
    }
    const tw_frame *frame = strip->frame;
    const box part = filled_part(picture);
    if (is_empty(part)) return (box){0};
    const box whole = {(int64_t)sprite->x + sprite_start(part.left, by),
                       (int64_t)sprite->y + sprite_start(part.top, by),
                       (int64_t)sprite->x + sprite_start(part.right, by),
                       (int64_t)sprite->y + sprite_start(part.bottom, by)};
    const box shown = overlap(whole, (box){0, 0, frame->width, frame->height});
    if (is_empty(shown)) return (box){0};
    return (box){canvas_pixel(frame->x, (int32_t)shown.left, frame->scale),
                 canvas_pixel(frame->y, (int32_t)shown.top, frame->scale),
                 canvas_pixel(frame->x, (int32_t)shown.right - 1, frame->scale) + 1,
                 canvas_pixel(frame->y, (int32_t)shown.bottom - 1, frame->scale) + 1};
}

static void bound_sprites(visible_item *sprites, size_t count) {
    int32_t top = INT32_MAX, bottom = INT32_MIN;
    for (size_t i = 0; i < count; i++)
        sprites[i].earlier_bottom = bottom = (int32_t)max64(bottom, sprites[i].bottom);
    for (size_t i = count; i--;) sprites[i].later_top = top = (int32_t)min64(top, sprites[i].top);
}

/* How many sprites there are, without the last ones that are all below a band. */
static size_t sprites_down_to(const band *strip, const pass_in_view *seen) {
    size_t low = 0, high = seen->sprite_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (seen->sprites[middle].later_top < strip->bottom)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_phase(double share) { return share >= 0 && share < 1; }

void prepare_pass(pass_in_view *seen, size_t earlier, const band *strip, const tw_pass *pass,
                  box canvas, visible_item **spare) {
    const tw_frame *frame = strip->frame;
    const int mip_level = frame->mip_level;
    seen->has_phase = !pass->ambient && is_phase(pass->phase[0]) && is_phase(pass->phase[1]) &&
                      pass->phase[0] + pass->phase[1] > 0;
    seen->longest_fine_sprite = 0;
    seen->pass = pass;
    seen->paint =
        mix_paint(pass->blend, pass->tint, pass->opacity, frame->background >= ALPHA_BITS);
    if (pass->ambient) seen->paint.hides = false;
    const bool blends = pass->sprite_count && frame->sprite_atlas->blend_count;
    for (uint32_t mode = 0; mode < (blends ? TW_BLENDS : 1); mode++)
        seen->sprite_paints[mode] = mix_paint(mode, NO_TINT, 255, frame->background >= ALPHA_BITS);
    seen->clip = overlap(canvas, clip_box(pass->clip, mip_level));
    seen->sprite_clip = overlap(canvas, clip_box(pass->sprite_clip, mip_level));
    seen->stamp_count = seen->sprite_count = 0;
    if (pass->grid) {
        prepare_grid(&seen->grid, pass, seen->paint, mip_level);
        box cells = {0, 0, pass->grid->width, pass->grid->height};
        seen->line_pairs = line_pairs_in(&pass->grid->indices, cells);
    }
    seen->stamps = *spare;
    for (uint32_t i = 0; i < pass->stamp_count; i++) {
        const tw_stamp *stamp = &pass->stamps[i];
        if (stamp->source > earlier || !seen[-stamp->source].pass->atlas) continue;
        const pass_in_view *source = seen - stamp->source;
        box area =
            overlap(stamp_box(source->pass, stamp, mip_level), own_clip(source, source->clip));
        area.top -= source->has_phase && !is_empty(area);
        seen->stamp_count += note(area, i, spare);
    }
    seen->sprites = *spare;
    for (uint32_t i = 0; i < pass->sprite_count; i++) {
        const tw_sprite *sprite = &pass->sprites[i];
        const tw_picture *picture = picture_at(frame->sprite_atlas, (uint32_t)sprite->picture);
        if (!picture) continue;
        bool on_grid;
        const box area = overlap(sprite_box(strip, sprite, picture, &on_grid), seen->sprite_clip);
        seen->sprite_count += note(area, i, spare);
        if (!on_grid && !is_empty(area))
            seen->longest_fine_sprite =
                max64(seen->longest_fine_sprite, max64(picture->columns, picture->rows));
    }
    bound_sprites(seen->sprites, seen->sprite_count);
}

INLINE bool touches(const band *strip, const visible_item *thing) {
    return (thing->top < strip->bottom) & (thing->bottom > strip->top);
}

INLINE void offer_sprite(band *strip, const pass_in_view *seen, box clip, const tw_sprite *sprite) {
    const tw_atlas *atlas = strip->frame->sprite_atlas;
    const tw_picture *picture = picture_at(atlas, (uint32_t)sprite->picture);
    if (!picture) return;
    bool on_grid;
    const box whole = sprite_box(strip, sprite, picture, &on_grid), area = overlap(whole, clip);
    if (is_empty(area)) return;
    const range under = {area.left, area.right};
    const box own = on_grid ? area : filled_part(picture);
    job *queued = queue_job_over(strip, own, under, on_grid ? NULL : &seen->sprite_map);
    if (!queued) return;
    const uint32_t index = (uint32_t)sprite->picture;
    const uint32_t blend = index < atlas->blend_count ? atlas->blends[index] : TW_NORMAL;
    const paint *paint = queued->paint = &seen->sprite_paints[blend < TW_BLENDS ? blend : 0];
    queued->loop = paint->loops[picture->kind];
    queued->from = atlas->pixels + picture->offset, queued->from_stride = picture->columns;
    if (!on_grid) {
        queued->from += own.top * picture->columns + own.left;
        queued->map_origin = (tw_pair){sprite->x, sprite->y};
        return;
    }
    queued->from += (area.top - whole.top) * picture->columns + (area.left - whole.left);
    if (picture->kind == TW_OPAQUE && paint->hides && area.top == strip->top &&
        area.bottom == strip->bottom)
        cover(strip, (int32_t)area.left, (int32_t)area.right);
}

/* Offer, from the first `waiting` sprites, those drawn after item `after`. Returns how many wait.
 */
static size_t offer_sprites(band *strip, const pass_in_view *seen, size_t waiting, int64_t after) {
    const box clip = in_band(strip, seen->sprite_clip);
    for (; waiting; waiting--) {
        if (seen->sprites[waiting - 1].earlier_bottom <= strip->top) return 0;
        if (!touches(strip, &seen->sprites[waiting - 1])) continue;
        const tw_sprite *sprite = &seen->pass->sprites[seen->sprites[waiting - 1].index];
        if (sprite->before <= after) break;
        offer_sprite(strip, seen, clip, sprite);
    }
    return waiting;
}

/* Make a pass the one being offered, and return its clip. */
static box enter_pass(band *strip, const pass_in_view *seen) {
    strip->map = seen->has_phase ? &seen->map : NULL;
    return own_clip(seen, in_band(strip, seen->clip));
}

static void offer_stamp(band *strip, const pass_in_view *seen, const tw_stamp *stamp) {
    seen -= stamp->source;
    const box clip = enter_pass(strip, seen);
    const tw_pass *pass = seen->pass;
    const int mip_level = strip->frame->mip_level;
    const tw_picture *picture = picture_of(pass->atlas, stamp->tile, stamp->variant);
    if (!picture) return;
    if (stamp->variant != TW_BARE) {
        const paint *paint = &seen->paint;
        if (stamp->inverse_color) paint = colored_paint(strip, paint, stamp->inverse_color);
        offer(strip, pass->atlas, picture, (int64_t)pass->x + stamp->x - picture->x,
              (int64_t)pass->y + stamp->y - picture->y, NO_SPREAD, mip_level, clip, paint);
        return;
    }
    box area = overlap(stamp_box(pass, stamp, mip_level), clip);
    job *queued = is_empty(area) ? NULL : queue_job(strip, area);
    if (queued) queued->pass = pass, queued->stamp = stamp, queued->picture = picture;
}

/* `bounds` holds the anchors, from the pass's origin, whose pictures could touch the band.
 * `first` gets the column and row at which the part starts. */
static line visible_part(const tw_pass *pass, int64_t number, box bounds, tw_pair *first) {
    const tw_grid *grid = pass->grid;
    const tw_walk *in = &grid->indices, *at = &grid->anchors;
    const int64_t m = number >> 1, p = number & 1;
    int64_t i = in->start[p].x + m * in->advance.x, j = in->start[p].y + m * in->advance.y;
    int64_t x = at->start[p].x + m * at->advance.x, y = at->start[p].y + m * at->advance.y;

    range places = narrowed((range){-FAR, FAR}, y, at->step.y, bounds.top, bounds.bottom);
    if (places.first >= places.end) return (line){0};
    places = narrowed(places, x, at->step.x, bounds.left, bounds.right);
    places = narrowed(places, i, in->step.x, 0, grid->width);
    places = narrowed(places, j, in->step.y, 0, grid->height);
    if (places.first >= places.end) return (line){0};
    i += places.first * in->step.x, j += places.first * in->step.y;
    *first = (tw_pair){(int32_t)i, (int32_t)j};
    return (line){
        .cells = grid->cells + i * grid->column_stride + j * grid->row_stride,
        .cell_step = in->step.x * grid->column_stride + in->step.y * grid->row_stride,
        .count = places.end - places.first,
        .x = pass->x + x + places.first * at->step.x,
        .y = pass->y + y + places.first * at->step.y,
    };
}

static size_t offer_grid(band *strip, pass_in_view *seen, box clip, size_t waiting) {
    const tw_pass *pass = seen->pass;
    const tw_grid *grid = pass->grid;
    const int mip_level = strip->frame->mip_level;
    const int64_t size = 1ll << mip_level;
    box bounds = {
        clip.left * size - pass->x - grid->right - grid->spread.x + 1,
        clip.top * size - pass->y - grid->bottom - grid->spread.y + 1,
        clip.right * size - pass->x - grid->left,
        clip.bottom * size - pass->y - grid->top,
    };
    strip->rows_covered = NULL;
    range pairs = line_pairs_in(&grid->anchors, bounds);
    int64_t first = 2 * max64(pairs.first, seen->line_pairs.first);
    for (int64_t number = 2 * min64(pairs.end, seen->line_pairs.end); --number >= first;) {
        if (waiting) waiting = offer_sprites(strip, seen, waiting, number);
        tw_pair first_cell;
        line part = visible_part(pass, number, bounds, &first_cell);
        if (!part.count) continue;
        /* The next band's cells are seldom still in the cache. Tiny tiles reach them too soon. */
        if (part.cell_step == 1 && !seen->grid.tiny)
            for (int64_t k = 0; k < part.count + LINE_PIXELS - 1; k += LINE_PIXELS)
                __builtin_prefetch(part.cells + grid->row_stride + k, 0, 2);
        if (__builtin_expect(pass->colors.inverse != NULL, 0))
            offer_colored_line(strip, &seen->grid, clip, part, first_cell);
        else if (__builtin_expect(pass->has_flat_tiles, 0))
            offer_flat_line(strip, &seen->grid, clip, part);
        else
            offer_line(strip, &seen->grid, clip, part);
    }
    return waiting;
}

/* Jobs run from last to first, so the field is filled last in the queue. */
static void offer_light(band *strip, const pass_in_view *seen) {
    const box clip = enter_pass(strip, seen);
    job *shine = queue_job(strip, (box){0, strip->top, strip->width, strip->bottom});
    if (!shine) return;
    job fill = *shine;
    shine->kind = SHINE_LIGHT;
    fill.kind = FILL_LIGHT, fill.ambient = seen->pass->ambient | ALPHA_BITS;
    const size_t first_lamp = strip->jobs.count;
    for (size_t i = seen->stamp_count; i--;) {
        const tw_stamp *lamp = &seen->pass->stamps[seen->stamps[i].index];
        if (!touches(strip, &seen->stamps[i]) || lamp->source) continue;
        if (lamp->mask)
            offer_masked_lamp(strip, seen->pass, lamp, clip);
        else
            offer_stamp(strip, seen, lamp);
    }
    for (size_t i = first_lamp; i < strip->jobs.count; i++) strip->jobs.items[i].kind = PAINT_LIGHT;
    if (HAS_ROOM(strip, jobs, 1)) strip->jobs.items[strip->jobs.count++] = fill;
}

void offer_pass(band *strip, pass_in_view *seen) {
    if (seen->pass->ambient) {
        offer_light(strip, seen);
        return;
    }
    size_t waiting = sprites_down_to(strip, seen);
    const bool has_grid = seen->pass->grid;
    for (size_t i = seen->stamp_count; i--;) {
        if (!touches(strip, &seen->stamps[i])) continue;
        uint32_t index = seen->stamps[i].index;
        if (waiting && !has_grid) waiting = offer_sprites(strip, seen, waiting, index);
        offer_stamp(strip, seen, &seen->pass->stamps[index]);
    }
    const box clip = enter_pass(strip, seen);
    if (has_grid && !is_empty(clip)) waiting = offer_grid(strip, seen, clip, waiting);
    offer_sprites(strip, seen, waiting, INT64_MIN);
}
