#include "mpi/stats/bootstrap.h"
#include "mpi/stats/calibration.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "tests/support/ranks.h"

enum { METERS = 3000, REDRAWS = 200 };

// Log-odds that are twice too confident, rounded so that many tie. The true odds are score / 2 - 2.
static gs_scored meter_number(int64_t i) {
    const uint64_t key = gs_stream(7, "meter", i);
    const double score = round(gs_normal(key) * 12) / 4;
    const bool thief = gs_uniform(gs_draw(key, 1)) < 1 / (1 + exp(2 - score / 2));
    return (gs_scored){score, key, key, thief, score > 2};
}

static gs_scored *own_meters(gs_pool *pool, const gs_comm *comm, int64_t *count) {
    gs_scored *meters = GS_NEW(pool, gs_scored, METERS);
    *count = 0;
    for (int64_t i = comm->rank; i < METERS; i += comm->size)
        meters[(*count)++] = meter_number(i);
    return meters;
}

static double auc_by_pairs(void) {
    static gs_scored all[METERS];
    for (int64_t i = 0; i < METERS; i++)
        all[i] = meter_number(i);
    double won = 0, pairs = 0;
    for (const gs_scored *thief = all; thief < all + METERS; thief++) {
        for (const gs_scored *honest = all; thief->thief && honest < all + METERS; honest++) {
            pairs += !honest->thief;
            won += honest->thief ? 0 : (GS_ORDER(thief->score, honest->score) + 1) / 2.0;
        }
    }
    return won / pairs;
}

static uint64_t measure_tied(gs_job *job, void *expected_auc) {
    GS_SCRATCH(scratch);
    int64_t count;
    const gs_scored *meters = own_meters(scratch, job->comm, &count);
    const gs_metrics metrics = gs_measure(job->comm, meters, count);
    assert_near(metrics.value[GS_AUC], *(double *)expected_auc, 1e-12);
    return gs_hash(&metrics, sizeof metrics, 0);
}

TEST(ties_across_ranks_count_half) {
    double expected = auc_by_pairs();
    same_on_any_ranks(measure_tied, &expected);
}

static uint64_t measure_five(gs_job *job, void *argument) {
    (void)argument;
    const gs_scored all[] = {{0.9, 1, 1, true, true},
                             {0.8, 2, 2, false, true},
                             {0.7, 3, 3, true, false},
                             {0.2, 4, 4, false, false},
                             {0.1, 5, 5, false, false}};
    const int64_t first = gs_even_start(5, job->comm->size, job->comm->rank);
    const gs_metrics metrics = gs_measure(
        job->comm, all + first, gs_even_start(5, job->comm->size, job->comm->rank + 1) - first);
    const double expected[GS_METRICS] = {5 / 6.0, 5 / 6.0, 0.6, 0.5,     0.5,
                                         1 / 3.0, 0.5,     0.4, 5 / 6.0, 5 / 6.0};
    for (int m = 0; m < GS_METRICS; m++)
        assert_near(metrics.value[m], expected[m], 1e-12);
    return 0;
}

TEST(five_meters_give_the_worked_figures_even_on_seven_ranks) {
    same_on_any_ranks(measure_five, NULL);
}

static uint64_t calibrate(gs_job *job, void *reversed) {
    GS_SCRATCH(scratch);
    int64_t count;
    gs_scored *meters = own_meters(scratch, job->comm, &count);
    for (int64_t i = 0; reversed && i < count; i++)
        meters[i].score *= -1;
    const gs_calibration fitted = gs_calibration_fit(job->comm, meters, count);
    assert_true(fitted.slope > 0);
    if (!reversed) {
        assert_near(fitted.slope, 0.5, 0.07);
        assert_near(fitted.intercept, -2, 0.2);
        assert_near(fitted.threshold, 0.28, 0.12);
    }
    return gs_hash(&fitted, sizeof fitted, 0);
}

TEST(calibration_finds_the_true_odds) {
    same_on_any_ranks(calibrate, NULL);
}

TEST(calibration_never_turns_the_order_round) {
    on_ranks(2, calibrate, "reversed");
}

static uint64_t redraw(gs_job *job, void *argument) {
    (void)argument;
    GS_SCRATCH(scratch);
    int64_t bounds[2] = {0};
    const gs_scored *meters = own_meters(scratch, job->comm, &bounds[1]);
    gs_redraw redraws[REDRAWS];
    gs_bootstrap(job->comm, meters, bounds, 1, 1, redraws, REDRAWS);
    const gs_metrics metrics = gs_measure(job->comm, meters, bounds[1]);
    for (int m = 0; m < GS_REDRAWN_METRICS; m++) {
        const gs_confidence_interval interval = gs_bootstrap_interval(redraws, NULL, REDRAWS, m);
        assert_true(interval.low < metrics.value[m] && metrics.value[m] < interval.high);
    }
    // Accuracy is a plain proportion, whose interval is known.
    const double accuracy = metrics.value[GS_ACCURACY];
    const gs_confidence_interval interval =
        gs_bootstrap_interval(redraws, NULL, REDRAWS, GS_ACCURACY);
    assert_near((interval.high - interval.low) / sqrt(accuracy * (1 - accuracy) / METERS), 3.92,
                0.8);
    return gs_hash(redraws, sizeof redraws, 0);
}

TEST(bootstrap_intervals_have_the_textbook_width) {
    same_on_any_ranks(redraw, NULL);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_across_ranks_count_half),
        cmocka_unit_test(five_meters_give_the_worked_figures_even_on_seven_ranks),
        cmocka_unit_test(calibration_finds_the_true_odds),
        cmocka_unit_test(calibration_never_turns_the_order_round),
        cmocka_unit_test(bootstrap_intervals_have_the_textbook_width),
    };
    return RUN_RANK_TESTS(argc, argv, tests);
}
