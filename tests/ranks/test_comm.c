#include "mpi/comm/exchange.h"
#include "tests/support/ranks.h"

static uint64_t sum_wild_terms(gs_job *job, void *argument) {
    (void)argument;
    gs_exact sum = {0};
    for (int i = job->comm->rank; i < 1000; i += job->comm->size) {
        const uint64_t bits = gs_stream(1, "term", i / 2);
        gs_exact_add(&sum, (i % 2 ? -1 : 1) * ldexp(gs_uniform(bits), (int)(bits % 600) - 300));
    }
    if (job->comm->rank == job->comm->size - 1)
        gs_exact_add(&sum, -0.1);
    gs_sum_exact(job->comm, &sum, 1);
    assert_near(gs_exact_value(&sum), -0.1, 0);
    return 0;
}

TEST(exact_sums_lose_nothing_on_any_ranks) {
    same_on_any_ranks(sum_wild_terms, NULL);
}

static uint64_t ask_owners(gs_job *job, void *argument) {
    (void)argument;
    GS_SCRATCH(scratch);
    const int64_t count = job->comm->rank == 1 ? 0 : 50;
    uint64_t keys[50], doubled[50];
    int owners[50];
    for (int64_t i = 0; i < count; i++) {
        keys[i] = gs_stream(job->comm->rank, "key", i);
        owners[i] = gs_owner(job->comm, keys[i]);
    }
    const gs_route route = gs_route_plan(scratch, job->comm, owners, count);
    uint64_t *arrivals = GS_NEW(scratch, uint64_t, route.received);
    gs_route_send(&route, keys, sizeof *keys, arrivals);
    for (int64_t i = 0; i < route.received; i++) {
        assert_int_equal(gs_owner(job->comm, arrivals[i]), job->comm->rank);
        arrivals[i] *= 2;
    }
    gs_route_answer(&route, arrivals, sizeof *arrivals, doubled);
    for (int64_t i = 0; i < count; i++)
        assert_int_equal(doubled[i], keys[i] * 2);
    return 0;
}

TEST(a_route_reaches_owners_and_answers_in_order) {
    same_on_any_ranks(ask_owners, NULL);
}

static uint64_t pass_from_last_rank(gs_job *job, void *argument) {
    (void)argument;
    gs_comm *comm = job->comm;
    int number = comm->rank;
    gs_pass(comm, &number, sizeof number, comm->size - 1, 0);
    assert_int_equal(number, comm->rank ? comm->rank : comm->size - 1);
    return 0;
}

TEST(passed_bytes_reach_one_rank) {
    same_on_any_ranks(pass_from_last_rank, NULL);
}

static uint64_t fail_on_last_rank(gs_job *job, void *argument) {
    (void)argument;
    const bool last = job->comm->rank == job->comm->size - 1;
    assert_refused(gs_job_agree(job, last ? GS_FAIL(&job->error, "bad cell") : GS_OK), &job->error,
                   "bad cell");
    return 0;
}

TEST(one_ranks_failure_reaches_all) {
    same_on_any_ranks(fail_on_last_rank, NULL);
}

static uint64_t count_traffic(gs_job *job, void *argument) {
    (void)argument;
    GS_SCRATCH(scratch);
    gs_comm *all = job->comm, *pair = gs_comm_split(scratch, all, all->rank / 2);
    const gs_comm before = *all;
    int64_t values[10] = {0};
    gs_sum_i64(pair, values, 10);
    gs_broadcast(all, values, 3, 1);
    gs_pass(all, values, 5, 0, 2);
    // The third rank is a pair of one, which sends nothing.
    assert_int_equal(all->bytes_sent - before.bytes_sent, ((int[]){85, 83, 0})[all->rank]);
    assert_int_equal(all->collectives - before.collectives, all->rank < 2 ? 2 : 1);
    return 0;
}

TEST(traffic_counts_for_the_whole_that_ranks_were_split_from) {
    on_ranks(3, count_traffic, NULL);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_sums_lose_nothing_on_any_ranks),
        cmocka_unit_test(a_route_reaches_owners_and_answers_in_order),
        cmocka_unit_test(passed_bytes_reach_one_rank),
        cmocka_unit_test(traffic_counts_for_the_whole_that_ranks_were_split_from),
        cmocka_unit_test(one_ranks_failure_reaches_all),
    };
    return RUN_RANK_TESTS(argc, argv, tests);
}
