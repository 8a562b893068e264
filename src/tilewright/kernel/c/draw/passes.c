#include "passes.h"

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
    *(*spare)++ = (visible_item){(int32_t)area.top, (int32_t)area.bottom, index};
    return 1;
}

void prepare_pass(pass_in_view *seen, const tw_frame *frame, const tw_pass *pass, box canvas,
                  visible_item **spare) {
    const int mip_level = frame->mip_level;
    seen->pass = pass;
    seen->paint =
        mix_paint(pass->blend, pass->tint, pass->opacity, frame->background >= ALPHA_BITS);
    if (pass->ambient) seen->paint.hides = false;
    seen->sprite_paint = plain_paint();
    seen->clip = overlap(canvas, clip_box(pass->clip, mip_level));
    seen->sprite_clip = overlap(canvas, clip_box(pass->sprite_clip, mip_level));
    seen->stamp_count = seen->sprite_count = 0;
    if (pass->grid) {
        prepare_grid(&seen->grid, pass, seen->paint, mip_level);
        box cells = {0, 0, pass->grid->width, pass->grid->height};
        seen->line_pairs = line_pairs_in(&pass->grid->indices, cells);
    }
    seen->stamps = *spare;
    for (uint32_t i = 0; i < pass->stamp_count; i++)
        seen->stamp_count +=
            note(overlap(stamp_box(pass, &pass->stamps[i], mip_level), seen->clip), i, spare);
    seen->sprites = *spare;
    for (uint32_t i = 0; i < pass->sprite_count; i++) {
        const tw_sprite *sprite = &pass->sprites[i];
        const tw_picture *picture = picture_at(frame->sprite_atlas, (uint32_t)sprite->picture);
        if (!picture) continue;
        box area = box_to_canvas((int64_t)sprite->x + picture->x, (int64_t)sprite->y + picture->y,
                                 picture->width, picture->height, mip_level);
        seen->sprite_count += note(overlap(area, seen->sprite_clip), i, spare);
    }
}

INLINE bool touches(const band *strip, const visible_item *thing) {
    return (thing->top < strip->bottom) & (thing->bottom > strip->top);
}

/* Offer, from the first `waiting` sprites, those drawn after item `after`. Returns how many wait.
 */
static size_t offer_sprites(band *strip, const pass_in_view *seen, size_t waiting, int64_t after) {
    const box clip = in_band(strip, seen->sprite_clip);
    const tw_atlas *atlas = strip->frame->sprite_atlas;
    for (; waiting; waiting--) {
        if (!touches(strip, &seen->sprites[waiting - 1])) continue;
        const tw_sprite *sprite = &seen->pass->sprites[seen->sprites[waiting - 1].index];
        if (sprite->before <= after) break;
        const tw_picture *picture = picture_at(atlas, (uint32_t)sprite->picture);
        if (picture)
            offer(strip, atlas, picture, sprite->x, sprite->y, NO_SPREAD, strip->frame->mip_level,
                  clip, &seen->sprite_paint);
    }
    return waiting;
}

static void offer_stamp(band *strip, const pass_in_view *seen, box clip, const tw_stamp *stamp) {
    const tw_pass *pass = seen->pass;
    const int mip_level = strip->frame->mip_level;
    const tw_picture *picture = picture_of(pass->atlas, stamp->tile, stamp->variant);
    if (!picture) return;
    if (stamp->variant != TW_BARE) {
        offer(strip, pass->atlas, picture, (int64_t)pass->x + stamp->x - picture->x,
              (int64_t)pass->y + stamp->y - picture->y, NO_SPREAD, mip_level, clip, &seen->paint);
        return;
    }
    box area = overlap(stamp_box(pass, stamp, mip_level), clip);
    job *queued = is_empty(area) ? NULL : queue_job(strip, area);
    if (queued) queued->pass = pass, queued->stamp = stamp, queued->picture = picture;
}

/* `bounds` holds the anchors, from the pass's origin, whose pictures could touch the band. */
static line visible_part(const tw_pass *pass, int64_t number, box bounds) {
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
    range pairs = line_pairs_in(&grid->anchors, bounds);
    int64_t first = 2 * max64(pairs.first, seen->line_pairs.first);
    for (int64_t number = 2 * min64(pairs.end, seen->line_pairs.end); --number >= first;) {
        if (waiting) waiting = offer_sprites(strip, seen, waiting, number);
        line part = visible_part(pass, number, bounds);
        if (!part.count) continue;
        if (part.cell_step == 1) /* The next band's cells, which are seldom still in the cache. */
            for (int64_t k = 0; k < part.count + LINE_PIXELS - 1; k += LINE_PIXELS)
                __builtin_prefetch(part.cells + grid->row_stride + k, 0, 2);
        offer_line(strip, &seen->grid, clip, part);
    }
    return waiting;
}

/* Jobs run from last to first, so the field is filled last in the queue. */
static void offer_light(band *strip, const pass_in_view *seen, box clip) {
    job *shine = queue_job(strip, (box){0, strip->top, strip->width, strip->bottom});
    if (!shine) return;
    job fill = *shine;
    shine->kind = SHINE_LIGHT;
    fill.kind = FILL_LIGHT, fill.ambient = seen->pass->ambient | ALPHA_BITS;
    const size_t first_lamp = strip->jobs.count;
    for (size_t i = seen->stamp_count; i--;)
        if (touches(strip, &seen->stamps[i]))
            offer_stamp(strip, seen, clip, &seen->pass->stamps[seen->stamps[i].index]);
    for (size_t i = first_lamp; i < strip->jobs.count; i++) strip->jobs.items[i].kind = PAINT_LIGHT;
    if (HAS_ROOM(strip, jobs, 1)) strip->jobs.items[strip->jobs.count++] = fill;
}

void offer_pass(band *strip, pass_in_view *seen) {
    box clip = in_band(strip, seen->clip);
    if (seen->pass->ambient) {
        offer_light(strip, seen, clip);
        return;
    }
    size_t waiting = seen->sprite_count;
    const bool has_grid = seen->pass->grid;
    for (size_t i = seen->stamp_count; i--;) {
        if (!touches(strip, &seen->stamps[i])) continue;
        uint32_t index = seen->stamps[i].index;
        if (waiting && !has_grid) waiting = offer_sprites(strip, seen, waiting, index);
        offer_stamp(strip, seen, clip, &seen->pass->stamps[index]);
    }
    if (has_grid && !is_empty(clip)) waiting = offer_grid(strip, seen, clip, waiting);
    offer_sprites(strip, seen, waiting, INT64_MIN);
}
