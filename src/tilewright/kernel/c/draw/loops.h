/* The loops over pixels, as `LOOPS`. This is compiled once for each set of instructions. */
#pragma once
#include "pixels.h"

INLINE pack_float choose(pack_mask where, pack_float yes, pack_float no) {
    return (pack_float)(((pack_mask)yes & where) | ((pack_mask)no & ~where));
}

INLINE pack_float least(pack_float a, pack_float b) { return choose(a < b, a, b); }
INLINE pack_float most(pack_float a, pack_float b) { return choose(a > b, a, b); }

INLINE pack_float hard_light(pack_float under, pack_float over) {
    return choose(over <= 0.5f, 2.0f * over * under, 1.0f - 2.0f * (1.0f - over) * (1.0f - under));
}

/* The functions B(Cb, Cs) of the W3C's "Compositing and Blending", on straight colour. */
INLINE pack_float separable(int mode, pack_float under, pack_float over) {
    const pack_float one = 1.0f, tiny = 1e-6f;
    switch (mode) {
    case TW_OVERLAY: return hard_light(over, under);
    case TW_HARD_LIGHT: return hard_light(under, over);
    case TW_DARKEN: return least(under, over);
    case TW_LIGHTEN: return most(under, over);
    case TW_COLOR_DODGE: return least(one, under / most(1.0f - over, tiny));
    case TW_COLOR_BURN: return 1.0f - least(one, (1.0f - under) / most(over, tiny));
    case TW_DIFFERENCE: return most(under, over) - least(under, over);
    case TW_EXCLUSION: return under + over - 2.0f * under * over;
    default: {
        pack_float dark = ((16.0f * under - 12.0f) * under + 4.0f) * under;
        pack_float lifted = choose(under <= 0.25f, dark, __builtin_elementwise_sqrt(under));
        pack_float range = choose(over <= 0.5f, under * (1.0f - under), lifted - under);
        return under + (2.0f * over - 1.0f) * range;
    }
    }
}

#define ONLY_ALPHA(at) 0, 0, 0, -1

INLINE pack blend_in_floats(int mode, pack source, pack canvas) {
    const pack_mask alpha_lanes = {EACH_PIXEL(ONLY_ALPHA)};
    const pack_float one = 1.0f;
    pack_float s = __builtin_convertvector(source, pack_float), sa = ALPHAS(s);
    pack_float d = __builtin_convertvector(canvas, pack_float), da = ALPHAS(d);
    pack_float mixed =
        separable(mode, least(d / most(da, one), one), least(s / most(sa, one), one));
    pack_float sum =
        s * (255.0f - da) + d * (255.0f - sa) + sa * da * choose(alpha_lanes, one, mixed);
    pack_mask rounded = __builtin_convertvector(sum * (1.0f / 255.0f) + 0.5f, pack_mask);
    return __builtin_convertvector(rounded, pack);
}

INLINE pack blend(int mode, pack s, pack d) {
    switch (mode) {
    case COPY: return s;
    case MASK: return (pack)((signed_words)s < 0 ? (words)s : (words)d);
    case MULTIPLY_ON_OPAQUE: return times(d, s + ~alphas_of(s));
    case MULTIPLY_OPAQUES: return times(d, s);
    case TW_NORMAL: return s + times(d, ~alphas_of(s));
    case TW_ADD: return __builtin_elementwise_add_sat(s, d);
    case TW_SUBTRACT: return __builtin_elementwise_sub_sat(d, s & all_of(~ALPHA_BITS));
    case TW_MULTIPLY: return sum_of_products(d, s + ~alphas_of(s), s, ~alphas_of(d));
    case TW_SCREEN: return s + times(d, ~s);
    default: return blend_in_floats(mode, s, d);
    }
}

