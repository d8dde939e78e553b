#include "mpi/input/survey.h"

#include "mpi/data/dataset.h"
#include "src/base/numeric.h"
#include "src/readings/quality.h"

#include <math.h>

enum { QUALITY_WIDTH = sizeof(gs_quality) / sizeof(float) };

typedef struct {
    gs_pool *pool;
    int64_t steps, rows;
    int64_t *missing; // at each step
    gs_quality *qualities;
    int64_t capacity;
} summary;

static gs_status summarise_block(gs_job *job, void *self, gs_block *block) {
    (void)job;
    summary *all = self;
    all->qualities =
        gs_reserve(all->pool, all->qualities, &all->capacity, block->count, sizeof(gs_quality));
    const int64_t steps = all->steps;
    for (int64_t i = 0; i < block->count; i++) {
        const float *row = block->values + i * steps;
        all->qualities[i] = gs_quality_of(row, steps);
        for (int64_t t = 0; t < steps; t++)
            all->missing[t] += isnan(row[t]) != 0;
    }
    all->rows += block->count;
    block->values = (float *)all->qualities;
    return GS_OK;
}

static void add_meter(gs_survey *survey, const gs_meter *meter, const gs_quality *quality,
                      int64_t steps) {
    survey->readings.zeros += (int64_t)quality->zeros;
    survey->readings.negatives += (int64_t)quality->negatives;
    survey->meters.complete += meter->observed == steps;
    survey->meters.mostly_missing += 2 * meter->observed < steps;
    survey->meters.empty += !meter->observed;
    survey->meters.all_zero += meter->observed && (int32_t)quality->zeros == meter->observed;
    survey->meters.grouped += meter->group != meter->key;
    survey->meters.with_area += meter->area != 0;
    survey->meters.injected += meter->attack != 0;
    survey->longest_gap = gs_max(survey->longest_gap, (int64_t)quality->longest_gap);
    survey->largest = fmax(survey->largest, quality->largest);
}

static void add_up(gs_comm *comm, const gs_dataset *data, gs_survey *survey) {
    gs_exact sum = {0};
    for (int64_t i = 0; i < data->count; i++) {
        const gs_quality *quality = (const gs_quality *)data->values + i;
        add_meter(survey, &data->meters[i], quality, data->calendar.steps);
        gs_exact_add(&sum, quality->sum);
    }
    gs_census_add(&survey->census, &data->calendar, data->meters, data->count);
    gs_census_finish(comm, &survey->census, &data->calendar);
    gs_sum_i64(comm, (int64_t *)&survey->readings, sizeof survey->readings / sizeof(int64_t));
    gs_sum_i64(comm, (int64_t *)&survey->meters, sizeof survey->meters / sizeof(int64_t));
    gs_max_i64(comm, &survey->longest_gap, 1);
    gs_max_f64(comm, &survey->largest, 1);
    gs_sum_exact(comm, &sum, 1);
    const int64_t observed = data->total * data->calendar.steps - survey->census.missing;
    survey->mean = observed ? gs_exact_value(&sum) / (double)observed : NAN;
}

gs_status gs_survey_take(gs_job *job, const gs_source *source, gs_survey *survey) {
    GS_SCRATCH(scratch);
    summary all = {scratch, source->width, .missing = GS_NEW(scratch, int64_t, source->width)};
    gs_source qualities = gs_source_filter(scratch, source, summarise_block, &all);
    qualities.width = QUALITY_WIDTH;
    gs_dataset data;
    GS_TRY(gs_dataset_collect(job, scratch, &qualities, &data));
    *survey = (gs_survey){.largest = -INFINITY};
    add_up(job->comm, &data, survey);
    gs_sum_i64(job->comm, all.missing, all.steps);
    const int64_t rows = gs_total(job->comm, all.rows);
    for (int64_t t = 0; t < all.steps; t++)
        survey->thin_steps += 2 * all.missing[t] > rows;
    return GS_OK;
}
