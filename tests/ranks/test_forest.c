#include "mpi/comm/shared.h"
#include "mpi/train/forest/forest.h"
#include "mpi/train/forest/table.h"
#include "src/base/numeric.h"
#include "src/forest/vote.h"
#include "src/tree/walk.h"
#include "tests/support/ranks.h"
#include "tests/support/synthetic.h"

enum { WIDTH = 12 };

static const gs_stage *const STAGES[] = {&gs_tree_stage, &gs_rf_stage, &gs_extra_trees_stage,
                                         &gs_df_stage, &gs_hddf_stage};

typedef struct {
    const gs_stage *stage;
    int64_t rows;
    gs_options options;
    gs_task task;
    double validation_share;
    gs_state *model; // null for a new one
} trial;

typedef struct {
    gs_training training;
    gs_state *model;
    gs_mapper mapper;
} outcome;

static trial small_trial(const gs_stage *stage, int64_t rows, int64_t trees) {
    trial run = {stage, rows, gs_default_options()};
    run.options.tree.trees = trees;
    return run;
}

static gs_table *table_for(gs_pool *pool, const gs_job *job, const trial *run, uint64_t seed) {
    gs_table *table = synthetic_table(pool, job->comm, run->rows, WIDTH, 0.05, seed);
    for (int64_t i = 0; run->task == GS_REGRESS && i < table->count; i++) {
        const float x = table->values[i * WIDTH];
        ((float *)table->target)[i] = isnan(x) ? -500 : 100 * x;
    }
    return table;
}

static outcome fit_on(gs_job *job, gs_pool *pool, const trial *run, const gs_table *table) {
    outcome result = {synthetic_training(pool, table, &run->options, run->validation_share),
                      run->model ? run->model : gs_state_create(pool)};
    result.training.task = run->task;
    assert_ok(run->stage->fit(job, &result.training, result.model), &job->error);
    assert_ok(run->stage->open(pool, result.model, table->columns, &result.mapper, &job->error),
              &job->error);
    return result;
}

static float *predict(gs_pool *pool, const outcome *fitted, const gs_rows *rows) {
    float *out = GS_NEW(pool, float, rows->count);
    fitted->mapper.apply(fitted->mapper.self, rows, out);
    for (int64_t i = 0; i < rows->count; i++)
        assert_true(isfinite(out[i]));
    return out;
}

static double saved_real(const gs_state *model, const char *name) {
    gs_error error;
    double value;
    assert_ok(gs_state_get_real(model, name, &value, &error), &error);
    return value;
}

static uint64_t checksum(gs_job *job, void *run) {
    GS_SCRATCH(pool);
    const outcome fitted = fit_on(job, pool, run, table_for(pool, job, run, 1));
    const gs_rows *rows = &fitted.training.train;
    const float *scores = predict(pool, &fitted, rows);
    uint64_t sum = 0;
    for (int64_t i = 0; i < rows->count; i++)
        sum += gs_hash(&scores[i], sizeof *scores, rows->table->key[rows->index[i]]);
    gs_sum_u64(job->comm, &sum, 1);
    return sum ^ gs_state_hash(fitted.model);
}

TEST(any_ranks_give_the_same_model_and_scores) {
    for (int s = 0; s < GS_COUNT(STAGES); s++) {
        trial run = small_trial(STAGES[s], 400, 6);
        run.validation_share = STAGES[s] == &gs_hddf_stage ? 0.2 : 0;
        run.options.forest.layers = 2;
        same_on_any_ranks(checksum, &run);
    }
    trial regression = small_trial(&gs_rf_stage, 300, 5),
          sampled = small_trial(&gs_rf_stage, 900, 5);
    trial three_rows = small_trial(&gs_hddf_stage, 3, 2);
    regression.task = GS_REGRESS;
    sampled.options.forest.table_megabytes = 0.01;
    same_on_any_ranks(checksum, &regression);
    same_on_any_ranks(checksum, &sampled);
    assert_int_equal(on_ranks(4, checksum, &three_rows), on_ranks(1, checksum, &three_rows));
}

