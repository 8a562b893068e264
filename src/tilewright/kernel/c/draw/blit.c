#include "blit.h"

#include "pixels.h"

/* Short cuts that give the same pixels as a blend mode does, for some pictures or canvases. */
enum { COPY = TW_BLENDS, MASK, MULTIPLY_ON_OPAQUE, MULTIPLY_OPAQUES };
enum { PLAIN, FADED, TINTED, STYLES };

INLINE quad_float choose(quad_mask where, quad_float yes, quad_float no) {
    return (quad_float)(((quad_mask)yes & where) | ((quad_mask)no & ~where));
}

INLINE quad_float least(quad_float a, quad_float b) { return choose(a < b, a, b); }
INLINE quad_float most(quad_float a, quad_float b) { return choose(a > b, a, b); }

INLINE quad_float hard_light(quad_float under, quad_float over) {
    return choose(over <= 0.5f, 2.0f * over * under, 1.0f - 2.0f * (1.0f - over) * (1.0f - under));
}

/* The functions B(Cb, Cs) of the W3C's "Compositing and Blending", on straight colour. */
INLINE quad_float separable(int mode, quad_float under, quad_float over) {
    const quad_float one = 1.0f, tiny = 1e-6f;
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
        quad_float dark = ((16.0f * under - 12.0f) * under + 4.0f) * under;
        quad_float lifted = choose(under <= 0.25f, dark, __builtin_elementwise_sqrt(under));
        quad_float range = choose(over <= 0.5f, under * (1.0f - under), lifted - under);
        return under + (2.0f * over - 1.0f) * range;
    }
    }
}

INLINE quad blend_in_floats(int mode, quad source, quad canvas) {
    const quad_mask alpha_lanes = {0, 0, 0, -1, 0, 0, 0, -1, 0, 0, 0, -1, 0, 0, 0, -1};
    const quad_float one = 1.0f;
    quad_float s = __builtin_convertvector(source, quad_float), sa = ALPHAS(s);
    quad_float d = __builtin_convertvector(canvas, quad_float), da = ALPHAS(d);
    quad_float mixed =
        separable(mode, least(d / most(da, one), one), least(s / most(sa, one), one));
    quad_float sum =
        s * (255.0f - da) + d * (255.0f - sa) + sa * da * choose(alpha_lanes, one, mixed);
    quad_mask rounded = __builtin_convertvector(sum * (1.0f / 255.0f) + 0.5f, quad_mask);
    return __builtin_convertvector(rounded, quad);
}

INLINE quad blend(int mode, quad s, quad d) {
    switch (mode) {
    case COPY: return s;
    case MASK: return (quad)((signed_words)s < 0 ? (words)s : (words)d);
    case MULTIPLY_ON_OPAQUE: return times(d, s + ~ALPHAS(s));
    case MULTIPLY_OPAQUES: return times(d, s);
    case TW_NORMAL: return s + times(d, ~ALPHAS(s));
    case TW_ADD: return __builtin_elementwise_add_sat(s, d);
    case TW_SUBTRACT: return __builtin_elementwise_sub_sat(d, s & four_of(~ALPHA_BITS));
    case TW_MULTIPLY: return over_255(product(d, s + ~ALPHAS(s)) + product(s, ~ALPHAS(d)));
    case TW_SCREEN: return s + times(d, ~s);
    default: return blend_in_floats(mode, s, d);
    }
}

INLINE quad painted(int mode, int style, quad s, quad d, quad tint, quad opacity) {
    /* Tiled multiplies the tint onto the picture as if on white, then restores its alpha. */
    if (style == TINTED) s = times(times(tint, s + ~ALPHAS(s)), ALPHAS(s));
    if (style == PLAIN) return blend(mode, s, d);
    if (mode == TW_NORMAL) return blend(mode, times(s, opacity), d);
    return over_255(product(blend(mode, s, d), opacity) + product(d, ~opacity));
}

INLINE void paint_spots(int mode, int style, const blit *shared, int32_t width) {
    const blit job = *shared;
    const quad tint = four_of(job.paint->tint), opacity = job.paint->opacity;
    for (const spot *at = job.spots, *end = at + job.spot_count; at < end; at++) {
        const uint32_t *restrict from = job.from + at->from;
        uint32_t *restrict to = job.to + at->to;
        for (int32_t rows = job.height; rows > 0;
             rows--, to += job.to_stride, from += job.from_stride) {
            int32_t x = 0;
            for (; x + 16 <= width; x += 16) { /* Loads before stores, so that none waits. */
                quad line[4];
                for (int i = 0; i < 4; i++)
                    line[i] = painted(mode, style, load(from + x + 4 * i), load(to + x + 4 * i),
                                      tint, opacity);
                for (int i = 0; i < 4; i++) store(to + x + 4 * i, line[i]);
            }
            for (; x + 4 <= width; x += 4)
                store(to + x, painted(mode, style, load(from + x), load(to + x), tint, opacity));
#pragma clang loop unroll(disable) vectorize(disable)
            for (; x < width; x++) {
                quad pixel = painted(mode, style, four_of(from[x]), four_of(to[x]), tint, opacity);
                to[x] = first_of(pixel);
            }
        }
    }
}

#define ANY_WIDTH(name, mode, style) \
    static void name(const blit *job) { paint_spots(mode, style, job, job->width); }

/* Whole tiles of the usual sizes get loops with a constant width, which unroll. */
#define USUAL_WIDTHS(name, mode, style) \
    static void name(const blit *job) { \
        switch (job->width) { \
        case 4: paint_spots(mode, style, job, 4); break; \
        case 8: paint_spots(mode, style, job, 8); break; \
        case 16: paint_spots(mode, style, job, 16); break; \
        case 32: paint_spots(mode, style, job, 32); break; \
        default: paint_spots(mode, style, job, job->width); \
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

USUAL_WIDTHS(copy, COPY, PLAIN)
USUAL_WIDTHS(mask, MASK, PLAIN)
USUAL_WIDTHS(multiply_opaques, MULTIPLY_OPAQUES, PLAIN)
COMMON_MODES(DEFINE_COMMON)
RARE_MODES(DEFINE_RARE)

static blit_loop *const LOOPS[][STYLES] = {COMMON_MODES(LIST_COMMON) RARE_MODES(LIST_RARE)};

paint mix_paint(uint32_t mode, uint32_t tint, uint8_t opacity, bool on_opaque) {
    if (mode >= TW_BLENDS) mode = TW_NORMAL;
    if (mode == TW_MULTIPLY && on_opaque) mode = MULTIPLY_ON_OPAQUE;
    int style = tint != NO_TINT ? TINTED : opacity < 255 ? FADED : PLAIN;
    blit_loop *loop = LOOPS[mode][style];
    paint mixed = {.loops = {loop, loop, loop, loop}, .tint = tint, .opacity = opacity};
    mixed.hides = mode == TW_NORMAL && opacity == 255 && tint >= ALPHA_BITS;
    if (mode == TW_NORMAL && style == PLAIN) {
        mixed.loops[TW_OPAQUE] = copy;
        mixed.loops[TW_MASKED] = mask;
    }
    if (mode == MULTIPLY_ON_OPAQUE && style == PLAIN) mixed.loops[TW_OPAQUE] = multiply_opaques;
    return mixed;
}
