// Tests that run on several rank counts within one launch.
#pragma once

#include "mpi/train/stage.h"
#include "tests/support/check.h"

// The whole of a rank test's main. A failed assertion on any rank ends them all.
#define RUN_RANK_TESTS(argc, argv, tests)                                                          \
    (rank_tests_begin(&(argc), &(argv)), rank_tests_end(cmocka_run_group_tests(tests, NULL, NULL)))

void rank_tests_begin(int *argc, char ***argv);
int rank_tests_end(int failed);

// Collective work that returns a checksum of its result, or 0 if it has none to compare.
typedef uint64_t (*rank_work)(gs_job *job, void *argument);

// Runs the work on the first `ranks` ranks, while the others sleep. Checks that they all return the
// same value, and returns it on every rank.
uint64_t on_ranks(int ranks, rank_work work, void *argument);
// The same, on nodes of so many ranks.
uint64_t on_nodes(int ranks, int ranks_a_node, rank_work work, void *argument);
// Checks that 1, 2, 3, 5 and 7 ranks give one value, and returns it.
uint64_t same_on_any_ranks(rank_work work, void *argument);

// Makes the job stop as on a signal, after `steps` more steps of its learners.
void stop_after_steps(gs_pool *pool, gs_job *job, int64_t steps);
