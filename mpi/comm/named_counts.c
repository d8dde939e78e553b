#include "mpi/comm/named_counts.h"

#include "mpi/comm/exchange.h"
#include "src/base/numeric.h"
#include "src/base/random.h"

#include <stdlib.h>
#include <string.h>

gs_named_counts gs_named_counts_create(gs_pool *pool) {
    // The spare entry takes whatever comes once the others are full.
    return (gs_named_counts){GS_NEW(pool, gs_named_count, GS_MOST_NAMES + 1)};
}

gs_named_count *gs_named_count_of(gs_named_counts *counts, const char *name, int64_t size) {
    int64_t kept = gs_min(size, GS_NAME_BYTES - 1);
    while (kept < size && kept && (name[kept] & 0xc0) == 0x80)
        kept--;
    const uint64_t hash = gs_hash(name, (size_t)kept, 0);
    int64_t at = 0;
    while (at < counts->count && counts->items[at].hash != hash)
        at++;
    gs_named_count *entry = &counts->items[at];
    if (at < counts->count)
        return entry;
    *entry = (gs_named_count){hash};
    memcpy(entry->name, name, (size_t)kept);
    counts->too_many |= at == GS_MOST_NAMES;
    counts->count += at < GS_MOST_NAMES;
    return entry;
}

static int largest_first(const void *left, const void *right) {
    const gs_named_count *a = left, *b = right;
    return a->counts[0] != b->counts[0] ? GS_ORDER(b->counts[0], a->counts[0])
                                        : strcmp(a->name, b->name);
}

void gs_named_counts_sum(gs_comm *comm, gs_named_counts *counts) {
    GS_SCRATCH(scratch);
    int64_t count;
    const gs_named_count *all =
        gs_gather_all(scratch, comm, counts->items, counts->count, sizeof *all, &count);
    *counts = (gs_named_counts){counts->items, .too_many = gs_any(comm, counts->too_many)};
    for (int64_t i = 0; i < count; i++) {
        gs_named_count *sum = gs_named_count_of(counts, all[i].name, (int64_t)strlen(all[i].name));
        for (int c = 0; c < GS_COUNTS_A_NAME; c++)
            sum->counts[c] += all[i].counts[c];
    }
    qsort(counts->items, (size_t)counts->count, sizeof *all, largest_first);
}
