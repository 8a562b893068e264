#include "shading.h"

#include <string.h>

void tw_shade(const uint32_t *from, uint32_t *to, size_t count, uint32_t color) {
    loops->shade_row(to, from, (ptrdiff_t)count, color);
    for (size_t i = 0; i < count; i++) to[i] = from[i] >= ALPHA_BITS ? to[i] : 0;
}

/* The jobs under the flat runs, while it is decided which of them draw shaded pixels. */
typedef struct {
    const tw_pass *const *passes;
    size_t pass_count, first_job;
    uint32_t color;
    uint32_t *chosen;           /* By mesh column: whether it is drawn from shaded pixels. */
    const uint32_t *background; /* A mesh column's width of it, shaded. */
} choice;

INLINE bool is_flat_run(const job *work) { return work->loop == loops->blits[OVER_FLAT][PLAIN]; }

/* Null unless a job only replaces pixels, with some that have a shaded copy. */
static const uint32_t *shaded_source(const choice *it, const job *work) {
    if (work->kind != PAINT_CANVAS ||
        (work->loop != loops->blits[COPY][PLAIN] && work->loop != loops->blits[MASK][PLAIN]))
        return NULL;
    if (!work->from_stride) return work->first_spot ? it->background : NULL;
    for (size_t i = 0; i < it->pass_count; i++) {
        const tw_atlas *atlas = it->passes[i]->atlas;
        if (!atlas || !atlas->shaded || atlas->shade != it->color) continue;
        const size_t offset = ((uintptr_t)work->from - (uintptr_t)atlas->pixels) / sizeof(uint32_t);
        if (offset < atlas->pixel_count) return atlas->shaded + offset;
    }
    return NULL;
}

/* Choose the columns that runs of one colour cover from top to bottom. Returns how many. */
static int32_t choose_columns(const band *strip, choice *it) {
    const job *first = NULL;
    for (const job *run = strip->jobs.items; run < strip->jobs.items + it->first_job; run++) {
        if (!is_flat_run(run) || *run->from != *(first = first ? first : run)->from) continue;
        const int32_t end = strip->column_of[run->left + run->width], rows = run->bottom - run->top;
        for (int32_t column = strip->column_of[run->left - 1] + 1; column < end; column++)
            it->chosen[column] += rows;
        it->color = *run->from;
    }
    const int32_t columns = strip->column_count, height = strip->bottom - strip->top;
    int32_t count = 0;
    for (int32_t column = 0; column < columns; column++)
        count += it->chosen[column] = it->chosen[column] == (uint32_t)height;
    return count;
}

static bool has_shaded_atlas(const choice *it) {
    for (size_t i = 0; i < it->pass_count; i++)
        if (it->passes[i]->atlas && it->passes[i]->atlas->shaded) return true;
    return false;
}

/* With every column chosen, it does not matter where the tiles lie. */
static bool shade_whole_band(band *strip, const choice *it) {
    job *first = strip->jobs.items + it->first_job, *end = strip->jobs.items + strip->jobs.count;
    for (const job *work = first; work < end; work++)
        if (!shaded_source(it, work)) return false;
    for (job *work = first; work < end; work++) work->from = shaded_source(it, work);
    return true;
}

/* Whether each of a job's pictures is just one mesh column. */
static bool follows_mesh(const band *strip, const job *work) {
    const int32_t size = strip->frame->mesh_size.x;
    bool follows = work->width == size && work->first_spot;
    const spot *spots = strip->spots.items + work->first_spot;
    for (int32_t k = 0; follows && k < work->spot_count; k++) {
        const int32_t x = work->left + (int32_t)spots[k].to;
        follows = x == strip->mesh_left + strip->column_of[max64(x, 0)] * size;
    }
    return follows;
}

static void rule_out(const band *strip, uint32_t *chosen, const job *work) {
    for (int32_t k = 0; k < work->spot_count; k++) {
        const int32_t x =
            work->left + (work->loop ? strip->spots.items[work->first_spot + k].to : 0);
        const int32_t last = strip->column_of[min64(x + work->width, strip->width) - 1];
        for (int32_t column = strip->column_of[max64(x, 0)]; column <= last; column++)
            chosen[column] = 0;
    }
}

