#include "mpi/inspect/rescan.h"

#include "mpi/comm/exchange.h"
#include "mpi/inspect/stash.h"
#include "src/evidence/evidence.h"
#include "src/evidence/history.h"

#include <string.h>

typedef struct {
    const gs_columns *readings;
    const uint64_t *keys;
    int64_t key_count;
    int64_t meters;
    gs_stash histories;
} sieve;

typedef struct {
    const gs_columns *readings;
    gs_examiner examiner;
    float *use;
    gs_pool *pool;
    gs_appraisal *found;
    int64_t capacity;
} appraiser;

static gs_status keep_wanted(gs_job *job, void *self, gs_block *block) {
    (void)job;
    sieve *wanted = self;
    const int64_t steps = wanted->readings->steps;
    int64_t kept = 0;
    for (int64_t i = 0; i < block->count; i++) {
        const gs_meter *meter = &block->meters[i];
        if (!gs_is_sampled(meter, wanted->meters) &&
            !gs_is_among(meter, wanted->keys, wanted->key_count))
            continue;
        gs_history_of(wanted->readings, block->values + i * steps, &wanted->histories.data.calendar,
                      gs_stash_add(&wanted->histories, meter));
        memmove(block->values + kept * steps, block->values + i * steps, steps * sizeof(float));
        block->meters[kept++] = *meter;
    }
    block->count = kept;
    return GS_OK;
}

// Known thieves are no yardstick, so they stay out.
static gs_sampled_rows share_sample(gs_pool *pool, gs_comm *comm, const sieve *wanted,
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

// The first pass has said all that there is to say about the input.
static gs_status collect_quietly(gs_job *job, gs_pool *pool, const gs_source *source,
                                 gs_dataset *data) {
    const bool quiet = job->quiet;
    job->quiet = true;
    const gs_status status = gs_dataset_collect(job, pool, source, data);
    job->quiet = quiet;
    return status;
}

gs_status gs_rescan(gs_job *job, gs_pool *pool, gs_scoring *scoring, const gs_source *readings,
                    int64_t meters, const uint64_t *keys, int64_t key_count,
                    gs_rescanned *recalled) {
    GS_SCRATCH(scratch);
    const gs_columns history = gs_history_calendar(&scoring->judged);
    sieve wanted = {&scoring->readings.calendar, keys, key_count, meters,
                    gs_stash_create(scratch, &history)};
    const gs_source sifted = gs_source_filter(scratch, readings, keep_wanted, &wanted);
    scoring->feed = &sifted;
    const gs_status status = collect_quietly(job, pool, &scoring->rows, &recalled->rows);
    scoring->feed = &scoring->readings;
    GS_TRY(status);
    const gs_source kept =
        gs_dataset_source(scratch, &wanted.histories.data, scoring->readings.name);
    GS_TRY(collect_quietly(job, pool, &kept, &recalled->histories));
    const gs_sampled_rows use = share_sample(scratch, job->comm, &wanted, &recalled->histories);
    gs_sampled_rows features = {0};
    if (recalled->rows.calendar.kind == GS_NAMED_COLUMNS)
        features = share_sample(scratch, job->comm, &wanted, &recalled->rows);
    recalled->population = gs_population_describe(pool, &use, &features);
    return GS_OK;
}

static gs_status appraise_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_SCORE);
    appraiser *with = self;
    with->found =
        gs_reserve(with->pool, with->found, &with->capacity, block->count, sizeof *with->found);
    for (int64_t i = 0; i < block->count; i++) {
        gs_history_of(with->readings, block->values + i * with->readings->steps,
                      with->examiner.calendar, with->use);
        const gs_evidence evidence = gs_examine(&with->examiner, with->use);
        with->found[i] = (gs_appraisal){(float)evidence.billed_kwh, (float)evidence.unbilled_kwh};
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
    appraiser with = {&scoring->readings.calendar, gs_examiner_create(scratch, &sample.population),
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
