#include "src/base/numeric.h"
#include "src/base/random.h"
#include "tests/support/ranks.h"
#include "tests/support/synthetic.h"

typedef struct {
    const gs_stage *stage;
    int64_t rows, width;
    gs_options options;
    bool lopsided;       // the last rank holds every row
    int64_t stop_after;  // steps; 0 to finish
    gs_state *resumed;   // null to start afresh
    const char *refusal; // words of the expected message
} trial;

static trial trial_of(const gs_stage *stage, int64_t rows, int64_t width) {
    trial small = {stage, rows, width, gs_default_options()};
    small.options.network.epochs = 2;
    small.options.network.batch = 80;
    return small;
}

static gs_training training_for(gs_pool *pool, const gs_comm *comm, const trial *which) {
    const bool empty = which->lopsided && comm->rank + 1 < comm->size;
    const gs_table *table = synthetic_table(pool, which->lopsided ? &(gs_comm){.size = 1} : comm,
                                            empty ? 0 : which->rows, which->width, 0.05, 1);
    return synthetic_training(pool, table, &which->options, 0.2);
}

static gs_mapper opened(gs_job *job, gs_pool *pool, const gs_stage *stage, const gs_state *model,
                        const gs_rows *rows) {
    gs_mapper mapper;
    assert_ok(stage->open(pool, model, rows->table->columns, &mapper, &job->error), &job->error);
    return mapper;
}

static uint64_t hash_outputs(gs_job *job, const gs_mapper *mapper, const gs_rows *rows) {
    GS_SCRATCH(scratch);
    const int64_t width = mapper->columns.steps;
    float *out = GS_NEW(scratch, float, rows->count *width);
    mapper->apply(mapper->self, rows, out);
    uint64_t hash = 0;
    for (int64_t i = 0; i < rows->count; i++)
        hash += gs_hash(out + i * width, width * sizeof *out, rows->table->key[rows->index[i]]);
    gs_sum_u64(job->comm, &hash, 1);
    return hash;
}

// Returns a checksum of the model and of its outputs.
static uint64_t fit(gs_job *job, void *argument) {
    const trial *which = argument;
    GS_SCRATCH(scratch);
    const gs_training training = training_for(scratch, job->comm, which);
    gs_state *model = which->resumed ? which->resumed : gs_state_create(scratch);
    if (which->stop_after)
        stop_after_steps(scratch, job, which->stop_after);
    const gs_status status = which->stage->fit(job, &training, model);
    if (status == GS_STOPPED)
        return 0;
    if (which->refusal) {
        assert_refused(status, &job->error, which->refusal);
        return 0;
    }
    assert_ok(status, &job->error);
    const gs_mapper mapper = opened(job, scratch, which->stage, model, &training.train);
    return gs_state_hash(model) ^ hash_outputs(job, &mapper, &training.train);
}

TEST(every_network_is_the_same_on_any_ranks) {
    // The first is large enough for ranks to update a slice each. The CNNs have 2 and 1 dimensions.
    trial trials[] = {trial_of(&gs_mlp_stage, 300, 400), trial_of(&gs_softmax_stage, 300, 9),
                      trial_of(&gs_cnn_stage, 300, 30),  trial_of(&gs_cnn_stage, 300, 13),
                      trial_of(&gs_ae_stage, 300, 26),   trial_of(&gs_ssae_stage, 300, 26),
                      trial_of(&gs_mlp_stage, 3, 8)};
    for (int i = 0; i < GS_COUNT(trials); i++) {
        const uint64_t expected = same_on_any_ranks(fit, &trials[i]);
        trials[i].lopsided = true;
        assert_int_equal(on_ranks(3, fit, &trials[i]), expected);
    }
}

