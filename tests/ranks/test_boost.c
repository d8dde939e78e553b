#include "mpi/stats/ranking.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/tree/trees.h"
#include "tests/support/ranks.h"
#include "tests/support/synthetic.h"

#include <signal.h>
#include <sys/resource.h>

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct scenario scenario;

typedef struct {
    gs_job *job;
    gs_training training;
    gs_state *model;
    gs_trees trees;
    float *scores; // of the training rows
} fitted;

struct scenario {
    const gs_stage *stage;       // null for gbdt
    const char *const *settings; // names and values by turns
    int64_t rows;
    double validation_share;
    gs_task task;
    // Changes a row, given how far through all rows it lies.
    void (*alter)(double place, uint64_t key, float *row, float *target);
    void (*check)(const fitted *fit);
    int64_t stop_after; // steps; the model is then left in `saved`
    gs_state *saved;
    const char *refusal;
};

enum { WIDTH = 40 };

static gs_training make_training(gs_pool *pool, gs_job *job, const scenario *given) {
    gs_options *options = GS_NEW(pool, gs_options, 1);
    *options = gs_default_options();
    for (const char *const *word = given->settings; word && *word; word += 2)
        assert_ok(gs_options_set(options, GS_TREE_OPTIONS, word[0], word[1], &job->error),
                  &job->error);
    const gs_table *table = synthetic_table(pool, job->comm, given->rows, WIDTH, 0.05, 1);
    const int64_t first = gs_total_before(job->comm, table->count);
    for (int64_t i = 0; given->alter && i < table->count; i++)
        given->alter((double)(first + i) / (double)given->rows, table->key[i],
                     (float *)table->values + i * WIDTH, (float *)table->target + i);
    gs_training training = synthetic_training(pool, table, options, given->validation_share);
    training.task = given->task;
    return training;
}

static void check_fitted(gs_pool *pool, const scenario *given, const gs_stage *stage, fitted *fit) {
    gs_error *error = &fit->job->error;
    gs_mapper mapper;
    assert_ok(stage->open(pool, fit->model, fit->training.train.table->columns, &mapper, error),
              error);
    assert_ok(gs_trees_open(pool, gs_state_find(fit->model, "trees"), WIDTH, &fit->trees, error),
              error);
    fit->scores = GS_NEW(pool, float, fit->training.train.count);
    mapper.apply(mapper.self, &fit->training.train, fit->scores);
    if (given->check)
        given->check(fit);
}

static uint64_t run(gs_job *job, void *argument) {
    GS_SCRATCH(pool);
    const scenario *given = argument;
    const gs_stage *stage = given->stage ? given->stage : &gs_gbdt_stage;
    fitted fit = {job, make_training(pool, job, given),
                  given->saved ? given->saved : gs_state_create(pool)};
    if (given->stop_after)
        stop_after_steps(pool, job, given->stop_after);
    const gs_status status = stage->fit(job, &fit.training, fit.model);
    if (given->refusal)
        assert_refused(status, &job->error, given->refusal);
    else if (given->stop_after)
        assert_int_equal(status, GS_STOPPED);
    else {
        assert_ok(status, &job->error);
        check_fitted(pool, given, stage, &fit);
    }
    return gs_state_hash(fit.model);
}

static double training_auc(const fitted *fit) {
    const gs_rows *rows = &fit->training.train;
    assert_int_equal(rows->count, rows->table->count);
    return gs_auc(fit->job->comm, fit->scores, rows->table->target, rows->count);
}

static double last_training_loss(const fitted *fit) {
    const gs_state *curve = gs_state_find(fit->model, "curve");
    return ((const double *)curve->data)[2 * curve->rows - 2];
}

static double global_mean(const fitted *fit, double (*term)(double score, double target)) {
    gs_exact sum = {0};
    for (int64_t i = 0; i < fit->training.train.count; i++)
        gs_exact_add(&sum, term(fit->scores[i], fit->training.train.table->target[i]));
    gs_sum_exact(fit->job->comm, &sum, 1);
    return gs_exact_value(&sum) / (double)gs_total(fit->job->comm, fit->training.train.count);
}

static double log_loss(double score, double target) {
    return log1p(exp(target ? -score : score));
}

// The curve comes from binned rows and the scores from the saved thresholds.
static void check_learned(const fitted *fit) {
    assert_true(training_auc(fit) > 0.8);
    assert_near(last_training_loss(fit), global_mean(fit, log_loss), 1e-6);
    const double *importance = gs_state_find(fit->model, "importance")->data;
    double splits = 0;
    for (int f = 0; f < WIDTH; f++)
        splits += importance[2 * f];
    for (int64_t t = 0; t < fit->trees.count; t++)
        splits -= (fit->trees.tree[t].count - 1) / 2.0;
    assert_near(splits, 0, 0);
}

