// Trains the deep forests df and hddf; src/forest/cascade.h describes the model.
//
// The scans are grown first, and then one layer at a time, until a layer fails to improve the AUC
// or the squared error by more than noise. That layer is dropped. The votes on a training row
// always come from trees that never saw it, so the next layer learns from inputs like those it will
// get in scoring.
#include "src/forest/cascade.h"

#include "mpi/train/forest/forest.h"
#include "mpi/train/forest/table.h"
#include "src/base/numeric.h"
#include "src/forest/vote.h"

#include <inttypes.h>
#include <math.h>

enum { USUAL_TREES = 100, USUAL_MOST_POSITIONS = 32 };
// Votes on training rows are cross-validated, with the same folds in every forest. Out-of-bag votes
// would leak the label: among similar meters, a thief's vote comes from bags with one thief fewer,
// and the next layer learns to detect that.
enum { FOLDS = 4 };
static const double USUAL_SHARE_OF_OTHER_FOLDS = 0.85;
// The noise in a difference of two AUCs is about NOISE / sqrt(thieves).
static const double NOISE = 0.1;

enum { TRAIN, VALIDATION, PARTS };

typedef struct {
    gs_training training;
    gs_state *model;
    int scan_count;
    gs_windows scans[GS_MOST_ITEMS];
    int64_t scanned; // the count of the scans' votes on a row
    gs_class_vectors *vectors[PARTS];
} cascade;

// What the forests of one scan or layer share, and where their votes go.
typedef struct {
    const char *title;
    const gs_forest_table *table;
    gs_windows windows;
    const gs_rows *rows[PARTS];
    float *votes[PARTS];
    int64_t vote_stride;
} forest_group;

static gs_sizes window_lengths(const gs_forest_options *options, const gs_columns *columns) {
    // Named features have no order, so a window over them would mix unrelated things.
    const bool scans = options->scan == GS_SCAN_SERIES
                           ? columns->kind != GS_NAMED_COLUMNS || options->scan_windows.count
                           : options->scan == GS_SCAN_ALWAYS;
    if (!scans || (!options->scan_windows.count && columns->steps < 4))
        return (gs_sizes){0};
    return options->scan_windows.count ? options->scan_windows
                                       : (gs_sizes){2, {columns->steps / 4, columns->steps / 2}};
}

static gs_status plan_scans(cascade *deep, gs_error *error) {
    const gs_forest_options *options = &deep->training.options.forest;
    const gs_columns *columns = deep->training.train.table->columns;
    const gs_sizes lengths = window_lengths(options, columns), *strides = &options->scan_strides;
    deep->scan_count = lengths.count;
    if (lengths.count && strides->count > 1 && strides->count != lengths.count)
        return GS_FAIL_USAGE(error,
                             "--scan-strides has %d values for %d windows; give one for all, "
                             "or one for each",
                             strides->count, lengths.count);
    for (int s = 0; s < lengths.count; s++) {
        const int64_t length = lengths.items[s];
        if (length > columns->steps)
            return GS_FAIL_USAGE(error,
                                 "--scan-windows %" PRId64 " is longer than the %" PRId64
                                 " values that the cascade gets",
                                 length, columns->steps);
        const int64_t stride = strides->count
                                   ? strides->items[s % strides->count]
                                   : (columns->steps - length) / USUAL_MOST_POSITIONS + 1;
        deep->scans[s] = gs_windows_over(columns->steps, length, stride);
        deep->scanned += GS_SCAN_FORESTS * deep->scans[s].positions;
    }
    if (deep->scanned > GS_MOST_SCAN_VOTES)
        return GS_FAIL_USAGE(error,
                             "the windows have %" PRId64 " positions, and the most is %d; "
                             "raise --scan-strides",
                             deep->scanned / GS_SCAN_FORESTS, GS_MOST_SCAN_VOTES / GS_SCAN_FORESTS);
    return GS_OK;
}