// Stops and resumes again and again, on one rank and on all in turn.
static uint64_t checksum_after_stops(gs_job *job, void *argument) {
    GS_SCRATCH(pool);
    trial run = *(trial *)argument;
    run.model = gs_state_create(pool);
    gs_job jobs[] = {gs_job_begin(gs_comm_split(pool, job->comm, job->comm->rank)), *job};
    int stops = 0;
    for (gs_status status = GS_STOPPED; status != GS_OK; stops++) {
        gs_job *part = &jobs[stops % 2];
        const gs_training training =
            synthetic_training(pool, table_for(pool, part, &run, 1), &run.options, 0);
        stop_after_steps(pool, part, 1);
        status = run.stage->fit(part, &training, run.model);
        assert_true(status == GS_OK || status == GS_STOPPED);
    }
    assert_true(stops > 2);
    return checksum(job, &run);
}

TEST(a_resumed_run_equals_an_unbroken_one) {
    trial runs[] = {small_trial(&gs_rf_stage, 200, 300), small_trial(&gs_hddf_stage, 200, 40)};
    for (int i = 0; i < GS_COUNT(runs); i++)
        assert_int_equal(on_ranks(2, checksum_after_stops, &runs[i]),
                         on_ranks(1, checksum, &runs[i]));
}

static uint64_t learn(gs_job *job, void *argument) {
    GS_SCRATCH(pool);
    const trial *run = argument;
    const outcome fitted = fit_on(job, pool, run, table_for(pool, job, run, 1));
    const gs_rows fresh = gs_all_rows(pool, table_for(pool, job, run, 2));
    const double rating =
        gs_evaluate_predictions(job->comm, run->task, &fresh, predict(pool, &fitted, &fresh));
    if (run->task == GS_REGRESS) // the target's variance is above 100,000
        assert_true(rating < 1000);
    else
        assert_true(rating > (run->stage == &gs_tree_stage ? 0.65 : 0.8));
    if (run->stage != &gs_tree_stage)
        assert_near(saved_real(fitted.model, "out_of_bag"), rating,
                    run->task == GS_REGRESS ? 2 * rating : 0.05);
    return 0;
}

TEST(every_kind_learns_and_its_out_of_bag_estimate_holds) {
    for (int s = 0; s < GS_COUNT(STAGES); s++) {
        trial run = small_trial(STAGES[s], 3000, 40);
        run.options.forest.scan = GS_SCAN_NEVER;
        run.options.tree.min_leaf = 20;
        run.options.tree.row_sample = STAGES[s] == &gs_extra_trees_stage ? 0.5 : GS_UNSET;
        on_ranks(1, learn, &run);
    }
    trial regression = small_trial(&gs_rf_stage, 2000, 30);
    regression.task = GS_REGRESS;
    regression.options.tree.feature_sample = 0.7;
    on_ranks(1, learn, &regression);
}

// Labels that mean nothing, on groups of three equal rows that are each listed twice.
static gs_training noise_in_groups(gs_pool *pool, const gs_job *job, const trial *run) {
    gs_table *table = table_for(pool, job, run, 1);
    uint64_t *group = GS_NEW(pool, uint64_t, table->count);
    int64_t *index = GS_NEW(pool, int64_t, 2 * table->count);
    for (int64_t i = 0; i < table->count; i++) {
        group[i] = table->key[i - i % 3];
        index[2 * i] = index[2 * i + 1] = i;
        ((float *)table->target)[i] = gs_uniform(gs_draw(7, group[i])) < 0.4;
        memmove((float *)table->values + i * WIDTH, table->values + (i - i % 3) * WIDTH,
                WIDTH * sizeof(float));
    }
    table->group = group;
    return (gs_training){gs_stage_options_of(&run->options),
                         .train = {table, index, 2 * table->count}, .validation = {table}};
}