INLINE pack painted(int mode, int style, pack s, pack d, pack tint, pack opacity) {
    /* A cell's colour is in `tint`, and simply multiplies. */
    if (mode == COPY && style == TINTED) return times(s, tint);
    if (mode == OVER_COLORED) return blend(TW_NORMAL, times(s, tint), d);
    /* Tiled multiplies the tint onto the picture as if on white, then restores its alpha. */
    if (style == TINTED) s = times(times(tint, s + ~alphas_of(s)), alphas_of(s));
    if (style == PLAIN) return blend(mode, s, d);
    if (mode == TW_NORMAL) return blend(mode, times(s, opacity), d);
    return sum_of_products(blend(mode, s, d), opacity, d, ~opacity);
}

/* `count` pixels, up to a pack. */
INLINE pack load_some(const uint32_t *from, size_t count) {
    pack pixels = 0;
    __builtin_memcpy(&pixels, from, count * sizeof *from);
    return pixels;
}

/* What a row's pixels become. A baked row is followed by what it lets through. */
#define RESULT(x, count) \
    (mode == OVER_BAKED \
         ? load_some(from + (x), count) + \
               times(load_some(to + (x), count), load_some(from + width + (x), count)) \
         : painted(mode, style, load_some(from + (x), count), load_some(to + (x), count), tint, \
                   opacity))

#define PAINT_SOME(x, count) \
    __builtin_memcpy(to + (x), &(pack){RESULT(x, count)}, count * sizeof *to)

INLINE void paint_row(int mode, int style, uint32_t *restrict to, const uint32_t *restrict from,
                      int32_t width, pack tint, pack opacity) {
    int32_t x = 0;
    for (; x + 16 <= width; x += 16) { /* Loads before stores, so that none waits. */
        pack line[16 / PACK];
        for (int i = 0; i < 16; i += PACK) line[i / PACK] = RESULT(x + i, PACK);
        for (int i = 0; i < 16; i += PACK) store(to + x + i, line[i / PACK]);
    }
    for (; x + PACK <= width; x += PACK) PAINT_SOME(x, PACK);
    if (x + 4 <= width) PAINT_SOME(x, 4), x += 4;
#pragma clang loop unroll(disable) vectorize(disable)
    for (; x < width; x++) PAINT_SOME(x, 1);
}

INLINE void paint_spots(int mode, int style, const blit *shared, int32_t width, int32_t height) {
    const blit job = *shared;
    const pack tint = all_of(job.paint->tint), opacity = job.paint->opacity;
    for (const spot *at = job.spots, *end = at + job.spot_count; at < end; at++) {
        const uint32_t *from = job.from + at->from;
        uint32_t *to = job.to + at->to;
        for (int32_t row = 0; row < height; row++, to += job.to_stride, from += job.from_stride)
            paint_row(mode, style, to, from, width, tint, opacity);
    }
}

#define ANY_WIDTH(name, mode, style) \
    static void name(const blit *job) { paint_spots(mode, style, job, job->width, job->height); }

/* Whole tiles of the usual sizes get loops with a constant width, which unroll. So does the usual
 * height of a slice. */
#define FIXED_WIDTH(mode, style, width) \
    case width: \
        if (job->height == FEWEST_ROWS) return paint_spots(mode, style, job, width, FEWEST_ROWS); \
        return paint_spots(mode, style, job, width, job->height);
#define USUAL_WIDTHS(name, mode, style) \
    static void name(const blit *job) { \
        switch (job->width) { \
            FIXED_WIDTH(mode, style, 4) \
            FIXED_WIDTH(mode, style, 8) \
            FIXED_WIDTH(mode, style, 16) \
            FIXED_WIDTH(mode, style, 32) \
        default: paint_spots(mode, style, job, job->width, job->height); \
        } \
    }

#define COMMON_MODES(X) \
    X(TW_NORMAL) X(TW_ADD) X(TW_SUBTRACT) X(TW_MULTIPLY) X(TW_SCREEN) X(MULTIPLY_ON_OPAQUE)