TEST(every_kind_of_boosting_learns_the_same_on_any_ranks) {
    scenario all[] = {
        {.settings = SETTINGS("trees", "6", "learning-rate", "0.3", "leaves", "31")},
        {.settings = SETTINGS("trees", "8", "learning-rate", "0.3", "gradient-floor", "0.25",
                              "row-sample", "0.8", "feature-sample", "0.7", "bins", "31")},
        {.settings = SETTINGS("trees", "8", "learning-rate", "0.3", "goss-top", "0.3")},
        {&gs_xgb_stage, SETTINGS("trees", "8", "learning-rate", "0.3", "min-gain", "1")},
        {&gs_adaboost_stage, SETTINGS("trees", "30")},
    };
    for (scenario *each = all; each < all + GS_COUNT(all); each++) {
        each->rows = 2000;
        each->check = check_learned;
        same_on_any_ranks(run, each);
    }
}

TEST(nodes_and_a_lack_of_shared_memory_change_nothing) {
    scenario fit = {NULL, SETTINGS("trees", "2", "leaves", "40", "feature-sample", "1"), 9000};
    const uint64_t alone = on_ranks(1, run, &fit);
    assert_int_equal(on_nodes(7, 3, run, &fit), alone);
    assert_int_equal(on_nodes(6, 2, run, &fit), alone);
    assert_int_equal(on_nodes(2, 1, run, &fit), alone);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max});
    const uint64_t without_room = on_ranks(3, run, &fit);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(without_room, alone);
}

static void check_full_to_depth_3(const fitted *fit) {
    assert_int_equal(fit->trees.tree[0].depth, 3);
    assert_int_equal(fit->trees.tree[0].count, 15);
}

static void check_deeper_with_8_leaves(const fitted *fit) {
    assert_in_range(fit->trees.tree[0].depth, 4, 7);
    assert_int_equal(fit->trees.tree[0].count, 15);
}

TEST(trees_grow_by_level_or_by_gain_within_their_limits) {
    const char *const *eight_leaves = SETTINGS("trees", "1", "leaves", "8");
    on_ranks(2, run,
             &(scenario){&gs_xgb_stage, eight_leaves, 4000, .check = check_full_to_depth_3});
    on_ranks(2, run, &(scenario){NULL, eight_leaves, 4000, .check = check_deeper_with_8_leaves});
    on_ranks(2, run,
             &(scenario){NULL, SETTINGS("trees", "1", "leaves", "60", "depth", "3"), 4000,
                         .check = check_full_to_depth_3});
}

static void first_row_steals(double place, uint64_t key, float *row, float *target) {
    (void)key;
    *target = row[0] = place == 0;
}

static void sort_by_label(double place, uint64_t key, float *row, float *target) {
    *target = place < 0.1;
    row[1] = *target + (float)gs_uniform(gs_draw(1, key)) * 2;
    row[2] = place > 0.8 ? NAN : row[2];
    for (int f = 10; f < WIDTH; f++)
        row[f] = f == (int)(key % 30) + 10 ? 1 + *target : 0;
}

static void check_separated(const fitted *fit) {
    assert_true(training_auc(fit) > 0.999);
}

TEST(empty_ranks_and_ranks_of_one_class_change_nothing) {
    same_on_any_ranks(run, &(scenario){NULL, SETTINGS("trees", "3", "feature-sample", "1"), 3,
                                       .alter = first_row_steals, .check = check_separated});
    scenario sorted = {NULL, SETTINGS("trees", "4"), 700, .alter = sort_by_label};
    const uint64_t bundled = same_on_any_ranks(run, &sorted);
    sorted.settings = SETTINGS("trees", "4", "bundling", "no");
    assert_int_equal(on_ranks(1, run, &sorted), bundled);
}

static void flip_last_rows(double place, uint64_t key, float *row, float *target) {
    (void)key, (void)row;
    *target = place > 0.7 ? 1 - *target : *target;
}

static void check_stopped_at_the_best(const fitted *fit) {
    const gs_state *curve = gs_state_find(fit->model, "curve");
    const double(*losses)[2] = (const double(*)[2])curve->data;
    const int64_t best = curve->rows - 21, last_kept = fit->trees.count - 1;
    for (int64_t round = 0; round < curve->rows; round++)
        assert_true(losses[round][1] >= losses[best][1]);
    assert_in_range(last_kept, best, curve->rows - 2);
    assert_true(losses[last_kept][1] < losses[best][1] * 1.04);
}

TEST(ranks_whose_validation_losses_disagree_stop_together) {
    same_on_any_ranks(run,
                      &(scenario){NULL, SETTINGS("learning-rate", "0.3", "leaves", "4"), 900, 0.3,
                                  .alter = flip_last_rows, .check = check_stopped_at_the_best});
}

