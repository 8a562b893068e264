/* Tiled's Automapping: match a rule's input at each position, and write its output there. */
#include "common.h"

/* Where a layer's cell is in the canvas, or -1. */
INLINE int64_t index_of(const tw_rewrite_canvas *canvas, int32_t layer, int64_t x, int64_t y,
                        int border) {
    const tw_cell_area *window = &canvas->window;
    if (!area_holds(window, x, y)) {
        if (canvas->wraps_x) x = window->x + floor_mod(x - window->x, window->width);
        if (canvas->wraps_y) y = window->y + floor_mod(y - window->y, window->height);
        if (border == TW_BORDER_WRAP) {
            x = window->x + floor_mod(x - window->x, window->width);
            y = window->y + floor_mod(y - window->y, window->height);
        } else if (border == TW_BORDER_CLAMP) {
            x = window->x + clamped(x - window->x, 0, window->width - 1);
            y = window->y + clamped(y - window->y, 0, window->height - 1);
        } else if (!area_holds(window, x, y)) {
            return -1;
        }
    }
    return ((int64_t)layer * window->height + (y - window->y)) * window->width + (x - window->x);
}

INLINE bool is_listed(const tw_cell_match *matches, tw_run run, uint32_t cell) {
    for (int32_t i = run.first; i < run.first + run.count; i++)
        if (!((cell ^ matches[i].value) & matches[i].mask)) return true;
    return false;
}

INLINE bool all_hold(const tw_rewrite_rules *rules, tw_run run, const tw_rewrite_canvas *canvas,
                     int64_t x, int64_t y) {
    for (int32_t i = run.first; i < run.first + run.count; i++) {
        const tw_rewrite_condition *each = rules->conditions + i;
        int64_t at = index_of(canvas, each->layer, x + each->dx, y + each->dy, canvas->border);
        uint32_t cell = at < 0 ? 0 : canvas->read[at];
        if (each->accepted.count && !is_listed(rules->matches, each->accepted, cell)) return false;
        if (is_listed(rules->matches, each->rejected, cell)) return false;
    }
    return true;
}

static bool touches_region(const tw_rewrite_canvas *canvas, const tw_rewrite_rule *rule, int64_t x,
                           int64_t y) {
    const tw_cell_area *area = &canvas->region_area;
    int64_t left = clamped(x - area->x, 0, area->width);
    int64_t right = clamped(x + rule->width - area->x, 0, area->width), stride = area->width + 1ll;
    const int32_t *top = canvas->region + clamped(y - area->y, 0, area->height) * stride;
    const int32_t *bottom =
        canvas->region + clamped(y + rule->height - area->y, 0, area->height) * stride;
    return (int64_t)bottom[right] - bottom[left] != (int64_t)top[right] - top[left];
}

INLINE int64_t target_of(const tw_rewrite_canvas *canvas, const tw_rewrite_output *output,
                         int64_t x, int64_t y) {
    int border = canvas->border == TW_BORDER_WRAP ? TW_BORDER_WRAP : TW_BORDER_EMPTY;
    return index_of(canvas, output->layer, x + output->dx, y + output->dy, border);
}

static bool is_claimed(const tw_rewrite_rules *rules, tw_run run, const tw_rewrite_canvas *canvas,
                       int32_t claim, int64_t x, int64_t y) {
    for (int32_t i = run.first; i < run.first + run.count; i++) {
        int64_t at = target_of(canvas, rules->outputs + i, x, y);
        if (at >= 0 && rules->outputs[i].effects & TW_REWRITE_CLAIMS && canvas->claims[at] == claim)
            return true;
    }
    return false;
}

static void write_outputs(const tw_rewrite_rules *rules, int32_t number, tw_run run,
                          const tw_rewrite_canvas *canvas, int64_t x, int64_t y) {
    const tw_rewrite_rule *rule = rules->rules + number;
    for (int32_t i = run.first; i < run.first + run.count; i++) {
        const tw_rewrite_output *output = rules->outputs + i;
        int64_t at = target_of(canvas, output, x, y);
        if (at < 0) continue;
        if (rule->no_overlap && output->effects & TW_REWRITE_CLAIMS)
            canvas->claims[at] = number + 1;
        bool is_locked = canvas->locked[output->layer] && !rule->ignores_locks;
        if (output->effects & TW_REWRITE_WRITES && !is_locked) canvas->written[at] = output->cell;
    }
}

