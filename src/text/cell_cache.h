// Remembers what cells meant, by a 64-bit tag of their text. Its size is fixed, so it may forget.
#pragma once

#include "base/simd.h"
#include "text/cell.h"

enum { GS_CACHE_PAIRS = 1 << 17 };

typedef struct {
    uint64_t tag, meaning;
} gs_cache_entry;

// A tag may be in either entry of one pair.
typedef gs_cache_entry (*gs_cell_cache)[2];

static inline gs_cell_cache gs_cell_cache_create(gs_pool *pool) {
    return gs_alloc(pool, GS_CACHE_PAIRS, 2 * sizeof(gs_cache_entry));
}

// Mixes the text of `cells[i * stride]` into `tags[i]`. It reads at least 8 bytes of each cell.
void gs_tag_cells(const gs_cell *cells, int64_t stride, int64_t count, uint64_t *tags);

GS_INLINE void gs_cell_cache_prefetch(gs_cell_cache cache, uint64_t tag) {
    __builtin_prefetch(cache[tag % GS_CACHE_PAIRS]);
}

GS_INLINE bool gs_cell_cache_get(gs_cell_cache cache, uint64_t tag, uint64_t *meaning) {
    const gs_cache_entry *entry = cache[tag % GS_CACHE_PAIRS];
    if (__builtin_expect(entry->tag != tag, false) && (++entry)->tag != tag)
        return false;
    *meaning = entry->meaning;
    return true;
}

static inline void gs_cell_cache_put(gs_cell_cache cache, uint64_t tag, uint64_t meaning) {
    gs_cache_entry *pair = cache[tag % GS_CACHE_PAIRS];
    pair[1] = pair[0];
    pair[0] = (gs_cache_entry){tag, meaning};
}