static gs_status grow_and_vote(gs_job *job, const cascade *deep, const forest_group *group,
                               int number, gs_state *item) {
    GS_SCRATCH(scratch);
    const char *title = gs_format(scratch, "%s, forest %d", group->title, number + 1);
    gs_forest_plan plan =
        gs_plan_forest(&deep->training, number % 2 ? GS_COMPLETELY_RANDOM : GS_RANDOM_FOREST,
                       group->table, group->windows);
    plan.bags.seed = gs_stream(plan.bags.seed, group->title, (uint64_t)number);
    plan.bags.folds = FOLDS;
    plan.bags.fold_stream = gs_stream(deep->training.seed, "cascade folds", 0);
    gs_trees trees;
    GS_TRY(gs_grow_forest(job, scratch, title, group->table, &plan,
                          gs_state_item(gs_state_group(item, "forests"), number), &trees));
    for (int part = 0; part < PARTS; part++)
        gs_forest_vote(&trees, &plan.windows, part == TRAIN ? &plan.bags : NULL, group->rows[part],
                       group->votes[part] + number * plan.windows.positions, group->vote_stride);
    return GS_OK;
}

static gs_status scan(gs_job *job, const cascade *deep) {
    GS_SCRATCH(scratch);
    gs_forest_table table;
    GS_TRY(gs_share_forest_table(job, scratch, &deep->training, true, &table));
    forest_group group = {
        .table = &table,
        .rows = {&deep->training.train, &deep->training.validation},
        .votes = {deep->vectors[TRAIN]->values, deep->vectors[VALIDATION]->values},
        .vote_stride = deep->vectors[TRAIN]->table.width};
    for (int s = 0; s < deep->scan_count; s++) {
        gs_state *item = gs_state_item(gs_state_group(deep->model, "scans"), s);
        group.title = gs_format(scratch, "scan %d", s + 1);
        group.windows = deep->scans[s];
        gs_state_put_int(item, "length", group.windows.length);
        gs_state_put_int(item, "stride", group.windows.stride);
        for (int f = 0; f < GS_SCAN_FORESTS; f++)
            GS_TRY(grow_and_vote(job, deep, &group, f, item));
        for (int part = 0; part < PARTS; part++)
            group.votes[part] += GS_SCAN_FORESTS * group.windows.positions;
    }
    return GS_OK;
}

static gs_status add_layer(gs_job *job, const cascade *deep, int64_t layer, double ratings[PARTS]) {
    GS_SCRATCH(scratch);
    gs_training on_vectors = deep->training;
    on_vectors.train = deep->vectors[TRAIN]->rows;
    gs_forest_table table;
    GS_TRY(gs_share_forest_table(job, scratch, &on_vectors, false, &table));
    forest_group group = {.title = gs_format(scratch, "layer %" PRId64, layer + 1),
                          .table = &table,
                          .windows = {table.bins.features, 1, 1},
                          .vote_stride = GS_LAYER_FORESTS};
    for (int part = 0; part < PARTS; part++) {
        group.rows[part] = &deep->vectors[part]->rows;
        group.votes[part] = GS_NEW(scratch, float, (group.rows[part]->count * GS_LAYER_FORESTS));
    }
    gs_state *item = gs_state_item(gs_state_group(deep->model, "layers"), layer);
    for (int f = 0; f < GS_LAYER_FORESTS; f++)
        GS_TRY(grow_and_vote(job, deep, &group, f, item));
    for (int part = 0; part < PARTS; part++) {
        float *means = GS_NEW(scratch, float, group.rows[part]->count);
        gs_class_vectors_advance(deep->vectors[part], group.votes[part], means);
        ratings[part] =
            gs_evaluate_predictions(job->comm, on_vectors.task, group.rows[part], means);
    }
    return GS_OK;
}

