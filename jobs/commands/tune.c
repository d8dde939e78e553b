#include "jobs/figures.h"
#include "jobs/result.h"
#include "jobs/resumable.h"
#include "jobs/sizing.h"
#include "mpi/input/input.h"
#include "mpi/model/drift.h"
#include "mpi/model/model.h"
#include "mpi/study/search.h"
#include "src/base/numeric.h"

#include <math.h>
#include <string.h>

// Every group holds all the meters, so by default there are only as many as keep a rank below this.
static const double MOST_BYTES_A_RANK = 5e8;

typedef struct {
    gs_list grid;
    int metric;
    int64_t groups;
    const char *output;
} tune_options;

#define AT(member) offsetof(tune_options, member)

// The first rows do not change the result, so a checkpoint does not hold on to them.
enum { FREE_OPTIONS = 1 };
static const gs_option own_options[] = {
    {"groups", GS_INT, AT(groups), "N", NULL, 1, 1e6,
     "groups of ranks that try candidates side by side (default: as many as memory allows)"},
    {"grid", GS_LIST, AT(grid), "OPTION=A,B,C", .help = "values to try; repeat for more options"},
    {"metric", GS_CHOICE, AT(metric), "auc|average-precision|accuracy|f1", "auc",
     .help = "what the best candidate is best at"},
    {"output", GS_OUTPUT_PATH, AT(output), "FILE",
     .help = "also train the best candidate on all meters, with folds"},
    {0},
};
static const gs_metric metric_choices[] = {GS_AUC, GS_AVERAGE_PRECISION, GS_ACCURACY, GS_F1};

static int count_groups(const gs_call *call, const gs_training_set *sample, int candidates) {
    const int ranks = call->job->comm->size;
    const double bytes = (double)sample->data.total *
                         (double)(sample->data.width * sizeof(float) + sizeof(gs_meter));
    const int64_t wanted = gs_int_or(((const tune_options *)call->own)->groups,
                                     (int64_t)(MOST_BYTES_A_RANK * ranks / bytes));
    return (int)gs_clamp(wanted, 1, gs_min(ranks, candidates));
}