static bool are_sound_outputs(const tw_rewrite_rules *rules, tw_run run, int32_t layer_count) {
    if (!run_fits(run, rules->output_count)) return false;
    for (int32_t i = run.first; i < run.first + run.count; i++)
        if (rules->outputs[i].layer < 0 || rules->outputs[i].layer >= layer_count) return false;
    return true;
}

static bool are_sound_conditions(const tw_rewrite_rules *rules, tw_run run, int32_t layer_count) {
    if (!run_fits(run, rules->condition_count)) return false;
    for (int32_t i = run.first; i < run.first + run.count; i++) {
        const tw_rewrite_condition *each = rules->conditions + i;
        if (each->layer < 0 || each->layer >= layer_count ||
            !run_fits(each->accepted, rules->match_count) ||
            !run_fits(each->rejected, rules->match_count))
            return false;
    }
    return true;
}

static bool is_sound(const tw_rewrite_rules *rules, const tw_rewrite_rule *rule, int32_t layers) {
    bool sound =
        rule->modulo_x > 0 && rule->modulo_y > 0 && run_fits(rule->inputs, rules->run_count) &&
        run_fits(rule->choices, rules->run_count) && are_sound_outputs(rules, rule->always, layers);
    for (int32_t i = 0; sound && i < rule->inputs.count; i++)
        sound = are_sound_conditions(rules, rules->runs[rule->inputs.first + i], layers);
    for (int32_t i = 0; sound && i < rule->choices.count; i++)
        sound = are_sound_outputs(rules, rules->runs[rule->choices.first + i], layers);
    return sound;
}

int64_t tw_rewrite(const tw_rewrite_rules *rules, int32_t number, const tw_rewrite_canvas *canvas,
                   uint32_t seed, int32_t *found, int64_t capacity) {
    const tw_cell_area window = canvas->window, region = canvas->region_area;
    if (number < 0 || number >= rules->rule_count || window.width < 1 || window.height < 1 ||
        region.width < 0 || region.height < 0 ||
        !is_sound(rules, rules->rules + number, canvas->layer_count))
        return TW_AUTOTILE_BAD_ARGUMENT;
    const tw_rewrite_rule *rule = rules->rules + number;
    int64_t left = region.x + 1ll - rule->width, right = (int64_t)region.x + region.width;
    int64_t top = region.y + 1ll - rule->height, bottom = (int64_t)region.y + region.height;
    if (!canvas->may_overhang) {
        left = left > window.x ? left : window.x, top = top > window.y ? top : window.y;
        right = clamped(right, INT64_MIN, (int64_t)window.x + window.width + 1 - rule->width);
        bottom = clamped(bottom, INT64_MIN, (int64_t)window.y + window.height + 1 - rule->height);
    }
    /* Over a seam, each place is tried once. */
    if (canvas->wraps_x) left = window.x, right = (int64_t)window.x + window.width;
    if (canvas->wraps_y) top = window.y, bottom = (int64_t)window.y + window.height;
    left += floor_mod(rule->phase_x - left, rule->modulo_x);
    top += floor_mod(rule->phase_y - top, rule->modulo_y);
    uint64_t stream = (uint64_t)seed << 32 | (uint64_t)number << 1;
    int64_t count = 0;
    for (int64_t y = top; y < bottom; y += rule->modulo_y)
        for (int64_t x = left; x < right; x += rule->modulo_x) {
            bool matches = false;
            for (int32_t i = 0; !matches && i < rule->inputs.count; i++)
                matches = all_hold(rules, rules->runs[rule->inputs.first + i], canvas, x, y);
            if (!matches || !touches_region(canvas, rule, x, y)) continue;
            if (rule->probability < 1 && random_at(stream, x, y) >= rule->probability) continue;
            int32_t choice = -1;
            tw_run chosen = {0, 0};
            if (rule->choices.count) {
                const double *shares = rules->shares + rule->choices.first;
                choice = share_above(shares, rule->choices.count, random_at(stream + 1, x, y));
                chosen = rules->runs[rule->choices.first + choice];
            }
            if (rule->no_overlap && (is_claimed(rules, rule->always, canvas, number + 1, x, y) ||
                                     is_claimed(rules, chosen, canvas, number + 1, x, y)))
                continue;
            if (count >= capacity) return TW_AUTOTILE_NO_ROOM;
            write_outputs(rules, number, rule->always, canvas, x, y);
            write_outputs(rules, number, chosen, canvas, x, y);
            found[3 * count] = (int32_t)x, found[3 * count + 1] = (int32_t)y;
            found[3 * count++ + 2] = choice;
        }
    return count;
}
