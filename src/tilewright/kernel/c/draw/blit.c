/* Choosing loops: for the processor, and for a layer's paint. */
#define LOOPS baseline_loops
#include "loops.h"

const loop_set *loops = &baseline_loops;

#ifdef __x86_64__
#include <cpuid.h>

extern const loop_set avx2_loops;

__attribute__((target("xsave"))) static bool has_avx2(void) {
    const unsigned needed = bit_OSXSAVE | bit_AVX, saves_wide_registers = 6;
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & needed) != needed) return false;
    if ((__builtin_ia32_xgetbv(0) & saves_wide_registers) != saves_wide_registers) return false;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2;
}

__attribute__((constructor)) static void choose_loops(void) {
    if (has_avx2()) loops = &avx2_loops;
}
#endif

const char *tw_instruction_set(void) {
#ifdef __aarch64__
    return "neon";
#elif defined(__SSE2__)
    return loops == &baseline_loops ? "sse2" : "avx2";
#elif defined(__wasm_simd128__)
    return "simd128";
#else
    return "plain";
#endif
}

paint mix_paint(uint32_t mode, uint32_t tint, uint8_t opacity, bool on_opaque) {
    if (mode >= TW_BLENDS) mode = TW_NORMAL;
    if (mode == TW_MULTIPLY && on_opaque) mode = MULTIPLY_ON_OPAQUE;
    int style = tint != NO_TINT ? TINTED : opacity < 255 ? FADED : PLAIN;
    blit_loop *loop = loops->blits[mode][style];
    paint mixed = {.loops = {loop, loop, loop, loop}, .tint = tint, .opacity = opacity};
    mixed.hides = mode == TW_NORMAL && opacity == 255 && tint >= ALPHA_BITS;
    if (mode == TW_NORMAL && style == PLAIN) {
        mixed.loops[TW_OPAQUE] = loops->blits[COPY][PLAIN];
        mixed.loops[TW_MASKED] = loops->blits[MASK][PLAIN];
    }
    if (mode == MULTIPLY_ON_OPAQUE && style == PLAIN)
        mixed.loops[TW_OPAQUE] = loops->blits[MULTIPLY_OPAQUES][PLAIN];
    return mixed;
}
