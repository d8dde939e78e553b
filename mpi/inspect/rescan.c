#include "mpi/inspect/rescan.h"

#include "mpi/comm/exchange.h"
#include "mpi/data/row_buffer.h"
#include "mpi/grid/present_balance.h"
#include "mpi/inspect/sample.h"
#include "src/base/numeric.h"
#include "src/evidence/evidence.h"
#include "src/features/history.h"
#include "src/features/repair.h"

#include <string.h>

// Makes the one series of a meter that onsets, kWh and charts see.
typedef struct {
    const gs_scoring *scoring;
    float *repaired, *scratch;
} history_maker;

typedef struct {
    history_maker maker;
    const uint64_t *keys;
    int64_t key_count;
    int64_t meters;
    gs_row_buffer histories;
} meter_filter;

typedef struct {
    history_maker maker;
    gs_examiner examiner;
    float *use;
    gs_pool *pool;
    gs_appraisal *found;
    int64_t capacity;
} appraiser;

static history_maker history_maker_for(gs_pool *pool, const gs_scoring *scoring) {
    const int64_t steps = scoring->readings.calendar.steps;
    return (history_maker){scoring, GS_NEW(pool, float, steps), GS_NEW(pool, float, steps)};
}

static const gs_records *records_of_block(gs_pool *pool, gs_comm *comm, const gs_scoring *scoring,
                                          const gs_block *block) {
    return gs_records_of(pool, comm, &scoring->prepared.book,
                         gs_keys_of(pool, block->meters, block->count), block->count);
}

static void make_history(const history_maker *with, const float *readings, gs_records records,
                         const gs_columns *history, float *use) {
    const gs_columns *period = &with->scoring->readings.calendar;
    memcpy(with->repaired, readings, (size_t)period->steps * sizeof *readings);
    if (period->kind != GS_NAMED_COLUMNS) {
        gs_repair_readings(period, with->repaired, period->steps, with->scratch);
        for (int64_t t = gs_min(gs_history_start(records, period), period->steps); t-- > 0;)
            with->repaired[t] = NAN;
    }
    gs_history_of(period, with->repaired, history, use);
}

static gs_status keep_wanted(gs_job *job, void *self, gs_block *block) {
    GS_SCRATCH(scratch);
    meter_filter *wanted = self;
    const gs_scoring *scoring = wanted->maker.scoring;
    const int64_t steps = scoring->readings.calendar.steps;
    const gs_records *records = records_of_block(scratch, job->comm, scoring, block);
    int64_t kept = 0;
    for (int64_t i = 0; i < block->count; i++) {
        const gs_meter *meter = &block->meters[i];
        if (!gs_is_sampled(meter, wanted->meters) &&
            !gs_is_among(meter, wanted->keys, wanted->key_count))
            continue;
        make_history(&wanted->maker, block->values + i * steps, records[i],
                     &wanted->histories.data.calendar,
                     gs_row_buffer_add(&wanted->histories, meter));
        memmove(block->values + kept * steps, block->values + i * steps, steps * sizeof(float));
        block->meters[kept++] = *meter;
    }
    block->count = kept;
    return GS_OK;
}

// Known thieves are left out, since the sample stands for usual meters.
static gs_sampled_rows share_sample(gs_pool *pool, gs_comm *comm, const meter_filter *wanted,
                                    const gs_dataset *data) {
    const size_t row_size = (size_t)data->calendar.steps * sizeof(float);
    char *own = gs_alloc(pool, data->count, row_size);
    int64_t count = 0;
    for (int64_t i = 0; i < data->count; i++)
        if (gs_is_sampled(&data->meters[i], wanted->meters) && data->meters[i].label != GS_THIEF)
            memcpy(own + count++ * row_size, data->values + i * data->width, row_size);
    gs_sampled_rows sample = {data->calendar};
    sample.values = gs_gather_all(pool, comm, own, count, row_size, &sample.count);
    return sample;
}

// The first pass has already given every note on the input.
static gs_status collect_quietly(gs_job *job, gs_pool *pool, const gs_source *source,
                                 gs_dataset *data) {
    GS_QUIET(job);
    return gs_dataset_collect(job, pool, source, data);
}

