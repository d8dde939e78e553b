#include "mpi/stats/strata.h"

#include "mpi/stats/sort.h"
#include "src/base/numeric.h"
#include "src/base/random.h"

#include <math.h>

static bool starts_group(const gs_rows *rows, int64_t i) {
    return i == 0 || gs_row_group(rows, i) != gs_row_group(rows, i - 1);
}

static void classify_groups(const gs_rows *rows, bool *thief) {
    for (int64_t i = 0; i < rows->count; i++)
        thief[i] = gs_is_thief(rows, i) || (!starts_group(rows, i) && thief[i - 1]);
    for (int64_t i = rows->count - 1; i > 0; i--)
        thief[i - 1] |= !starts_group(rows, i) && thief[i];
}

static void place_class(gs_comm *comm, const gs_rows *rows, uint64_t stream, bool thief,
                        gs_strata *strata) {
    GS_SCRATCH(scratch);
    uint64_t *draws = GS_NEW(scratch, uint64_t, rows->count);
    int64_t groups = 0;
    for (int64_t i = 0; i < rows->count; i++)
        if (strata->thief[i] == thief && starts_group(rows, i))
            draws[groups++] = gs_draw(stream, gs_row_group(rows, i));
    int64_t *positions = GS_NEW(scratch, int64_t, groups);
    gs_hash_positions(comm, draws, groups, positions);
    strata->groups[thief] = gs_total(comm, groups);
    for (int64_t i = 0, group = -1; i < rows->count; i++)
        if (strata->thief[i] == thief)
            strata->position[i] = positions[group += starts_group(rows, i)];
}

gs_strata gs_strata_shuffle(gs_pool *pool, gs_comm *comm, const gs_rows *rows, uint64_t stream) {
    gs_strata strata = {.thief = GS_NEW(pool, bool, rows->count),
                        .position = GS_NEW(pool, int64_t, rows->count)};
    classify_groups(rows, strata.thief);
    for (int64_t i = 0; i < rows->count; i++)
        strata.mixed |= strata.thief[i] && !gs_is_thief(rows, i);
    strata.mixed = gs_any(comm, strata.mixed);
    place_class(comm, rows, stream, false, &strata);
    place_class(comm, rows, stream, true, &strata);
    return strata;
}

int64_t gs_strata_rarest(const gs_strata *strata) {
    return strata->mixed ? strata->groups[1] : gs_min(strata->groups[0], strata->groups[1]);
}

static gs_rows rows_where(gs_pool *pool, const gs_rows *rows, const bool *marked, bool wanted) {
    int64_t *index = GS_NEW(pool, int64_t, rows->count), count = 0;
    for (int64_t i = 0; i < rows->count; i++)
        if (marked[i] == wanted)
            index[count++] = rows->index[i];
    return (gs_rows){rows->table, gs_resize(pool, index, count, sizeof *index), count};
}

static int64_t share_of(int64_t groups, double share) {
    const int64_t nearest = llround(share * (double)groups);
    return share <= 0 || share >= 1 ? nearest : gs_min(gs_max(nearest, 1), groups - 1);
}

void gs_strata_cut(gs_pool *pool, const gs_rows *rows, const gs_strata *strata, double share,
                   gs_rows *taken, gs_rows *rest) {
    GS_SCRATCH(scratch);
    const gs_rows all = *rows;
    const int64_t limit[] = {share_of(strata->groups[0], share),
                             share_of(strata->groups[1], share)};
    bool *marked = GS_NEW(scratch, bool, all.count);
    for (int64_t i = 0; i < all.count; i++)
        marked[i] = strata->position[i] < limit[strata->thief[i]];
    *taken = rows_where(pool, &all, marked, true);
    *rest = rows_where(pool, &all, marked, false);
}

void gs_strata_fold(gs_pool *pool, const gs_rows *rows, const gs_strata *strata, int fold,
                    int folds, gs_rows *taken, gs_rows *rest) {
    GS_SCRATCH(scratch);
    bool *marked = GS_NEW(scratch, bool, rows->count);
    // Thieves are dealt out where the honest left off, which keeps the folds' sizes within one.
    for (int64_t i = 0; i < rows->count; i++)
        marked[i] = (strata->position[i] + strata->thief[i] * strata->groups[0]) % folds == fold;
    *taken = rows_where(pool, rows, marked, true);
    *rest = rows_where(pool, rows, marked, false);
}

void gs_count_classes(gs_comm *comm, const gs_rows *rows, int64_t counts[2]) {
    counts[0] = counts[1] = 0;
    for (int64_t i = 0; i < rows->count; i++)
        counts[gs_is_thief(rows, i)]++;
    gs_sum_i64(comm, counts, 2);
}