#define RARE_MODES(X) \
    X(TW_OVERLAY) \
    X(TW_DARKEN) \
    X(TW_LIGHTEN) \
    X(TW_COLOR_DODGE) \
    X(TW_COLOR_BURN) X(TW_HARD_LIGHT) X(TW_SOFT_LIGHT) X(TW_DIFFERENCE) X(TW_EXCLUSION)

#define DEFINE_COMMON(mode) \
    USUAL_WIDTHS(plain_##mode, mode, PLAIN) \
    ANY_WIDTH(faded_##mode, mode, FADED) \
    ANY_WIDTH(tinted_##mode, mode, TINTED)
#define DEFINE_RARE(mode) \
    ANY_WIDTH(faded_##mode, mode, FADED) ANY_WIDTH(tinted_##mode, mode, TINTED)
#define LIST_COMMON(mode) [mode] = {plain_##mode, faded_##mode, tinted_##mode},
#define LIST_RARE(mode) [mode] = {faded_##mode, faded_##mode, tinted_##mode},

USUAL_WIDTHS(over_baked, OVER_BAKED, PLAIN)
USUAL_WIDTHS(copy, COPY, PLAIN)
USUAL_WIDTHS(copy_colored, COPY, TINTED)
USUAL_WIDTHS(over_colored, OVER_COLORED, PLAIN)
USUAL_WIDTHS(mask, MASK, PLAIN)
USUAL_WIDTHS(multiply_opaques, MULTIPLY_OPAQUES, PLAIN)
COMMON_MODES(DEFINE_COMMON)
RARE_MODES(DEFINE_RARE)

/* Dividing by 256 takes half the instructions of 255. Rounding up keeps what is opaque so.
 * `to` may be `from`. */
static void shade_row(uint32_t *to, const uint32_t *from, ptrdiff_t width, uint32_t color) {
    const pack over = all_of(color), through = ~alphas_of(over);
    const pack_wide wide = widened(over);
    /* As in `times`. */
    const volatile pack_wide start = {wide.low << 8 | 255, wide.high << 8 | 255};
    ptrdiff_t x = 0;
    /* Halving, which is the usual fog, gives the same pixels and needs no multiplier. */
    for (; color >> 24 == 127 && x + 16 <= width; x += 16) {
        pack line[16 / PACK];
        for (int i = 0; i < 16; i += PACK) line[i / PACK] = load(from + x + i);
        for (int i = 0; i < 16; i += PACK)
            store(to + x + i, line[i / PACK] - (line[i / PACK] >> 1) + over);
    }
    for (; x + 16 <= width; x += 16) {
        pack line[16 / PACK];
        for (int i = 0; i < 16; i += PACK)
            line[i / PACK] =
                times_plus(load(from + x + i), through, (pack_wide){start.low, start.high});
        for (int i = 0; i < 16; i += PACK) store(to + x + i, line[i / PACK]);
    }
#pragma clang loop unroll(disable) vectorize(disable)
    for (; x < width; x++)
        to[x] = first_of(times_plus(all_of(from[x]), through, (pack_wide){start.low, start.high}));
}

#define OWN_BIT(at) 1u << (at) / 4

/* A pack of pixels, with those added whose bits, from bit `first` of `bits`, are 1. */
INLINE pack added_if(pack under, pack over, words bits, int first) {
    const words own = {EACH_PIXEL(OWN_BIT)};
    return blend(TW_ADD, over & (pack)((bits & own << first) != 0), under);
}

static void add_masked(uint32_t *restrict to, const uint32_t *restrict from, const uint32_t *bits,
                       size_t first, size_t width) {
    for (size_t count; width; width -= count, first += count, to += count, from += count) {
        const uint32_t word = bits[first / 32] >> first % 32;
        count = 32 - first % 32 < width ? 32 - first % 32 : width;
        if (!word) continue;
        size_t x = 0;
        if (count == 32) {
            pack line[32 / PACK];
            for (int i = 0; i < 32; i += PACK)
                line[i / PACK] = added_if(load(to + i), load(from + i), word, i);
            for (int i = 0; i < 32; i += PACK) store(to + i, line[i / PACK]);
            continue;
        }
        for (; x + PACK <= count; x += PACK)
            store(to + x, added_if(load(to + x), load(from + x), word >> x, 0));
        for (; x < count; x++)
            to[x] = first_of(added_if(all_of(to[x]), all_of(from[x]), word >> x, 0));
    }
}

/* A picture of one colour, at one spot. */
static void over_flat(const blit *job) {
    uint32_t *to = job->to;
    for (int32_t row = 0; row < job->height; row++, to += job->to_stride)
        shade_row(to, to, job->width, *job->from);
}

#if defined(__aarch64__) || defined(WITH_AVX2) || defined(__wasm_simd128__)
INLINE void scale_runs(uint32_t *restrict to, const uint32_t *restrict from, scaling how, int run) {
#pragma clang loop unroll_count(2)
    for (ptrdiff_t first = 0; first < how.picked; first += run) {
        const uint32_t *eight = from + how.source_of[first];
#pragma clang loop unroll(full)
        for (ptrdiff_t x = first; x < first + run; x += 4) {
#ifdef WITH_AVX2
            const __m128i picks = _mm_srli_epi32(_mm_loadu_si128((const void *)(how.picks + x)), 2);
            const __m256i four =
                _mm256_permutevar8x32_epi32(load(eight), _mm256_castsi128_si256(picks));
#elif defined(__wasm_simd128__)
            const pack picks = load(how.picks + x); /* A pick that is out of range gives 0. */
            const pack four = (pack)wasm_i8x16_swizzle(load(eight), picks) |
                              (pack)wasm_i8x16_swizzle(load(eight + 4), picks - 16);
#else
            const pack four =
                vqtbl2q_u8((uint8x16x2_t){{load(eight), load(eight + 4)}}, load(how.picks + x));
#endif
            __builtin_memcpy(to + x, &four, 4 * sizeof *to);
        }
    }
}
#endif

static void scale_row(uint32_t *restrict to, const uint32_t *restrict from, scaling how) {
    int32_t x = 0;
#if defined(__aarch64__) || defined(WITH_AVX2) || defined(__wasm_simd128__)
    if (how.run == 16)
        scale_runs(to, from, how, 16);
    else if (how.run == 8)
        scale_runs(to, from, how, 8);
    else
        scale_runs(to, from, how, 4);
    x = how.picked;
#endif
    for (; x < how.width; x++) to[x] = from[how.source_of[x]];
}

/* `to` may be `from`. */
static void swap_row(uint32_t *to, const uint32_t *from, int32_t width) {
    int32_t x = 0;
    for (; x + 16 <= width; x += 16) {
        pack line[16 / PACK];
        for (int i = 0; i < 16; i += PACK) line[i / PACK] = swap_red_and_blue(load(from + x + i));
        for (int i = 0; i < 16; i += PACK) store(to + x + i, line[i / PACK]);
    }
#pragma clang loop unroll(disable) vectorize(disable)
    for (; x < width; x++) to[x] = first_of(swap_red_and_blue(all_of(from[x])));
}

const loop_set LOOPS = {
    .blits = {[COPY] = {[PLAIN] = copy, [TINTED] = copy_colored},
              [OVER_FLAT] = {over_flat},
              [OVER_COLORED] = {over_colored},
              [MASK] = {mask},
              [OVER_BAKED] = {over_baked},
              [MULTIPLY_OPAQUES] = {multiply_opaques},
              COMMON_MODES(LIST_COMMON) RARE_MODES(LIST_RARE)},
    .scale_row = scale_row,
    .swap_row = swap_row,
    .shade_row = shade_row,
    .add_masked = add_masked,
};
