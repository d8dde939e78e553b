#include "tests/support/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static gs_comm world;

void rank_tests_begin(int *argc, char ***argv) {
    world = gs_comm_start(argc, argv);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    if (world.rank != 0 && !freopen("/dev/null", "w", stdout))
        abort();
}

int rank_tests_end(int failed) {
    gs_comm_finish();
    return failed;
}

// A blocking collective would spin, and starve the ranks that are working.
static void sleep_until_all_arrive(void) {
    MPI_Request request;
    MPI_Ibarrier(world.handle, &request);
    for (int arrived = 0; !arrived; usleep(2000))
        MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
}

uint64_t on_ranks(int ranks, rank_work work, void *argument) {
    GS_SCRATCH(scratch);
    assert_in_range(ranks, 1, world.size);
    const bool working = world.rank < ranks;
    gs_job job = gs_job_begin(gs_comm_split(scratch, &world, working));
    const uint64_t own = working ? work(&job, argument) : 0;
    sleep_until_all_arrive();
    uint64_t first = own;
    gs_broadcast(&world, &first, sizeof first, 0);
    if (working)
        assert_int_equal(own, first);
    return first;
}

uint64_t on_nodes(int ranks, int ranks_a_node, rank_work work, void *argument) {
    GS_SCRATCH(scratch);
    setenv("GRIDSIFT_RANKS_A_NODE", gs_format(scratch, "%d", ranks_a_node), true);
    const uint64_t result = on_ranks(ranks, work, argument);
    unsetenv("GRIDSIFT_RANKS_A_NODE");
    return result;
}

uint64_t same_on_any_ranks(rank_work work, void *argument) {
    const uint64_t alone = on_ranks(1, work, argument);
    for (int ranks = 2; ranks <= 7; ranks += ranks < 3 ? 1 : 2)
        if (on_ranks(ranks, work, argument) != alone)
            fail_test("%d ranks give another result than one rank", ranks);
    return alone;
}

static gs_status count_down(gs_job *job, void *steps_left) {
    (void)job;
    return --*(int64_t *)steps_left > 0 ? GS_OK : GS_STOPPED;
}

void stop_after_steps(gs_pool *pool, gs_job *job, int64_t steps) {
    job->checkpointer =
        (gs_checkpointer){.write = count_down, .self = gs_copy(pool, &steps, 1, sizeof steps)};
}
