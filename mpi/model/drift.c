#include "mpi/model/drift.h"

#include "mpi/train/binning.h"
#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/base/text_buffer.h"
#include "src/features/selection.h"
#include "src/page/escape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { EDGES = 10, RECORDED_METERS = 20000, FEWEST_METERS = 100, ROWS_AT_ONCE = 64, STRIP = 16 };
static const char GROUP[] = "distribution";

// A feature has shifted when its population stability index passes the customary 0.25, and what
// chance gives samples of these sizes: a chi-square of ten degrees passes 30 once in a thousand.
static const double LARGE_INDEX = 0.25, CHANCE_CHI_SQUARE = 30, DRIFTED_SHARE = 0.05;

// The first edge of each feature is minus infinity, so its count is of the values that are present.
typedef struct {
    int64_t features, meters;
    const float *edges; // [EDGES][features]
    int64_t *above;     // [EDGES][features]
} tally;

struct gs_drift_watch {
    tally trained, scored;
    int64_t row_width;
};

// A strip's edges and counts stay in registers while the rows pass.
GS_INLINE void count_strip(const tally *counts, const gs_rows *rows, int64_t first, int width) {
    const int64_t features = counts->features;
    float edges[EDGES][STRIP] = {{0}};
    int32_t above[EDGES][STRIP] = {{0}};
    for (int edge = 0; edge < EDGES; edge++)
        memcpy(edges[edge], counts->edges + edge * features + first, width * sizeof(float));
    for (int64_t i = 0; i < rows->count; i++) {
        const float *values = gs_row(rows, i) + first;
        __builtin_prefetch(values + STRIP, 0, 2);
#pragma GCC unroll 1
        for (int f = 0; f < width; f++)
            for (int edge = 0; edge < EDGES; edge++)
                above[edge][f] = values[f] > edges[edge][f] ? above[edge][f] + 1 : above[edge][f];
    }
    for (int edge = 0; edge < EDGES; edge++)
        for (int f = 0; f < width; f++)
            counts->above[edge * features + first + f] += above[edge][f];
}

GS_VECTORISED static void count_rows(tally *counts, const gs_rows *rows) {
    for (int64_t row = 0; row < rows->count; row += ROWS_AT_ONCE) {
        const gs_rows some = gs_rows_slice(rows, row, gs_min(ROWS_AT_ONCE, rows->count - row));
        int64_t first = 0;
        for (; first + STRIP <= counts->features; first += STRIP)
            count_strip(counts, &some, first, STRIP);
        count_strip(counts, &some, first, (int)(counts->features - first));
    }
    counts->meters += rows->count;
}

static void sum_tally(gs_comm *comm, tally *counts) {
    gs_sum_i64(comm, counts->above, EDGES * counts->features);
    counts->meters = gs_total(comm, counts->meters);
}

void gs_drift_record(gs_comm *comm, const gs_split *split, gs_state *model) {
    // Rows from the days of inspections always differ from those of one latest day.
    const gs_training_set *set = split->set;
    if (gs_state_find(set->recipe, "dated") ||
        (gs_is_as_of(set->recipe) && gs_total(comm, set->unlabelled.count) < FEWEST_METERS))
        return;
    GS_SCRATCH(scratch);
    const double share = fmin(1, RECORDED_METERS / (double)gs_total(comm, split->rows.count));
    gs_rows rows = set->unlabelled, rest;
    if (!gs_is_as_of(set->recipe))
        gs_strata_cut(scratch, &split->rows, &split->strata, share, &rows, &rest);
    const gs_bins bins = gs_agree_bins(scratch, comm, &rows, EDGES, 0);
    gs_state *group = gs_state_group(model, GROUP);
    float *edges = gs_state_put(group, "edges", GS_F32, EDGES, bins.features, NULL)->data;
    for (int edge = 0; edge < EDGES; edge++)
        for (int64_t f = 0; f < bins.features; f++)
            edges[edge * bins.features + f] = edge ? bins.of[f].upper[edge] : -INFINITY;
    tally counts = {bins.features, 0, edges,
                    gs_state_put(group, "above", GS_I64, EDGES, bins.features, NULL)->data};
    count_rows(&counts, &rows);
    sum_tally(comm, &counts);
    gs_state_put_int(group, "meters", counts.meters);
}

