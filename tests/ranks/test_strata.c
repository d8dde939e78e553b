#include "mpi/stats/sort.h"
#include "mpi/stats/strata.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "tests/support/ranks.h"

enum { GROUPS = 503, ROWS_A_GROUP = 3, THIEVES = 23, FOLDS = 5 };

// The thieves come first, so they all lie on one rank. Only one row of each shows it.
static gs_rows own_rows(gs_pool *pool, const gs_comm *comm) {
    const int64_t first = gs_even_start(GROUPS, comm->size, comm->rank);
    const int64_t count =
        (gs_even_start(GROUPS, comm->size, comm->rank + 1) - first) * ROWS_A_GROUP;
    uint64_t *group = GS_NEW(pool, uint64_t, count);
    float *target = GS_NEW(pool, float, count);
    for (int64_t i = 0; i < count; i++) {
        group[i] = first + i / ROWS_A_GROUP;
        target[i] = group[i] < THIEVES && i % ROWS_A_GROUP == 1;
    }
    const gs_table table = {.count = count, .key = group, .group = group, .target = target};
    return gs_all_rows(pool, gs_copy(pool, &table, 1, sizeof table));
}

// Checks that groups are whole, and returns a sum over them.
static uint64_t count_groups(gs_comm *comm, const gs_rows *rows, int64_t *groups,
                             int64_t *thieves) {
    uint64_t sum = 0;
    *thieves = 0;
    assert_int_equal(rows->count % ROWS_A_GROUP, 0);
    for (int64_t i = 0; i < rows->count; i += ROWS_A_GROUP) {
        const uint64_t group = rows->table->group[rows->index[i]];
        assert_int_equal(rows->table->group[rows->index[i + ROWS_A_GROUP - 1]], group);
        *thieves += group < THIEVES;
        sum += gs_draw(0, group);
    }
    *groups = gs_total(comm, rows->count / ROWS_A_GROUP);
    *thieves = gs_total(comm, *thieves);
    gs_sum_u64(comm, &sum, 1);
    return sum;
}

static uint64_t split(gs_job *job, void *seed) {
    GS_SCRATCH(scratch);
    const gs_rows rows = own_rows(scratch, job->comm);
    const gs_strata strata = gs_strata_shuffle(scratch, job->comm, &rows, *(uint64_t *)seed);
    gs_rows taken, rest;
    int64_t groups, thieves, in_all_folds = 0;
    uint64_t checksum = 0;
    for (int fold = 0; fold < FOLDS; fold++) {
        gs_strata_fold(scratch, &rows, &strata, fold, FOLDS, &taken, &rest);
        checksum = gs_draw(checksum, count_groups(job->comm, &taken, &groups, &thieves));
        assert_in_range(groups, GROUPS / FOLDS, GROUPS / FOLDS + 1);
        assert_in_range(thieves, THIEVES / FOLDS, THIEVES / FOLDS + 1);
        assert_int_equal(taken.count + rest.count, rows.count);
        in_all_folds += groups;
    }
    assert_int_equal(in_all_folds, GROUPS);
    gs_strata_cut(scratch, &rows, &strata, 0.3, &taken, &rest);
    checksum = gs_draw(checksum, count_groups(job->comm, &taken, &groups, &thieves));
    assert_int_equal(thieves, 7);
    assert_int_equal(groups, 7 + 144);
    return checksum;
}

TEST(splits_are_exact_by_group_and_follow_the_seed) {
    uint64_t seeds[] = {1, 2};
    assert_int_not_equal(same_on_any_ranks(split, &seeds[0]), on_ranks(2, split, &seeds[1]));
}

static uint64_t own_value(const void *item) {
    return *(const uint64_t *)item;
}

static uint64_t sort_from_one_rank(gs_job *job, void *argument) {
    (void)argument;
    GS_SCRATCH(scratch);
    const int64_t total = 20000, count = job->comm->rank == 0 ? total : 0;
    uint64_t *values = GS_NEW(scratch, uint64_t, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = i * 7919 % total;
    int64_t held;
    const uint64_t *sorted =
        gs_sort(scratch, job->comm, values, count, sizeof *values, (gs_order){own_value}, &held);
    const int64_t first = gs_total_before(job->comm, held);
    for (int64_t i = 0; i < held; i++)
        assert_int_equal(sorted[i], first + i);
    assert_near((double)held * job->comm->size / (double)total, 1, 0.1);
    return 0;
}

TEST(sorting_spreads_the_items_evenly) {
    same_on_any_ranks(sort_from_one_rank, NULL);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_are_exact_by_group_and_follow_the_seed),
        cmocka_unit_test(sorting_spreads_the_items_evenly),
    };
    return RUN_RANK_TESTS(argc, argv, tests);
}