// Judges by the validation rows or, if they are too few, by the training rows.
static bool improves(gs_comm *comm, const cascade *deep, const double before[PARTS],
                     const double after[PARTS]) {
    const int part = isnan(after[VALIDATION]) ? TRAIN : VALIDATION;
    const gs_table *rated = &deep->vectors[part]->table;
    const bool classify = deep->training.task == GS_CLASSIFY;
    int64_t cases = 0;
    for (int64_t i = 0; i < rated->count; i++)
        cases += !classify || rated->target[i] > 0;
    const double margin = NOISE / sqrt((double)gs_total(comm, cases));
    return classify ? after[part] > before[part] + margin
                    : after[part] < before[part] * (1 - margin);
}

static gs_status add_layers(gs_job *job, const cascade *deep) {
    GS_SCRATCH(scratch);
    const int64_t most = deep->training.options.forest.layers;
    double(*ratings)[PARTS] = gs_alloc(scratch, most, sizeof *ratings);
    int64_t kept = 0;
    for (; kept < most; kept++) {
        GS_TRY(add_layer(job, deep, kept, ratings[kept]));
        if (kept > 0 && !improves(job->comm, deep, ratings[kept - 1], ratings[kept]))
            break;
    }
    gs_state_remove(gs_state_find(deep->model, "layers"), gs_format(scratch, "%" PRId64, kept));
    gs_state_put(deep->model, "layer_ratings", GS_F64, gs_min(kept + 1, most), PARTS, ratings);
    if (!isnan(ratings[kept - 1][TRAIN]))
        gs_state_put_real(deep->model, "out_of_bag", ratings[kept - 1][TRAIN]);
    return GS_OK;
}

static gs_status fit(gs_job *job, const gs_training *training, gs_criterion usual,
                     gs_state *model) {
    GS_SCRATCH(scratch);
    gs_stage_options options = training->options;
    options.forest.criterion = (int)gs_int_or(options.forest.criterion, usual);
    options.tree.trees = gs_int_or(options.tree.trees, USUAL_TREES);
    options.tree.row_sample = gs_real_or(options.tree.row_sample, USUAL_SHARE_OF_OTHER_FOLDS);
    cascade deep = {*training, model};
    deep.training.options = options;
    GS_TRY(plan_scans(&deep, &job->error));
    deep.vectors[TRAIN] = gs_class_vectors_create(scratch, &training->train, deep.scanned);
    deep.vectors[VALIDATION] =
        gs_class_vectors_create(scratch, &training->validation, deep.scanned);
    gs_state_put_int(model, "log_odds", training->task == GS_CLASSIFY);
    if (deep.scanned)
        GS_TRY(scan(job, &deep));
    return add_layers(job, &deep);
}

static void apply(void *self, const gs_rows *rows, float *out) {
    gs_cascade_predict(self, rows, out);
}

static gs_status open_cascade(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                              gs_mapper *mapper, gs_error *error) {
    gs_cascade *opened;
    GS_TRY(gs_cascade_open(pool, model, inputs->steps, &opened, error));
    *mapper = (gs_mapper){gs_score_column(), opened, apply};
    return GS_OK;
}

static gs_status fit_gini(gs_job *job, const gs_training *training, gs_state *model) {
    return fit(job, training, GS_SQUARED_ERROR, model);
}

static gs_status fit_hellinger(gs_job *job, const gs_training *training, gs_state *model) {
    return fit(job, training, GS_HELLINGER, model);
}

static void add_memory(const gs_stage_options *options, gs_memory_estimate *estimate) {
    const double scanned_votes = 128; // with the usual windows
    gs_rf_stage.memory(options, estimate);
    estimate->rates.a_meter +=
        estimate->training_share * fmin(estimate->columns, scanned_votes) * sizeof(float);
}

static const char OPTIONS[] = GS_FOREST_OPTION_NAMES " trees layers scan scan-windows scan-strides";

const gs_stage gs_df_stage = {
    .name = "df",
    .traits = GS_STOPS_EARLY,
    .options = OPTIONS,
    .fit = fit_gini,
    .open = open_cascade,
    .memory = add_memory,
};

const gs_stage gs_hddf_stage = {
    .name = "hddf",
    .traits = GS_STOPS_EARLY,
    .options = OPTIONS,
    .fit = fit_hellinger,
    .open = open_cascade,
    .memory = add_memory,
};
