#include "mpi/model/level_check.h"

#include "src/base/numeric.h"
#include "src/page/figure.h"

#include <math.h>
#include <string.h>

enum { BINS_AN_OCTAVE = 16, OCTAVES = 80, BINS = BINS_AN_OCTAVE * OCTAVES };
// Customers can differ a hundredfold. Units differ a thousandfold.
static const double ANOTHER_UNIT = 200;

// To within 5%. NaN if no meter used anything.
static double median_level(gs_comm *comm, const gs_dataset *data) {
    int64_t counts[BINS] = {0}, total = 0;
    for (const gs_meter *row = data->meters; row < data->meters + data->count; row++)
        if (row->level > 0 && isfinite(row->level) && row->row_kind != GS_PRACTICE_ROW)
            counts[gs_clamp(lround(log2((double)row->level) * BINS_AN_OCTAVE) + BINS / 2, 0,
                            BINS - 1)]++;
    gs_sum_i64(comm, counts, BINS);
    for (int bin = 0; bin < BINS; bin++)
        total += counts[bin];
    int64_t below = 0;
    for (int bin = 0; total && bin < BINS; bin++)
        if (2 * (below += counts[bin]) >= total)
            return exp2((bin - BINS / 2.0) / BINS_AN_OCTAVE);
    return NAN;
}

void gs_level_record(gs_comm *comm, const gs_dataset *data, gs_state *summary) {
    const double level = median_level(comm, data);
    if (!isnan(level))
        gs_state_put_real(summary, "median_level", level);
}

// A model of format version 1 has only the tenths of its features.
static double learned_level(const gs_model *model) {
    gs_error absent;
    double level;
    const gs_state *edges;
    if (gs_state_get_real(gs_state_find(model->state, "training"), "median_level", &level,
                          &absent) == GS_OK)
        return level;
    if (model->columns.kind != GS_NAMED_COLUMNS ||
        model->setup.options.clean.meter_scaling != GS_KEEP_LEVEL ||
        strcmp(model->columns.names[0], "mean") != 0 ||
        gs_state_get(gs_state_find(model->state, "distribution"), "edges", GS_F32, GS_ANY,
                     model->columns.steps, &edges, &absent) != GS_OK ||
        !edges->rows)
        return NAN;
    const float median = ((const float *)edges->data)[edges->rows / 2 * edges->columns];
    return median > 0 && isfinite(median) ? median : NAN;
}

gs_status gs_level_check(gs_job *job, const gs_model *model, const gs_dataset *data,
                         const char *name, double *factor) {
    *factor = median_level(job->comm, data) / learned_level(model);
    const bool larger = *factor > 1;
    const double times = larger ? *factor : 1 / *factor;
    if (!(times > ANOTHER_UNIT))
        return GS_OK;
    return GS_FAIL(&job->error,
                   "%s: its readings are about %s times %s than those that the model learned on, "
                   "so one of the two is in another unit, such as Wh for kWh; name it with --unit",
                   name, gs_amount(pow(10, round(log10(times)))).text,
                   larger ? "larger" : "smaller");
}

const char *gs_level_warning(gs_pool *pool, double factor) {
    const double notable = 3;
    if (!(factor >= notable || (factor > 0 && factor <= 1 / notable)))
        return NULL;
    return gs_format(pool,
                     "The typical meter uses %.2g times as much as in the training data. Check the "
                     "unit, and whether the readings are power or energy.",
                     factor);
}