static uint64_t vote_on_noise(gs_job *job, void *unused) {
    (void)unused;
    GS_SCRATCH(pool);
    const trial run = small_trial(&gs_hddf_stage, 2400, 20);
    const gs_training training = noise_in_groups(pool, job, &run);
    const gs_rows *rows = &training.train;
    gs_forest_table table;
    gs_trees trees;
    assert_ok(gs_share_forest_table(job, pool, &training, true, &table), &job->error);
    const gs_forest_plan plan =
        gs_plan_forest(&training, GS_RANDOM_FOREST, &table, gs_windows_over(WIDTH, 6, 2));
    assert_ok(gs_grow_forest(job, pool, "", &table, &plan, gs_state_create(pool), &trees),
              &job->error);
    float *votes = GS_NEW(pool, float, rows->count * 4), *means = GS_NEW(pool, float, rows->count);
    for (int seen = 0; seen < 2; seen++) {
        gs_forest_vote(&trees, &plan.windows, seen ? NULL : &plan.bags, rows, votes, 4);
        for (int64_t i = 0; i < rows->count; i++)
            means[i] = votes[4 * i] + votes[4 * i + 1] + votes[4 * i + 2] + votes[4 * i + 3];
        assert_near(gs_evaluate_predictions(job->comm, GS_CLASSIFY, rows, means), seen ? 1 : 0.5,
                    0.06);
    }
    gs_state *model = gs_state_create(pool);
    assert_ok(run.stage->fit(job, &training, model), &job->error);
    const gs_state *ratings = gs_state_find(model, "layer_ratings"),
                   *layers = gs_state_find(model, "layers");
    for (int64_t layer = 0; layer < ratings->rows; layer++) {
        assert_near(((const double *)ratings->data)[2 * layer], 0.5, 0.06);
        assert_int_equal(gs_state_find_item(layers, layer) != NULL, layer + 1 < ratings->rows);
    }
    return 0;
}

TEST(votes_on_training_rows_carry_no_trace_of_their_labels) {
    on_ranks(1, vote_on_noise, NULL);
}

static uint64_t keep_limits(gs_job *job, void *unused) {
    (void)unused;
    GS_SCRATCH(pool);
    trial run = small_trial(&gs_extra_trees_stage, 2000, 5);
    run.options.tree.leaves = 20;
    run.options.tree.depth = 7;
    run.options.tree.min_leaf = 9;
    run.options.tree.row_sample = 1;
    const gs_table *table = table_for(pool, job, &run, 1);
    gs_trees trees;
    assert_ok(gs_trees_open(pool, gs_state_find(fit_on(job, pool, &run, table).model, "trees"),
                            WIDTH, &trees, &job->error),
              &job->error);
    for (const gs_tree *tree = trees.tree; tree < trees.tree + trees.count; tree++) {
        assert_in_range(tree->count, 15, 39);
        assert_in_range(tree->depth, 3, 7);
        int arrived[39] = {0};
        for (int64_t i = 0; i < table->count; i++)
            arrived[gs_tree_leaf(tree, table->values + i * WIDTH) - tree->nodes]++;
        for (int n = 0; n < tree->count; n++)
            if (tree->nodes[n].feature == GS_LEAF) {
                assert_near(tree->nodes[n].cover, arrived[n], 0);
                assert_true(arrived[n] >= 9);
            }
    }
    return 0;
}

TEST(trees_keep_their_limits_and_route_values_as_they_routed_bins) {
    on_ranks(1, keep_limits, NULL);
}

// Without a split, every score is the share of thieves.
static uint64_t fit_constants(gs_job *job, void *run) {
    GS_SCRATCH(pool);
    gs_table *table = table_for(pool, job, run, 1);
    table->values = GS_NEW(pool, float, (table->count * WIDTH));
    const outcome fitted = fit_on(job, pool, run, table);
    double thieves = 0;
    for (int64_t i = 0; i < table->count; i++)
        thieves += table->target[i];
    assert_near(predict(pool, &fitted, &fitted.training.train)[0],
                log(thieves / ((double)table->count - thieves)), 0.25);
    return 0;
}

TEST(constant_features_give_the_true_share_even_from_an_enriched_sample) {
    for (int s = 0; s < GS_COUNT(STAGES); s++) {
        trial run = small_trial(STAGES[s], 2000, 20);
        run.options.forest.scan = GS_SCAN_NEVER;
        run.options.forest.layers = 1;
        run.options.forest.table_megabytes = 0.01;
        on_ranks(1, fit_constants, &run);
    }
}

