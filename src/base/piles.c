// In memory, a pile is a list of chunks. When no chunk is left, every pile goes to the end of the
// file in one piece. So the file is written from start to end, and read in long stretches.
#include "src/base/piles.h"

#include "src/base/numeric.h"

#include <string.h>

enum { CHUNK_BYTES = 8 << 10, FEWEST_NEW_CHUNKS = 16, MOST_NEW_CHUNKS = 1 << 12 };

struct gs_chunk {
    char bytes[CHUNK_BYTES];
    gs_chunk *later;
};

gs_piles gs_piles_create(gs_pool *pool, gs_spill spill) {
    return (gs_piles){.pool = pool,
                      .chunks = gs_pool_create(pool),
                      .most_chunks = spill.memory / (int64_t)sizeof(gs_chunk),
                      .file = {.pool = pool, .folder = spill.folder}};
}

void gs_piles_extend(gs_piles *piles, int64_t count) {
    piles->all = gs_reserve(piles->pool, piles->all, &piles->capacity, count, sizeof(gs_pile));
    while (piles->count < count)
        piles->all[piles->count++] = (gs_pile){0};
}

static int64_t bytes_in(const gs_pile *pile, const gs_chunk *chunk) {
    return chunk->later ? CHUNK_BYTES : pile->next - chunk->bytes;
}

static void spill_pile(gs_piles *piles, gs_pile *pile) {
    const int64_t offset = piles->file.size, size = gs_pile_size(pile);
    gs_spill_file_add(&piles->file, &pile->latest, sizeof pile->latest);
    for (gs_chunk *chunk = pile->first, *later; chunk; chunk = later) {
        gs_spill_file_add(&piles->file, chunk->bytes, bytes_in(pile, chunk));
        later = chunk->later;
        chunk->later = piles->spare;
        piles->spare = chunk;
    }
    *pile = (gs_pile){.room = size, .latest = {offset, piles->file.size - offset}};
}

static void spill_all(gs_piles *piles) {
    for (gs_pile *pile = piles->all; pile < piles->all + piles->count; pile++)
        if (pile->first)
            spill_pile(piles, pile);
    gs_spill_file_flush(&piles->file);
}

// With fewer chunks than piles, most would go to the file nearly empty.
static void find_chunks(gs_piles *piles) {
    const int64_t allowed = gs_max(piles->most_chunks, piles->count) - piles->chunk_count;
    if (allowed <= 0) {
        spill_all(piles);
        return;
    }
    piles->fresh_count =
        gs_min(allowed, gs_clamp(4 * piles->chunk_count, FEWEST_NEW_CHUNKS, MOST_NEW_CHUNKS));
    piles->fresh = gs_alloc_unset(piles->chunks, piles->fresh_count, sizeof(gs_chunk));
    piles->chunk_count += piles->fresh_count;
}

static gs_chunk *take_chunk(gs_piles *piles) {
    if (!piles->spare && !piles->fresh_count)
        find_chunks(piles);
    gs_chunk *const spare = piles->spare;
    if (spare) {
        piles->spare = spare->later;
        return spare;
    }
    piles->fresh_count--;
    return piles->fresh++;
}

static void add_chunk(gs_piles *piles, gs_pile *pile) {
    gs_chunk *added = take_chunk(piles);
    added->later = NULL;
    *(pile->first ? &((gs_chunk *)(pile->end - CHUNK_BYTES))->later : &pile->first) = added;
    pile->next = added->bytes;
    pile->end = added->bytes + CHUNK_BYTES;
    pile->room += CHUNK_BYTES;
}

void gs_pile_add(gs_piles *piles, int64_t pile, const void *bytes, int64_t size) {
    gs_pile *to = &piles->all[pile];
    for (int64_t done = 0, part; done < size; done += part) {
        if (to->next == to->end)
            add_chunk(piles, to);
        part = gs_min(size - done, to->end - to->next);
        to->next = mempcpy(to->next, (const char *)bytes + done, (size_t)part);
    }
}

void gs_piles_finish(gs_piles *piles) {
    if (!piles->file.size && piles->chunk_count <= piles->most_chunks)
        return;
    spill_all(piles);
    gs_pool_destroy(piles->chunks);
    piles->chunks = NULL;
}

// From the last extent to the first, each of which brings the place of the one before it. That
// lands where the one before will go, or before the copy.
static bool read_extents(gs_piles *piles, gs_extent extent, char *end) {
    while (extent.size) {
        end -= extent.size;
        if (!gs_spill_file_read(&piles->file, extent.offset, extent.size, end))
            return false;
        memcpy(&extent, end, sizeof extent);
        end += sizeof extent;
    }
    return true;
}

void gs_pile_read(gs_piles *piles, int64_t pile, gs_pile_copy *copy) {
    const gs_pile *from = &piles->all[pile];
    copy->size = gs_pile_size(from);
    copy->block = gs_reserve(piles->pool, copy->block, &copy->capacity,
                             copy->size + (int64_t)sizeof(gs_extent), 1);
    char *to = copy->bytes = copy->block + sizeof(gs_extent);
    for (const gs_chunk *chunk = from->first; chunk; chunk = chunk->later)
        to = mempcpy(to, chunk->bytes, (size_t)bytes_in(from, chunk));
    if (!read_extents(piles, from->latest, copy->bytes + copy->size))
        copy->size = 0;
}
