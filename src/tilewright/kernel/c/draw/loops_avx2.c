/* The loops again, for x86-64 processors that have AVX2. */
#ifdef __x86_64__
#include <immintrin.h>

#include "blit.h"

#define WITH_AVX2
#define LOOPS avx2_loops
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#include "loops.h"
#pragma clang attribute pop
#endif
