#include "src/readings/key_map.h"

#include <string.h>

enum { FIRST_ENTRIES = 1 << 10, MANY_ENTRIES = 1 << 18 };

static gs_key_map with_entries(gs_pool *pool, uint64_t entries) {
    return (gs_key_map){pool, GS_NEW(pool, gs_key_entry, (int64_t)entries), entries - 1, 0};
}

gs_key_map gs_key_map_create(gs_pool *pool) {
    return with_entries(pool, FIRST_ENTRIES);
}

static void place(gs_key_map *map, gs_key_entry entry) {
    gs_key_entry *at = gs_key_map_home(map, entry.key);
    while (at->key)
        at = gs_key_map_next(map, at);
    *at = entry;
    map->count++;
}

void gs_key_map_add(gs_key_map *map, uint64_t key, uint64_t value) {
    // While room is cheap, it keeps nearly every key at home, where the branch predictor expects
    // it.
    if ((map->mask + 1 < MANY_ENTRIES ? 16 : 2) * (uint64_t)map->count > map->mask) {
        const gs_key_map old = *map;
        *map = with_entries(old.pool, 2 * (old.mask + 1));
        for (uint64_t at = 0; at <= old.mask; at++)
            if (old.entries[at].key)
                place(map, old.entries[at]);
        gs_release(old.entries);
    }
    place(map, (gs_key_entry){key | 1, value});
}

void gs_key_map_clear(gs_key_map *map) {
    memset(map->entries, 0, (map->mask + 1) * sizeof *map->entries);
    map->count = 0;
}
