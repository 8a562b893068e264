/* Looking a chunk up in its hash table, which chunk_table.py fills. */
#pragma once
#include "api.h"

/* Null if there is none. */
INLINE void *chunk_at(const tw_chunks *chunks, int32_t column, int32_t row) {
    const uint32_t hash = ((uint32_t)column * 0x9E3779B1u + (uint32_t)row * 0x85EBCA6Bu) >> 8;
    for (uint32_t slot = hash;; slot++) {
        const tw_chunk *chunk = &chunks->slots[slot & (chunks->slot_count - 1)];
        if (!chunk->cells || (chunk->column == column && chunk->row == row)) return chunk->cells;
    }
}
