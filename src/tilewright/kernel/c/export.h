/* Each folder's api.h declares what Python calls. cffi parses those headers too, so they hold only
 * plain declarations. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define TW_API __declspec(dllexport)
#else
#define TW_API __attribute__((visibility("default")))
#endif

#define INLINE static inline __attribute__((always_inline))