static gs_status count_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_SCORE);
    GS_SCRATCH(scratch);
    gs_drift_watch *watch = self;
    // Counting all of a wide table would take as long as scoring it.
    const bool is_wide = watch->scored.features > 500;
    int64_t *index = GS_NEW(scratch, int64_t, block->count), count = 0;
    for (int64_t i = 0; i < block->count; i++)
        if (!block->meters[i].too_sparse && (!is_wide || block->meters[i].key % 8 == 0))
            index[count++] = i;
    const gs_table table = {block->count, watch->row_width, block->values};
    count_rows(&watch->scored, &(gs_rows){&table, index, count});
    return GS_OK;
}

static gs_status load_record(const gs_state *group, int64_t features, tally *counts,
                             gs_error *error) {
    const gs_state *edges, *above;
    GS_TRY(gs_state_get(group, "edges", GS_F32, EDGES, features, &edges, error));
    GS_TRY(gs_state_get(group, "above", GS_I64, EDGES, features, &above, error));
    *counts = (tally){features, 0, edges->data, above->data};
    return gs_state_get_int(group, "meters", 1, INT64_MAX, &counts->meters, error);
}

gs_status gs_drift_watch_begin(gs_pool *pool, const gs_model *model, gs_source *rows,
                               gs_drift_watch **begun, gs_error *error) {
    gs_drift_watch *watch = *begun = GS_NEW(pool, gs_drift_watch, 1);
    const gs_state *group = gs_state_find(model->state, GROUP);
    const int64_t features = model->columns.steps;
    if (!group)
        return GS_OK;
    GS_TRY(gs_error_within(error, load_record(group, features, &watch->trained, error),
                           gs_format(pool, "%s: it is damaged", model->path)));
    watch->scored =
        (tally){features, 0, watch->trained.edges, GS_NEW(pool, int64_t, EDGES * features)};
    watch->row_width = rows->width;
    *rows = gs_source_filter(pool, rows, count_block, watch);
    return GS_OK;
}

// Bin 0 holds the missing values. No share is 0, since the index takes logarithms.
static double bin_share(const tally *counts, int64_t feature, int bin) {
    const int64_t *above = counts->above + feature;
    const double from = (double)(bin ? above[(bin - 1) * counts->features] : counts->meters);
    const double beyond = bin < EDGES ? (double)above[bin * counts->features] : 0;
    return fmax((from - beyond) / (double)counts->meters, 1e-3);
}

static double stability_index(const gs_drift_watch *watch, int64_t feature) {
    double index = 0;
    for (int bin = 0; bin <= EDGES; bin++) {
        const double then = bin_share(&watch->trained, feature, bin);
        const double now = bin_share(&watch->scored, feature, bin);
        index += (now - then) * log(now / then);
    }
    return index;
}

gs_drift gs_drift_watch_finish(gs_comm *comm, gs_drift_watch *watch) {
    GS_SCRATCH(scratch);
    sum_tally(comm, &watch->scored);
    if (!watch->scored.meters)
        return (gs_drift){0};
    const double limit = LARGE_INDEX + CHANCE_CHI_SQUARE / (double)watch->trained.meters +
                         CHANCE_CHI_SQUARE / (double)watch->scored.meters;
    gs_drift drift = {watch->scored.features};
    double *index = GS_NEW(scratch, double, drift.features);
    for (int64_t f = 0; f < drift.features; f++) {
        index[f] = stability_index(watch, f);
        drift.shifted += index[f] > limit;
    }
    drift.drifted = (double)drift.shifted >= DRIFTED_SHARE * (double)drift.features;
    for (int i = 0; i < GS_NAMED_SHIFTS; i++)
        drift.most_shifted[i] = gs_take_largest(index, drift.features, &(double){0});
    return drift;
}

const char *gs_drift_warning(gs_pool *pool, const gs_drift *drift, const gs_columns *columns) {
    if (!drift->drifted)
        return NULL;
    gs_text names = {.pool = pool};
    for (int i = 0; i < gs_min(drift->shifted, GS_NAMED_SHIFTS); i++)
        gs_text_add(&names, "%s%s", i ? ", " : "",
                    gs_printable(pool, gs_column_name(pool, columns, drift->most_shifted[i])));
    return gs_format(pool,
                     "These data differ much from the training data: %" PRId64 " of %" PRId64
                     " features have drifted, most of all %s. The probabilities may be off. Check "
                     "the unit, the season and the kind of customers, or train on data like these.",
                     drift->shifted, drift->features, names.bytes);
}
