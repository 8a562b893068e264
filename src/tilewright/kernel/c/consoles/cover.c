/* Local search with weights. Each step forces one homeless set into the palette where that costs
 * least, evicting colours to make room. Sets gain weight while homeless, so the hard ones come to
 * be placed first and the search cannot circle. */

#include "api.h"

enum { WORDS = 4, COLORS = 64 * WORDS, MOST_PALETTES = 64 };

typedef struct {
    const tw_colors *sets;
    tw_set_state *states;
    int32_t count, capacity;
    uint64_t random;
} Search;

/* Knuth's MMIX generator. */
INLINE uint32_t below(Search *search, uint32_t limit) {
    search->random = search->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((search->random >> 32) * limit >> 32);
}

INLINE int within(const tw_colors *set, const tw_colors *palette) {
    uint64_t outside = 0;
    for (int w = 0; w < WORDS; w++) outside |= set->bits[w] & ~palette->bits[w];
    return !outside;
}

INLINE int size_of(const tw_colors *set) {
    int size = 0;
    for (int w = 0; w < WORDS; w++) size += __builtin_popcountll(set->bits[w]);
    return size;
}

INLINE void add_to_each(int64_t *totals, const tw_colors *set, int64_t amount) {
    for (int w = 0; w < WORDS; w++)
        for (uint64_t left = set->bits[w]; left; left &= left - 1)
            totals[64 * w + __builtin_ctzll(left)] += amount;
}

static void note_holder(Search *search, const tw_colors *palette, int number) {
    for (int32_t s = 0; s < search->count; s++) {
        uint64_t others = search->states[s].holders & ~((uint64_t)1 << number);
        search->states[s].holders = others | (uint64_t)within(&search->sets[s], palette) << number;
    }
}

/* The colour of `palette`, outside `keep`, with the least loss; ties fall at random. */
static int cheapest(Search *search, const tw_colors *palette, const tw_colors *keep,
                    const int64_t *loss) {
    int best = -1;
    uint32_t ties = 0;
    for (int w = 0; w < WORDS; w++)
        for (uint64_t left = palette->bits[w] & ~keep->bits[w]; left; left &= left - 1) {
            int color = 64 * w + __builtin_ctzll(left);
            if (best < 0 || loss[color] < loss[best])
                best = color, ties = 1;
            else if (loss[color] == loss[best] && !below(search, ++ties))
                best = color;
        }
    return best;
}

/* Put `set` into palette `number`, and return the weight that this houses less what it evicts. */
static int64_t force(Search *search, const tw_colors *set, tw_colors *palette, int number) {
    tw_set_state *states = search->states;
    int64_t loss[COLORS] = {0}, gain = 0;
    int32_t at_stake = 0;
    for (int w = 0; w < WORDS; w++) palette->bits[w] |= set->bits[w];
    for (int32_t s = 0; s < search->count; s++) {
        if (states[s].holders & ~((uint64_t)1 << number) || !within(&search->sets[s], palette))
            continue;
        states[at_stake++].at_stake = s;
        add_to_each(loss, &search->sets[s], states[s].weight);
        gain += states[s].holders ? 0 : states[s].weight;
    }
    for (int excess = size_of(palette) - search->capacity; excess > 0; excess--) {
        int color = cheapest(search, palette, set, loss);
        palette->bits[color / 64] &= ~((uint64_t)1 << color % 64);
        gain -= loss[color];
        for (int32_t i = at_stake - 1; i >= 0; i--) {
            int32_t s = states[i].at_stake;
            if (search->sets[s].bits[color / 64] >> color % 64 & 1) {
                add_to_each(loss, &search->sets[s], -states[s].weight);
                states[i].at_stake = states[--at_stake].at_stake;
            }
        }
    }
    return gain;
}

/* Add weight to every homeless set and pick one of them, or -1 if there is none. */
static int32_t pick_homeless(Search *search) {
    int32_t picked = -1;
    uint32_t seen = 0;
    for (int32_t s = 0; s < search->count; s++)
        if (!search->states[s].holders) {
            search->states[s].weight++;
            if (!below(search, ++seen)) picked = s;
        }
    return picked;
}

int64_t tw_cover_sets(const tw_colors *sets, tw_set_state *states, int32_t set_count,
                      tw_colors *palettes, int32_t palette_count, int32_t capacity, int64_t steps,
                      uint64_t seed) {
    Search search = {sets, states, set_count, capacity, seed};
    if (palette_count < 1 || palette_count > MOST_PALETTES) return -1;
    for (int32_t s = 0; s < set_count; s++) {
        if (size_of(&sets[s]) > capacity) return -1;
        states[s] = (tw_set_state){.weight = 1};
    }
    for (int p = 0; p < palette_count; p++) note_holder(&search, &palettes[p], p);
    for (int64_t step = 0;; step++) {
        int32_t homeless = pick_homeless(&search);
        if (homeless < 0 || step >= steps) return homeless < 0 ? step : -1;
        tw_colors best = {0};
        int64_t best_gain = INT64_MIN;
        int chosen = 0;
        uint32_t ties = 0;
        for (int p = 0; p < palette_count; p++) {
            tw_colors trial = palettes[p];
            int64_t gain = force(&search, &sets[homeless], &trial, p);
            if (gain > best_gain) ties = 0;
            if (gain >= best_gain && !below(&search, ++ties))
                best = trial, best_gain = gain, chosen = p;
        }
        palettes[chosen] = best;
        note_holder(&search, &best, chosen);
    }
}
