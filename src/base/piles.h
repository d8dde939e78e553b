// Numbered piles of bytes, which are added to in any order and later read one at a time. What
// outgrows the memory that they may take goes to a scratch file.
#pragma once

#include "src/base/spill_file.h"

// How much one store may hold in memory, and where the rest goes.
typedef struct {
    int64_t memory;
    const char *folder;
} gs_spill;

typedef struct gs_chunk gs_chunk;

// A part of a pile in the file. It is preceded there by the place of the part before it.
typedef struct {
    int64_t offset, size;
} gs_extent;

typedef struct {
    char *next, *end; // of the room in its last chunk
    gs_chunk *first;
    int64_t room; // all that it was ever given, in bytes
    gs_extent latest;
} gs_pile;

typedef struct {
    gs_pile *all;
    int64_t count, capacity;
    gs_pool *pool, *chunks;
    gs_chunk *fresh, *spare;
    int64_t fresh_count, chunk_count, most_chunks;
    gs_spill_file file; // has the status of the piles
} gs_piles;

// What a pile is read into. Start with `gs_pile_copy copy = {0}`.
typedef struct {
    char *bytes; // aligned for any number
    int64_t size;
    char *block;
    int64_t capacity;
} gs_pile_copy;

gs_piles gs_piles_create(gs_pool *pool, gs_spill spill);
// Adds empty piles until there are so many.
void gs_piles_extend(gs_piles *piles, int64_t count);

void gs_pile_add(gs_piles *piles, int64_t pile, const void *bytes, int64_t size);

// After the last addition. Piles that needed the file give back all their memory.
void gs_piles_finish(gs_piles *piles);

static inline int64_t gs_pile_size(const gs_pile *pile) {
    return pile->room - (pile->end - pile->next);
}

// In the order of the additions. The copy is empty once the file has failed.
void gs_pile_read(gs_piles *piles, int64_t pile, gs_pile_copy *copy);
