#include "mpi/prepare/population.h"

#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/random.h"
#include "src/features/arrays.h"
#include "src/features/history.h"
#include "src/features/repair.h"
#include "src/features/season.h"

#include <stdlib.h>
#include <string.h>

// The sample is the meters with the lowest draws, so it follows from their IDs alone.
enum { SAMPLED = 2000, MOST_SAMPLED_VALUES = 1 << 23 };

typedef struct {
    uint64_t draw, key;
    float use[];
} sampled_meter;

typedef struct {
    const gs_source *readings;
    const gs_record_book *book;
    bool stops_at_inspections;
    gs_population_pass *found;
    size_t size; // of a sampled_meter
    int64_t wanted, count;
    uint64_t highest_draw; // no higher draw can be among the lowest
    char *sample;
} survey_state;

static sampled_meter *sampled_at(const survey_state *survey, int64_t i) {
    return (sampled_meter *)(survey->sample + i * survey->size);
}

// A meter that the file repeats counts once.
static void keep_lowest(survey_state *survey) {
    qsort(survey->sample, (size_t)survey->count, survey->size, gs_rising_u64);
    int64_t kept = 0;
    for (int64_t i = 0; i < survey->count && kept < survey->wanted; i++)
        if (!kept || sampled_at(survey, i)->key != sampled_at(survey, kept - 1)->key)
            memmove(sampled_at(survey, kept++), sampled_at(survey, i), survey->size);
    survey->count = kept;
    if (kept == survey->wanted)
        survey->highest_draw = sampled_at(survey, kept - 1)->draw;
}

static void survey_meter(survey_state *survey, const gs_meter *meter, gs_records records,
                         float *readings, float *scratch) {
    const gs_columns *period = &survey->readings->calendar;
    gs_population_pass *found = survey->found;
    const gs_record *visit = survey->stops_at_inspections ? gs_last_inspection(records) : NULL;
    for (int64_t t = visit ? gs_max(0, gs_step_at(period, visit->time - meter->bill_days * GS_DAY))
                           : period->steps;
         t < period->steps; t++)
        readings[t] = NAN;
    bool has_events = false;
    for (int64_t i = 0; i < records.count; i++)
        has_events |= !gs_is_inspection(&records.items[i]);
    found->with_events += has_events;
    if (visit ? !gs_count_observed(readings, period->steps) : !meter->observed)
        return;
    found->uninspected += meter->label == GS_UNKNOWN;
    found->clean += meter->label != GS_THIEF;
    const uint64_t draw = gs_draw(gs_stream(0, "population", 0), meter->key);
    if (draw > survey->highest_draw)
        return;
    sampled_meter *sampled = sampled_at(survey, survey->count++);
    *sampled = (sampled_meter){draw, meter->key};
    gs_repair_readings(period, readings, period->steps, scratch);
    gs_history_of(period, readings, &found->history, sampled->use);
    if (survey->count == 2 * survey->wanted)
        keep_lowest(survey);
}

static gs_status survey_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    GS_SCRATCH(scratch);
    survey_state *survey = self;
    const gs_columns *period = &survey->readings->calendar;
    gs_census_add(&survey->found->census, period, block->meters, block->count);
    const gs_records *records =
        gs_records_of(scratch, job->comm, survey->book,
                      gs_keys_of(scratch, block->meters, block->count), block->count);
    float *room = GS_NEW(scratch, float, period->steps);
    for (int64_t i = 0; i < block->count; i++)
        survey_meter(survey, &block->meters[i], records[i], block->values + i * period->steps,
                     room);
    return GS_OK;
}

// The ranks first share only the draws, so that no readings are sent that will not be used.
static void gather_sample(gs_pool *pool, gs_comm *comm, survey_state *survey) {
    keep_lowest(survey);
    uint64_t *draws = GS_NEW(pool, uint64_t, survey->count);
    for (int64_t i = 0; i < survey->count; i++)
        draws[i] = sampled_at(survey, i)->draw;
    int64_t count, distinct = 0;
    draws = gs_gather_all(pool, comm, draws, survey->count, sizeof *draws, &count);
    qsort(draws, (size_t)count, sizeof *draws, gs_rising_u64);
    for (int64_t i = 0; i < count && distinct < survey->wanted; i++) {
        distinct += !i || draws[i] != draws[i - 1];
        survey->highest_draw = draws[i];
    }
    while (survey->count && sampled_at(survey, survey->count - 1)->draw > survey->highest_draw)
        survey->count--;
    survey->sample =
        gs_gather_all(pool, comm, survey->sample, survey->count, survey->size, &survey->count);
    keep_lowest(survey);
}

static void describe_sample(gs_pool *pool, const survey_state *survey, gs_population_pass *found) {
    GS_SCRATCH(scratch);
    const int64_t steps = found->history.steps, count = found->sampled = survey->count;
    float *use = GS_NEW(scratch, float, count *steps);
    found->keys = GS_NEW(pool, uint64_t, count);
    found->log_levels = GS_NEW(pool, float, count);
    for (int64_t i = 0; i < count; i++) {
        const sampled_meter *meter = sampled_at(survey, i);
        const double level = gs_mean_of_observed(meter->use, steps);
        memcpy(use + i * steps, meter->use, (size_t)steps * sizeof *use);
        found->keys[i] = meter->key;
        found->log_levels[i] = level > 0 ? (float)log(level) : NAN;
    }
    found->log_season = GS_NEW(pool, float, steps);
    found->has_season = 2 * gs_fit_season(use, count, steps, found->log_season) >= steps - 1;
}

gs_status gs_population_survey(gs_job *job, gs_pool *pool, const gs_source *readings,
                               const gs_record_book *book, bool stops_at_inspections,
                               gs_population_pass *found) {
    GS_SCRATCH(scratch);
    *found = (gs_population_pass){.history = gs_history_calendar(&readings->calendar)};
    const int64_t steps = found->history.steps;
    survey_state survey = {readings,
                           book,
                           stops_at_inspections,
                           found,
                           .size =
                               sizeof(sampled_meter) + (size_t)(steps + steps % 2) * sizeof(float),
                           .wanted = gs_clamp(MOST_SAMPLED_VALUES / steps, 1, SAMPLED),
                           .highest_draw = UINT64_MAX};
    survey.sample = gs_alloc(scratch, 2 * survey.wanted, survey.size);
    GS_TRY(gs_source_scan(job, readings, survey_block, &survey));
    GS_TIMED(job, GS_PHASE_FEATURES);
    gs_census_finish(job->comm, &found->census, &readings->calendar);
    found->uninspected = gs_total(job->comm, found->uninspected);
    found->clean = gs_total(job->comm, found->clean);
    found->with_events = gs_total(job->comm, found->with_events);
    gather_sample(scratch, job->comm, &survey);
    describe_sample(pool, &survey, found);
    return GS_OK;
}