/* Tiles in chosen columns move to a new job. Nothing else touches those, so it can run first. */
static void split_job(band *strip, const choice *it, job *work, const uint32_t *shaded) {
    const int32_t *column_of = strip->column_of, left = work->left;
    const uint32_t *chosen = it->chosen;
    spot *first = strip->spots.items + work->first_spot, *kept = first + work->spot_count;
    for (spot *at = kept; at-- > first;) { /* Those that stay gather at the end. */
        if (chosen[column_of[max64(left + (int32_t)at->to, 0)]]) continue;
        const spot stays = *at;
        *at = *--kept, *kept = stays;
    }
    job moved = *work;
    moved.from = shaded, moved.spot_count = (int32_t)(kept - first);
    work->first_spot += moved.spot_count, work->spot_count -= moved.spot_count;
    if (moved.spot_count) strip->jobs.items[strip->jobs.count++] = moved;
}

/* Leave chosen only the columns in which all that is drawn can be shaded, and shade those. */
static void shade_columns(band *strip, const choice *it, uint32_t *fits) {
    const size_t end = strip->jobs.count;
    for (size_t i = it->first_job; i < end; i++) {
        const job *work = &strip->jobs.items[i];
        fits[i] = shaded_source(it, work) && follows_mesh(strip, work);
        if (!fits[i]) rule_out(strip, it->chosen, work);
    }
    for (size_t i = it->first_job; i < end; i++)
        if (fits[i])
            split_job(strip, it, &strip->jobs.items[i], shaded_source(it, &strip->jobs.items[i]));
}

void take_over_flat_runs(band *strip, size_t count, const tw_pass *const *passes,
                         size_t pass_count) {
    const size_t jobs = strip->jobs.count;
    const int32_t columns = strip->column_count, size = strip->frame->mesh_size.x;
    if (!HAS_ROOM(strip, jobs, jobs) || !HAS_ROOM(strip, shading_room, size + columns + jobs))
        return;
    uint32_t *background = strip->shading_room.items, *chosen = background + size;
    choice it = {passes, pass_count, count, 0, chosen, background};
    memset(chosen, 0, columns * sizeof *chosen);
    const int32_t chosen_count = has_shaded_atlas(&it) ? choose_columns(strip, &it) : 0;
    if (chosen_count) {
        for (int32_t x = 0; x < size; x++) background[x] = strip->frame->background;
        loops->shade_row(background, background, size, it.color);
        if (chosen_count < columns || !shade_whole_band(strip, &it))
            shade_columns(strip, &it, chosen + columns);
    }
    for (job *run = strip->jobs.items; run < strip->jobs.items + count; run++) {
        if (!is_flat_run(run) || !HAS_ROOM(strip, shades, columns)) continue;
        const int32_t right = run->left + run->width, last = strip->column_of[right - 1];
        uint32_t color = *run->from;
        if (strip->frame->red_first) loops->swap_row(&color, &color, 1);
        for (int32_t first = strip->column_of[run->left], end; first <= last; first = end + 1) {
            for (end = first; end <= last && !chosen[end];) end++;
            if (end == first) continue;
            strip->shades.items[strip->shades.count++] = (shade){
                (int32_t)max64(strip->mesh_left + first * size, run->left),
                (int32_t)min64(strip->mesh_left + end * size, right), run->top, run->bottom, color};
        }
        run->bottom = run->top;
    }
}

void store_shaded_row(const band *strip, uint32_t *to, const uint32_t *from, int32_t y) {
    int32_t x = 0;
    for (size_t i = 0; i < strip->shades.count; i++) {
        const shade run = strip->shades.items[i];
        if (y < run.top || y >= run.bottom || run.left < x) continue;
        memcpy(to + x, from + x, (run.left - x) * sizeof *to);
        loops->shade_row(to + run.left, from + run.left, run.right - run.left, run.color);
        x = run.right;
    }
    memcpy(to + x, from + x, (strip->width - x) * sizeof *to);
}
