#include "mpi/study/tune.h"
#include "mpi/api/result.h"
#include "src/options/value.h"

#include <math.h>

typedef struct {
    gs_list grid;
    int metric;
    int64_t groups;
    const char *output;
} tune_options;

#define AT(member) offsetof(tune_options, member)

// The first rows do not change the result, so a run may resume with other values for them.
enum { FREE_OPTIONS = 1 };
static const gs_option own_options[] = {
    {"groups", GS_INT, AT(groups), "N", NULL, 1, 1e6,
     "groups of ranks that try candidates side by side (default: as many as memory allows)"},
    {"grid", GS_LIST, AT(grid), "OPTION=A,B,C", .help = "values to try; repeat for more options"},
    {"metric", GS_CHOICE, AT(metric), "auc|average-precision|accuracy|f1", "auc",
     .help = "what the best candidate is best at"},
    {"output", GS_OUTPUT_PATH, AT(output), "FILE",
     .help = "also train the best candidate on all meters, with folds", .writes = GS_WRITES_MODEL},
    {0},
};
static const gs_metric metric_choices[] = {GS_AUC, GS_AVERAGE_PRECISION, GS_ACCURACY, GS_F1};

static void put_candidate(json_t *object, const gs_candidate *candidate,
                          const gs_finding *finding) {
    GS_SCRATCH(scratch);
    gs_settings point = {.pool = scratch};
    gs_error parsed_before;
    gs_settings_add_list(&point, candidate->settings, ' ', &parsed_before);
    json_t *options = gs_put_object(object, "options");
    for (const gs_setting *axis = point.items; axis < point.items + point.count; axis++) {
        json_t *number = json_loads(axis->value, JSON_DECODE_ANY, NULL);
        json_object_set_new(options, axis->name, number ? number : json_string(axis->value));
    }
    gs_put_text(object, "settings", candidate->settings);
    gs_put_metrics(object, "metrics", finding->metrics);
    gs_put_metrics(object, "deviations", finding->spreads);
    gs_put_number(object, "seconds", finding->seconds);
    json_t *curve = gs_put_array(object, "curve");
    for (int p = 0; p < GS_CURVE_POINTS && isfinite(finding->curve[p][0]); p++) {
        json_t *round = gs_append_object(curve);
        gs_put_count(round, "round", (int64_t)finding->curve[p][0]);
        gs_put_number(round, "training_loss", finding->curve[p][1]);
        gs_put_number(round, "validation_loss", finding->curve[p][2]);
    }
}

static void put_tuning(json_t *result, const gs_tuning_plan *plan, const gs_tuning *tuning) {
    const gs_candidates *candidates = plan->candidates;
    gs_put_text(result, "metric", gs_metric_names[plan->metric].key);
    json_t *all = gs_put_array(result, "candidates");
    for (int i = 0; i < candidates->count; i++)
        put_candidate(gs_append_object(all), &candidates->items[i], &tuning->findings[i]);
    json_object_set(result, "best", json_array_get(all, (size_t)tuning->best));
    gs_put_number(result, "holdout", candidates->holdout);
    if (tuning->test.tested)
        gs_put_performance(result, tuning->test.metrics, NULL, 0);
}

static gs_status plan_candidates(gs_call *call, gs_candidates *candidates) {
    const tune_options *own = call->own;
    GS_TRY(gs_candidates_plan(call->pool, &call->options, &call->typed, &own->grid, candidates,
                              &call->job->error));
    const gs_setup **setups = GS_NEW(call->pool, const gs_setup *, candidates->count);
    for (int i = 0; i < candidates->count; i++)
        setups[i] = &candidates->items[i].setup;
    gs_warn_of_unused_options(call->job, setups, candidates->count);
    return GS_OK;
}

static gs_status tune(gs_call *call) {
    gs_job *job = call->job;
    gs_pool *pool = call->pool;
    const tune_options *own = call->own;
    GS_TRY(gs_training_resume_as_begun(job, &call->options));
    gs_candidates candidates;
    GS_TRY(plan_candidates(call, &candidates));
    gs_source readings;
    GS_TRY(gs_input_open(job, pool, &call->options, &call->input, &readings));
    GS_TRY(gs_size_training(job, pool, &candidates.items->setup, &readings, NULL));
    gs_training_set_cache sets = {.parent = pool, .readings = &readings};
    const gs_training_set *first;
    GS_TRY(gs_training_set_cached(job, &sets, &candidates.items->setup, &first));
    gs_note_input(call, &first->census, &readings.calendar);
    gs_state *saved = gs_state_create(pool);
    gs_option_table_save(own_options + FREE_OPTIONS, own, saved);
    gs_checkpoint *checkpoint;
    GS_TRY(
        gs_training_checkpoint_begin(job, pool, "tune", &call->options, saved, first, &checkpoint));
    const gs_tuning_plan plan = {.candidates = &candidates,
                                 .input = &call->input,
                                 .metric = metric_choices[own->metric],
                                 .groups = own->groups,
                                 .refit = own->output || call->wants_model};
    gs_tuning tuning;
    GS_TRY(gs_tune(job, pool, &plan, &sets, checkpoint->work, &tuning));
    put_tuning(call->result, &plan, &tuning);
    if (plan.refit) {
        GS_TRY(gs_call_add_model(call, tuning.fit.model, tuning.fit.checksum, own->output));
        gs_warn(job, gs_trust_warning(pool, &tuning.fit.trust));
    }
    gs_checkpoint_end(job, checkpoint);
    return GS_OK;
}

const gs_operation gs_tune_operation = {
    .name = "tune",
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS | GS_MODEL_OPTIONS | GS_LONG_RUN_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(tune_options),
    .run = tune,
};