static uint64_t refuse(gs_job *job, void *unused) {
    (void)unused;
    GS_SCRATCH(pool);
    trial run = small_trial(&gs_df_stage, 100, 2);
    outcome fitted = fit_on(job, pool, &run, table_for(pool, job, &run, 1));
    const gs_columns *columns = fitted.training.train.table->columns;
    gs_state *scan = gs_state_find_item(gs_state_find(fitted.model, "scans"), 1);
    gs_state_put_int(scan, "length", WIDTH + 1);
    assert_refused(run.stage->open(pool, fitted.model, columns, &fitted.mapper, &job->error),
                   &job->error, "length");
    gs_state_put_int(scan, "length", 1);
    assert_refused(run.stage->open(pool, fitted.model, columns, &fitted.mapper, &job->error),
                   &job->error, "feature");
    fitted.training.options.forest.scan_windows = (gs_sizes){1, {WIDTH + 1}};
    assert_refused(run.stage->fit(job, &fitted.training, fitted.model), &job->error,
                   "--scan-windows");
    fitted.training.train.count = 0;
    assert_refused(gs_rf_stage.fit(job, &fitted.training, fitted.model), &job->error,
                   "at least one");
    return 0;
}

TEST(damaged_models_and_impossible_options_are_refused) {
    on_ranks(2, refuse, NULL);
}

// Rank 1 has no items.
static uint64_t share_a_large_table(gs_job *job, void *unused) {
    (void)unused;
    GS_SCRATCH(pool);
    const int64_t half = GS_LEAST_SHARED_BYTES / sizeof(int64_t) / 2,
                  count = job->comm->rank == 1 ? 0 : half;
    int64_t *items = GS_NEW(pool, int64_t, count), total, wrong = 0;
    for (int64_t i = 0; i < count; i++)
        items[i] = job->comm->rank / 2 * half + i;
    const int64_t *all = gs_share_all(pool, job->comm, items, count, sizeof *items, &total);
    for (int64_t i = 0; i < total; i++)
        wrong += all[i] != i;
    assert_int_equal(total, 2 * half);
    assert_int_equal(wrong, 0);
    return 0;
}

TEST(a_shared_table_holds_all_items_in_rank_order) {
    on_ranks(3, share_a_large_table, NULL);
}

// Among equal rows, only a leak can tell the labels apart.
static uint64_t cascade_on_equal_rows(gs_job *job, void *unused) {
    (void)unused;
    GS_SCRATCH(pool);
    const trial run = small_trial(&gs_hddf_stage, 3000, 100);
    gs_table *table = table_for(pool, job, &run, 1);
    table->values = GS_NEW(pool, float, (table->count * WIDTH));
    const gs_state *ratings = gs_state_find(fit_on(job, pool, &run, table).model, "layer_ratings");
    for (int64_t layer = 0; layer < ratings->rows; layer++)
        assert_near(((const double *)ratings->data)[2 * layer], 0.5, 0.06);
    return 0;
}

TEST(layers_cannot_read_a_label_from_the_votes_that_left_it_out) {
    on_ranks(1, cascade_on_equal_rows, NULL);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_ranks_give_the_same_model_and_scores),
        cmocka_unit_test(a_resumed_run_equals_an_unbroken_one),
        cmocka_unit_test(every_kind_learns_and_its_out_of_bag_estimate_holds),
        cmocka_unit_test(votes_on_training_rows_carry_no_trace_of_their_labels),
        cmocka_unit_test(layers_cannot_read_a_label_from_the_votes_that_left_it_out),
        cmocka_unit_test(trees_keep_their_limits_and_route_values_as_they_routed_bins),
        cmocka_unit_test(constant_features_give_the_true_share_even_from_an_enriched_sample),
        cmocka_unit_test(damaged_models_and_impossible_options_are_refused),
        cmocka_unit_test(a_shared_table_holds_all_items_in_rank_order),
    };
    return RUN_RANK_TESTS(argc, argv, tests);
}
