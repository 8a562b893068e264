/* Arithmetic on a pack of pixels at once, in clang's portable vector types.
 *
 * A pack is four pixels, or eight in a file that defines WITH_AVX2. The results are the same. */
#pragma once
#include "blit.h"
#ifdef __aarch64__
#include <arm_neon.h>
#elif defined(__SSE2__)
#include <immintrin.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

#ifdef WITH_AVX2
#define PACK 8
#define EACH_PIXEL(X) X(0), X(4), X(8), X(12), X(16), X(20), X(24), X(28)
#define X86(name) _mm256_##name
#else
#define PACK 4
#define EACH_PIXEL(X) X(0), X(4), X(8), X(12)
#define X86(name) _mm_##name
#endif

typedef uint8_t pack __attribute__((ext_vector_type(4 * PACK)));
typedef uint16_t half_wide __attribute__((ext_vector_type(2 * PACK)));
typedef float pack_float __attribute__((ext_vector_type(4 * PACK)));
typedef int32_t pack_mask __attribute__((ext_vector_type(4 * PACK)));
typedef uint32_t words __attribute__((ext_vector_type(PACK)));
typedef int32_t signed_words __attribute__((ext_vector_type(PACK)));

/* Channels in 16 bits, in whatever order the processor widens and narrows them quickest. */
typedef struct {
    half_wide low, high;
} pack_wide;

#define ALPHA_LANES(at) at + 3, at + 3, at + 3, at + 3
#define SWAPPED_LANES(at) at + 2, at + 1, at, at + 3
#define ALPHAS(v) __builtin_shufflevector(v, v, EACH_PIXEL(ALPHA_LANES))

INLINE pack load(const uint32_t *from) {
    pack pixels;
    __builtin_memcpy(&pixels, from, sizeof pixels);
    return pixels;
}

INLINE void store(uint32_t *to, pack pixels) { __builtin_memcpy(to, &pixels, sizeof pixels); }

INLINE pack all_of(uint32_t pixel) { return (pack)(words)pixel; }

INLINE uint32_t first_of(pack pixels) { return ((words)pixels)[0]; }

#ifdef __wasm_simd128__
/* V8 builds a constant shuffle's pattern afresh at each use. A weak symbol's value is unknown to
 * the compiler, so these are loaded instead, once for a whole loop. */
__attribute__((weak)) const pack ALPHA_PATTERN = {EACH_PIXEL(ALPHA_LANES)};
__attribute__((weak)) const pack SWAPPED_PATTERN = {EACH_PIXEL(SWAPPED_LANES)};

INLINE pack alphas_of(pack v) { return wasm_i8x16_swizzle(v, ALPHA_PATTERN); }

INLINE pack swap_red_and_blue(pack v) { return wasm_i8x16_swizzle(v, SWAPPED_PATTERN); }
#else
INLINE pack alphas_of(pack v) { return ALPHAS(v); }

INLINE pack swap_red_and_blue(pack v) {
    return __builtin_shufflevector(v, v, EACH_PIXEL(SWAPPED_LANES));
}
#endif

INLINE pack_wide widened(pack v) {
#ifdef __SSE2__
    const pack zero = 0;
    return (pack_wide){(half_wide)X86(unpacklo_epi8)(v, zero),
                       (half_wide)X86(unpackhi_epi8)(v, zero)};
#elif defined(__wasm_simd128__)
    return (pack_wide){(half_wide)wasm_u16x8_extend_low_u8x16(v),
                       (half_wide)wasm_u16x8_extend_high_u8x16(v)};
#else
    return (pack_wide){__builtin_convertvector(v.lo, half_wide),
                       __builtin_convertvector(v.hi, half_wide)};
#endif
}

#ifdef __wasm_simd128__
INLINE pack high_bytes(half_wide low, half_wide high) {
    return wasm_i8x16_shuffle(low, high, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
}
#endif

/* Rounds to nearest, exactly, up to 255 * 255. Clang does not find these instructions by itself. */
INLINE pack over_255(half_wide low, half_wide high) {
#ifdef __aarch64__
    uint8x8_t half = vraddhn_u16(low, vrshrq_n_u16(low, 8));
    return (pack)vraddhn_high_u16(half, high, vrshrq_n_u16(high, 8));
#elif defined(__SSE2__)
    const half_wide factor = 257;
    return (pack)X86(packus_epi16)(X86(mulhi_epu16)(low + 128, factor),
                                   X86(mulhi_epu16)(high + 128, factor));
#elif defined(__wasm_simd128__)
    low += 128, high += 128;
    return high_bytes(low + (low >> 8), high + (high >> 8));
#else
    pack result;
    low += 128, high += 128;
    result.lo = __builtin_convertvector((low + (low >> 8)) >> 8, __typeof__(result.lo));
    result.hi = __builtin_convertvector((high + (high >> 8)) >> 8, __typeof__(result.hi));
    return result;
#endif
}

/* a * b + c * d, with 255 standing for one. */
INLINE pack sum_of_products(pack a, pack b, pack c, pack d) {
    const pack_wide A = widened(a), B = widened(b), C = widened(c), D = widened(d);
    return over_255(A.low * B.low + C.low * D.low, A.high * B.high + C.high * D.high);
}

INLINE pack times(pack a, pack b) {
#ifdef __aarch64__
    /* Vector instructions are scarcer than loads, so the sums start from a load, not a move. */
    static const volatile uint16x8_t HALF = {128, 128, 128, 128, 128, 128, 128, 128};
    uint16x8_t low = vmlal_u8(HALF, a.lo, b.lo), high = vmlal_high_u8(HALF, a, b);
    return vuzp2q_u8((pack)vsraq_n_u16(low, low, 8), (pack)vsraq_n_u16(high, high, 8));
#else
    return sum_of_products(a, b, 0, 0);
#endif
}

/* (a * b + sum) / 256, rounded down. It must fit. */
INLINE pack times_plus(pack a, pack b, pack_wide sum) {
#ifdef __aarch64__
    return vuzp2q_u8((pack)vmlal_u8(sum.low, a.lo, b.lo), (pack)vmlal_high_u8(sum.high, a, b));
#elif defined(__wasm_simd128__)
    const pack_wide A = widened(a), B = widened(b);
    return high_bytes(A.low * B.low + sum.low, A.high * B.high + sum.high);
#else
    const pack_wide A = widened(a), B = widened(b);
    const half_wide low = (A.low * B.low + sum.low) >> 8, high = (A.high * B.high + sum.high) >> 8;
#ifdef __SSE2__
    return (pack)X86(packus_epi16)(low, high);
#else
    pack result;
    result.lo = __builtin_convertvector(low, __typeof__(result.lo));
    result.hi = __builtin_convertvector(high, __typeof__(result.hi));
    return result;
#endif
#endif
}