// The rank counts only fall, since a rank that sat out has no checkpoint.
static void check_resuming(trial which, int64_t steps) {
    GS_SCRATCH(scratch);
    const uint64_t unbroken = on_ranks(1, fit, &which);
    which.resumed = gs_state_create(scratch);
    which.stop_after = steps;
    for (int ranks = 5; ranks > 1; ranks--)
        assert_int_equal(on_ranks(ranks, fit, &which), 0);
    which.stop_after = 0;
    assert_int_equal(on_ranks(1, fit, &which), unbroken);
}

TEST(ranks_without_a_slice_and_uneven_nodes_change_nothing) {
    trial three_slices = trial_of(&gs_mlp_stage, 300, 40);
    assert_int_equal(on_ranks(6, fit, &three_slices), on_ranks(1, fit, &three_slices));
    assert_int_equal(on_nodes(6, 4, fit, &three_slices), on_ranks(1, fit, &three_slices));
}

TEST(a_resumed_run_ends_as_an_unbroken_one) {
    check_resuming(trial_of(&gs_mlp_stage, 400, 400), 1);
    check_resuming(trial_of(&gs_cnn_stage, 400, 30), 1);
    check_resuming(trial_of(&gs_ssae_stage, 400, 26), 3);
    check_resuming(trial_of(&gs_ssae_stage, 400, 26), 8);
}

TEST(divergence_and_short_series_are_refused) {
    trial wild = trial_of(&gs_mlp_stage, 300, 20);
    wild.refusal = "diverged";
    wild.options.network.rate = 50;
    on_ranks(3, fit, &wild);
    wild.options.network.rate = 1e9;
    wild.options.network.hidden = (gs_sizes){5, {9, 9, 9, 9, 9}};
    on_ranks(3, fit, &wild);
    trial brief = trial_of(&gs_cnn_stage, 300, 7);
    brief.refusal = "too short";
    on_ranks(2, fit, &brief);
}

// Overfits a few rows, so that the validation loss turns upwards.
static uint64_t stop_early(gs_job *job, void *argument) {
    GS_SCRATCH(scratch);
    const gs_training training = training_for(scratch, job->comm, argument);
    const gs_rows *rows = &training.validation;
    gs_state *model = gs_state_create(scratch);
    assert_ok(gs_mlp_stage.fit(job, &training, model), &job->error);
    const gs_state *curve = gs_state_find(model, "curve");
    const double(*losses)[2] = curve->data;
    const int64_t best = curve->rows - 1 - training.options.network.patience;
    assert_in_range(curve->rows, 4, training.options.network.epochs - 1);
    assert_true(losses[curve->rows - 1][0] < losses[0][0]);
    const gs_mapper mapper = opened(job, scratch, &gs_mlp_stage, model, rows);
    float *logits = GS_NEW(scratch, float, rows->count);
    mapper.apply(mapper.self, rows, logits);
    gs_exact loss = {0};
    for (int64_t i = 0; i < rows->count; i++)
        gs_exact_add(&loss, log1p(exp((double)logits[i])) -
                                logits[i] * rows->table->target[rows->index[i]]);
    gs_sum_exact(job->comm, &loss, 1);
    assert_near(gs_exact_value(&loss) / gs_total(job->comm, rows->count), losses[best][1], 1e-5);
    return gs_state_hash(model);
}

TEST(early_stopping_restores_the_best_weights) {
    trial overfit = trial_of(&gs_mlp_stage, 300, 20);
    overfit.options.network.epochs = 60;
    overfit.options.network.patience = 3;
    assert_int_equal(on_ranks(1, stop_early, &overfit), on_ranks(3, stop_early, &overfit));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_network_is_the_same_on_any_ranks),
        cmocka_unit_test(ranks_without_a_slice_and_uneven_nodes_change_nothing),
        cmocka_unit_test(a_resumed_run_ends_as_an_unbroken_one),
        cmocka_unit_test(divergence_and_short_series_are_refused),
        cmocka_unit_test(early_stopping_restores_the_best_weights),
    };
    return RUN_RANK_TESTS(argc, argv, tests);
}
