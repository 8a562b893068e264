/* Arithmetic on four pixels at once, in clang's portable vector types. */
#pragma once
#include "../export.h"
#ifdef __aarch64__
#include <arm_neon.h>
#endif

typedef uint8_t quad __attribute__((ext_vector_type(16)));
typedef uint16_t quad_wide __attribute__((ext_vector_type(16)));
typedef float quad_float __attribute__((ext_vector_type(16)));
typedef int32_t quad_mask __attribute__((ext_vector_type(16)));
typedef uint32_t words __attribute__((ext_vector_type(4)));
typedef int32_t signed_words __attribute__((ext_vector_type(4)));

#define ALPHAS(v) \
    __builtin_shufflevector(v, v, 3, 3, 3, 3, 7, 7, 7, 7, 11, 11, 11, 11, 15, 15, 15, 15)
#define ALPHA_BITS 0xFF000000u

INLINE quad load(const uint32_t *from) {
    quad pixels;
    __builtin_memcpy(&pixels, from, sizeof pixels);
    return pixels;
}

INLINE void store(uint32_t *to, quad pixels) { __builtin_memcpy(to, &pixels, sizeof pixels); }

INLINE quad four_of(uint32_t pixel) { return (quad)(words)pixel; }

INLINE uint32_t first_of(quad pixels) { return ((words)pixels).x; }

INLINE quad_wide product(quad a, quad b) {
    return __builtin_convertvector(a, quad_wide) * __builtin_convertvector(b, quad_wide);
}

/* Rounds to nearest, exactly, up to 255 * 255. */
INLINE quad over_255(quad_wide value) {
#ifdef __aarch64__ /* Clang does not find these two rounding instructions by itself. */
    uint16x8_t low = (uint16x8_t)value.lo, high = (uint16x8_t)value.hi;
    uint8x8_t half = vraddhn_u16(low, vrshrq_n_u16(low, 8));
    return (quad)vraddhn_high_u16(half, high, vrshrq_n_u16(high, 8));
#else
    return __builtin_convertvector(__builtin_convertvector(value + 128, quad_mask) * 257 >> 16,
                                   quad);
#endif
}

INLINE quad times(quad a, quad b) { return over_255(product(a, b)); }

INLINE quad swap_red_and_blue(quad v) {
    return __builtin_shufflevector(v, v, 2, 1, 0, 3, 6, 5, 4, 7, 10, 9, 8, 11, 14, 13, 12, 15);
}