gs_status gs_rescan(gs_job *job, gs_pool *pool, gs_scoring *scoring, const gs_source *readings,
                    int64_t meters, const uint64_t *keys, int64_t key_count,
                    gs_rescanned *fetched) {
    GS_SCRATCH(scratch);
    const gs_columns history = gs_history_calendar(&scoring->judged);
    meter_filter wanted = {history_maker_for(scratch, scoring), keys, key_count, meters,
                           gs_row_buffer_create(scratch, &history)};
    const gs_source filtered = gs_source_filter(scratch, readings, keep_wanted, &wanted);
    scoring->feed = &filtered;
    const gs_status status = collect_quietly(job, pool, &scoring->rows, &fetched->rows);
    scoring->feed = &scoring->readings;
    GS_TRY(status);
    const gs_source kept =
        gs_dataset_source(scratch, &wanted.histories.data, scoring->readings.name);
    GS_TRY(collect_quietly(job, pool, &kept, &fetched->histories));
    const gs_sampled_rows use = share_sample(scratch, job->comm, &wanted, &fetched->histories);
    gs_sampled_rows features = {0};
    if (fetched->rows.calendar.kind == GS_NAMED_COLUMNS)
        features = share_sample(scratch, job->comm, &wanted, &fetched->rows);
    fetched->population = gs_population_describe(pool, &use, &features);
    return GS_OK;
}

static gs_status appraise_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_SCORE);
    GS_SCRATCH(scratch);
    appraiser *with = self;
    const gs_scoring *scoring = with->maker.scoring;
    const gs_records *records = records_of_block(scratch, job->comm, scoring, block);
    with->found =
        gs_reserve(with->pool, with->found, &with->capacity, block->count, sizeof *with->found);
    const gs_prepared *prepared = &scoring->prepared;
    const gs_balance_record *balances =
        prepared->balance
            ? gs_present_balances(scratch, job->comm, prepared->balance, &prepared->book,
                                  gs_keys_of(scratch, block->meters, block->count), NULL,
                                  block->count)
            : GS_NEW(scratch, gs_balance_record, block->count);
    for (int64_t i = 0; i < block->count; i++) {
        make_history(&with->maker, block->values + i * scoring->readings.calendar.steps, records[i],
                     with->examiner.calendar, with->use);
        const gs_evidence evidence = gs_examine(&with->examiner, with->use);
        with->found[i] =
            (gs_appraisal){(float)evidence.billed_kwh,
                           gs_balance_unbilled_kwh(&balances[i], (float)evidence.unbilled_kwh),
                           (float)evidence.room_kwh};
    }
    block->values = (float *)with->found;
    return GS_OK;
}

gs_status gs_appraise(gs_job *job, gs_pool *pool, gs_scoring *scoring, const gs_source *sampled,
                      const gs_scores *scores, const gs_appraisal **appraisals) {
    GS_SCRATCH(scratch);
    gs_rescanned sample;
    GS_TRY(
        gs_rescan(job, scratch, scoring, sampled, scores->data.total, &(uint64_t){0}, 0, &sample));
    appraiser with = {history_maker_for(scratch, scoring),
                      gs_examiner_create(scratch, &sample.population),
                      GS_NEW(scratch, float, sample.histories.width), scratch};
    gs_source figures = gs_source_filter(scratch, &scoring->readings, appraise_block, &with);
    figures.width = sizeof(gs_appraisal) / sizeof(float);
    gs_dataset appraised;
    GS_TRY(collect_quietly(job, scratch, &figures, &appraised));
    if (gs_any(job->comm, appraised.count != scores->data.count))
        return gs_refuse_changed_input(job, scoring);
    *appraisals = gs_copy(pool, appraised.values, appraised.count, sizeof **appraisals);
    return GS_OK;
}

gs_status gs_refuse_changed_input(gs_job *job, const gs_scoring *scoring) {
    return GS_FAIL(&job->error, "%s: it changed while it was being read; run the command again",
                   scoring->readings.name);
}