static json_t *candidate_json(gs_pool *pool, const gs_candidate *candidate,
                              const gs_finding *finding) {
    json_t *options = json_object(), *curve = json_array();
    for (char *rest = gs_format(pool, "%s", candidate->settings), *value;
         (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        json_t *number = json_loads(value, JSON_DECODE_ANY, NULL);
        json_object_set_new(options, name, number ? number : json_string(value));
    }
    for (int p = 0; p < GS_CURVE_POINTS && isfinite(finding->curve[p][0]); p++)
        json_array_append_new(
            curve, json_pack("{s:I, s:o, s:o}", "round", (json_int_t)finding->curve[p][0],
                             "training_loss", gs_json_number(finding->curve[p][1]),
                             "validation_loss", gs_json_number(finding->curve[p][2])));
    gs_metrics metrics = {0};
    memcpy(metrics.value, finding->metrics, sizeof metrics.value);
    return json_pack("{s:o, s:o, s:f, s:o}", "options", options, "metrics",
                     gs_metrics_json(&metrics), "seconds", finding->seconds, "curve", curve);
}

static void print_curve(const gs_job *job, const gs_finding *finding) {
    if (isfinite(finding->curve[0][0]))
        gs_print(job, "\nIts learning curve:\n%7s %14s %16s", "round", "training loss",
                 "validation loss");
    for (int p = 1; p < GS_CURVE_POINTS && isfinite(finding->curve[p][0]); p += 2)
        gs_print(job, "%7.0f %14.4f %16.4f", finding->curve[p][0], finding->curve[p][1],
                 finding->curve[p][2]);
}

// Returns the best candidate: the first, among equals.
static int report_findings(gs_call *call, const gs_candidates *candidates,
                           const gs_finding *findings) {
    const gs_metric metric = metric_choices[((const tune_options *)call->own)->metric];
    json_t *all = json_array();
    int best = 0;
    gs_print(call->job, "%-17s %8s  %s", gs_metric_names[metric].title, "seconds", "candidate");
    for (int i = 0; i < candidates->count; i++) {
        const gs_finding *finding = &findings[i];
        best = finding->metrics[metric] > findings[best].metrics[metric] ? i : best;
        gs_print(call->job, "%.4f +/- %.4f %8.1f  %s", finding->metrics[metric],
                 finding->spreads[metric], finding->seconds, candidates->items[i].settings);
        json_array_append_new(all, candidate_json(call->pool, &candidates->items[i], finding));
    }
    json_object_set(call->result, "best", json_array_get(all, (size_t)best));
    json_object_set_new(call->result, "candidates", all);
    gs_print(call->job, "\nBest: %s", candidates->items[best].settings);
    print_curve(call->job, &findings[best]);
    return best;
}

static gs_status test_best(gs_call *call, const gs_search *search, gs_setup setup,
                           const gs_training_set *sample, gs_state *folds) {
    gs_job *job = call->job;
    if (search->candidates->holdout == 0)
        return GS_OK;
    gs_split split;
    GS_TRY(gs_search_outer_split(job, call->pool, sample, search->candidates->holdout, &setup,
                                 &split));
    gs_trial trial;
    GS_TRY(gs_trial_run(job, call->pool, &setup, &split, folds, NULL, &trial));
    gs_print(job,
             "\nOn the %g%% of the meters that played no part in the choice:", 100 * split.holdout);
    gs_report_metrics(call, trial.metrics, 1);
    return GS_OK;
}

// With folds on all the meters, as `train` would: the lone model that was tested has seen most of
// them, and would clear the unknown thieves among them.
static gs_status write_best(gs_call *call, const gs_setup *setup, const gs_training_set *sample,
                            const char *path, gs_state *model) {
    gs_job *job = call->job;
    gs_split split;
    GS_TRY(gs_split_plan(job, call->pool, &setup->options, sample, &sample->labelled, &split));
    gs_trial trial;
    GS_TRY(
        gs_trial_run(job, call->pool, setup, &split, gs_state_group(model, "folds"), NULL, &trial));
    trial.tested = false; // its folds hold the meters that made the choice
    gs_result_checksum(call, gs_model_complete(setup, &split, &trial, model));
    gs_drift_record(job->comm, &split, model);
    return gs_model_write(job, path, model);
}

static gs_status train_best(gs_call *call, const gs_search *search, int best, gs_state *work) {
    const gs_setup *setup = &search->candidates->items[best].setup;
    const char *path = ((const tune_options *)call->own)->output;
    const gs_training_set *sample;
    GS_TRY(gs_training_set_cached(call->job, search->samples, setup, &sample));
    GS_TRY(test_best(call, search, *setup, sample, gs_state_group(work, "tested")));
    return path ? write_best(call, setup, sample, path, gs_state_group(work, "model")) : GS_OK;
}

static gs_status tune(gs_call *call) {
    gs_job *job = call->job;
    gs_candidates candidates;
    GS_TRY(gs_candidates_plan(call->pool, &call->options, call->typed,
                              &((const tune_options *)call->own)->grid, &candidates, &job->error));
    gs_source readings;
    GS_TRY(gs_input_open(job, call->pool, &call->options,
                         &(gs_input){call->arguments, call->argument_count}, &readings));
    GS_TRY(gs_size_training(call, &candidates.items[0].setup, &readings, false));
    gs_training_set_cache samples = {.parent = call->pool, .readings = &readings};
    const gs_training_set *first;
    GS_TRY(gs_training_set_cached(job, &samples, &candidates.items[0].setup, &first));
    gs_report_census(call, &first->census, &readings.calendar);
    gs_checkpoint *checkpoint;
    GS_TRY(gs_begin_resumable(call, "tune", own_options + FREE_OPTIONS, first, &checkpoint));
    const gs_search search = {&candidates, &samples, count_groups(call, first, candidates.count),
                              call->arguments, call->argument_count};
    gs_say(job, "%d candidates, on %d group(s) of ranks", candidates.count, search.groups);
    const gs_finding *findings;
    GS_TRY(gs_search_run(job, &search, gs_state_group(checkpoint->work, "search"), &findings));
    const int best = report_findings(call, &candidates, findings);
    GS_TRY(train_best(call, &search, best, checkpoint->work));
    gs_checkpoint_end(job, checkpoint);
    return GS_OK;
}

const gs_command gs_tune_command = {
    .name = "tune",
    .arguments = "INPUT... --grid OPTION=A,B,C",
    .summary = "Choose options by cross-validation, and test the choice on held-out meters.",
    .least_arguments = 1,
    .most_arguments = GS_ANY,
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS | GS_MODEL_OPTIONS | GS_LONG_RUN_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(tune_options),
    .run = tune,
};