TEST(a_stopped_fit_resumes_on_other_ranks) {
    GS_SCRATCH(pool);
    scenario fit = {NULL,
                    SETTINGS("trees", "20", "row-sample", "0.7", "feature-sample", "0.5",
                             "gradient-floor", "0.25", "thief-weight", "3"),
                    1500, 0.2};
    const uint64_t unbroken = on_ranks(1, run, &fit);
    fit.saved = gs_state_create(pool);
    fit.stop_after = 10;
    assert_int_not_equal(on_ranks(5, run, &fit), unbroken);
    fit.stop_after = 0;
    assert_int_equal(on_ranks(3, run, &fit), unbroken);
}

static void make_watts(double place, uint64_t key, float *row, float *target) {
    (void)place;
    *target = 5000 + (row[0] > 10.5f ? 2000 : 0) + (float)gs_normal(key) * 10;
}

static double squared_error(double score, double target) {
    return (score - target) * (score - target);
}

static void check_regressed(const fitted *fit) {
    const double error = global_mean(fit, squared_error);
    assert_true(sqrt(error) < 150);
    assert_near(last_training_loss(fit), error, 0.1);
}

TEST(regression_lowers_the_squared_error) {
    same_on_any_ranks(run, &(scenario){NULL, SETTINGS("trees", "8", "learning-rate", "0.5"), 1500,
                                       .task = GS_REGRESS, .alter = make_watts,
                                       .check = check_regressed});
}

static void check_thousands_of_leaves(const fitted *fit) {
    assert_int_equal(fit->trees.tree[0].count, 2 * 3000 - 1);
}

static void make_noise(double place, uint64_t key, float *row, float *target) {
    (void)place, (void)row;
    *target = (float)gs_normal(key);
}

TEST(a_tree_too_large_to_keep_its_histograms_is_the_same) {
    scenario fit = {
        NULL,
        SETTINGS("trees", "1", "leaves", "3000", "min-leaf", "1", "l2", "0", "feature-sample", "1"),
        5000,
        .task = GS_REGRESS,
        .alter = make_noise,
        .check = check_thousands_of_leaves};
    assert_int_equal(on_ranks(1, run, &fit), on_ranks(2, run, &fit));
}

static void make_rare(double place, uint64_t key, float *row, float *target) {
    (void)place, (void)key;
    *target = row[0] > 11.82f && row[1] > 11.82f;
}

TEST(one_thief_in_a_thousand_is_found) {
    on_ranks(2, run,
             &(scenario){NULL, SETTINGS("trees", "30", "learning-rate", "0.1"), 40000,
                         .alter = make_rare, .check = check_separated});
}

static void make_constant(double place, uint64_t key, float *row, float *target) {
    (void)key;
    *target = place < 0.2;
    for (int f = 0; f < WIDTH; f++)
        row[f] = f % 2 ? NAN : 7;
}

static void check_true_odds(const fitted *fit) {
    assert_int_equal(fit->trees.tree[0].count, 1);
    assert_near(fit->scores[0], log(0.25), 1e-6);
}

TEST(constant_features_give_the_true_odds_whatever_the_class_weight) {
    on_ranks(2, run,
             &(scenario){NULL, SETTINGS("trees", "2", "balance-classes", "yes"), 100,
                         .alter = make_constant, .check = check_true_odds});
}

TEST(impossible_requests_are_refused_on_all_ranks) {
    on_ranks(3, run, &(scenario){.rows = 1, .refusal = "both classes"});
    on_ranks(3, run, &(scenario){.rows = 0, .refusal = "no rows"});
    on_ranks(3, run, &(scenario){NULL, SETTINGS("leaves", "9000"), 100, .refusal = "--leaves"});
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_boosting_learns_the_same_on_any_ranks),
        cmocka_unit_test(nodes_and_a_lack_of_shared_memory_change_nothing),
        cmocka_unit_test(trees_grow_by_level_or_by_gain_within_their_limits),
        cmocka_unit_test(empty_ranks_and_ranks_of_one_class_change_nothing),
        cmocka_unit_test(ranks_whose_validation_losses_disagree_stop_together),
        cmocka_unit_test(a_stopped_fit_resumes_on_other_ranks),
        cmocka_unit_test(regression_lowers_the_squared_error),
        cmocka_unit_test(a_tree_too_large_to_keep_its_histograms_is_the_same),
        cmocka_unit_test(one_thief_in_a_thousand_is_found),
        cmocka_unit_test(constant_features_give_the_true_odds_whatever_the_class_weight),
        cmocka_unit_test(impossible_requests_are_refused_on_all_ranks),
    };
    return RUN_RANK_TESTS(argc, argv, tests);
}
