// A growing hash table from 64-bit hashes to 64-bit values.
#pragma once

#include "src/base/pool.h"
#include "src/base/simd.h"

#include <stdbool.h>

typedef struct {
    uint64_t key; // 0 if vacant; any other has its lowest bit set
    uint64_t value;
} gs_key_entry;

typedef struct {
    gs_pool *pool;
    gs_key_entry *entries;
    uint64_t mask; // their number, less one
    int64_t count;
} gs_key_map;

gs_key_map gs_key_map_create(gs_pool *pool);
// The key must not be there yet.
void gs_key_map_add(gs_key_map *map, uint64_t key, uint64_t value);
void gs_key_map_clear(gs_key_map *map);

// A key's high bits choose its rank, so low ones choose its place.
GS_INLINE gs_key_entry *gs_key_map_home(const gs_key_map *map, uint64_t key) {
    return (gs_key_entry *)((char *)map->entries + (key & map->mask * sizeof(gs_key_entry)));
}

GS_INLINE gs_key_entry *gs_key_map_next(const gs_key_map *map, const gs_key_entry *at) {
    return &map->entries[(uint64_t)(at + 1 - map->entries) & map->mask];
}

GS_INLINE bool gs_key_map_get(const gs_key_map *map, uint64_t key, uint64_t *value) {
    const gs_key_entry *at = gs_key_map_home(map, key);
    for (; __builtin_expect(at->key != (key | 1), false); at = gs_key_map_next(map, at))
        if (!at->key)
            return false;
    *value = at->value;
    return true;
}
