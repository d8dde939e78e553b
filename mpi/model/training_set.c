#include "mpi/model/training_set.h"

#include "src/base/random.h"

#include <inttypes.h>

static gs_rows rows_with_enough_data(gs_pool *pool, const gs_training_set *sample, bool labelled) {
    int64_t *index = GS_NEW(pool, int64_t, sample->data.count), count = 0;
    for (int64_t i = 0; i < sample->data.count; i++) {
        const gs_meter *meter = &sample->data.meters[i];
        if (!meter->too_sparse && (meter->label != GS_UNKNOWN) == labelled)
            index[count++] = i;
    }
    return (gs_rows){&sample->table, index, count};
}

static gs_status require_both_classes(gs_job *job, const gs_training_set *sample) {
    const gs_census *census = &sample->census;
    const char *name = sample->readings->name;
    const int64_t labelled = census->meters - census->unlabelled;
    if (!labelled)
        return GS_FAIL(&job->error,
                       "%s: no meter has a label; give them with --labels or --label-column, or "
                       "add theft to honest load with gridsift inject",
                       name);
    if (census->thieves == 0 || census->thieves == labelled)
        return GS_FAIL(&job->error,
                       "%s: only one class: all %" PRId64 " labelled meters are %s; training needs "
                       "both thieves (1) and honest meters (0)%s",
                       name, labelled, census->thieves ? "thieves" : "honest",
                       census->thieves && census->unlabelled
                           ? ". A meter without a label is not trained on, so list those to be "
                             "taken as honest too"
                           : "");
    return GS_OK;
}

gs_status gs_training_set_load(gs_job *job, gs_pool *pool, const gs_setup *setup,
                               const gs_source *readings, gs_training_set **loaded) {
    gs_training_set *sample = *loaded = GS_NEW(pool, gs_training_set, 1);
    const gs_extraction extraction = setup->method.features.extraction;
    const double start = gs_now();
    sample->readings = readings;
    sample->recipe = gs_state_create(pool);
    GS_TRY(gs_prepare_fit(job, &setup->options, extraction, readings, sample->recipe));
    gs_source rows;
    GS_TRY(
        gs_prepare_open(job, pool, &setup->options, extraction, sample->recipe, readings, &rows));
    GS_TRY(gs_dataset_collect(job, pool, &rows, &sample->data));
    gs_census_add(&sample->census, &readings->calendar, sample->data.meters, sample->data.count);
    gs_census_finish(job->comm, &sample->census, &readings->calendar);
    sample->table = gs_dataset_table(pool, &sample->data);
    sample->labelled = rows_with_enough_data(pool, sample, true);
    sample->unlabelled = rows_with_enough_data(pool, sample, false);
    sample->seconds = gs_now() - start;
    return require_both_classes(job, sample);
}

// Equal for setups that prepare the same rows.
static uint64_t sample_key(const gs_setup *setup) {
    return gs_draw(gs_options_hash(&setup->options, GS_CLEAN_OPTIONS),
                   setup->method.features.extraction);
}

uint64_t gs_training_set_checksum(gs_comm *comm, const gs_training_set *sample) {
    const gs_dataset *data = &sample->data;
    uint64_t sum = 0;
    for (int64_t i = 0; i < data->count; i++) {
        const gs_meter *meter = &data->meters[i];
        const uint64_t role = (uint64_t)meter->label * 2 + meter->left_out;
        sum += gs_hash(data->values + i * data->width, (size_t)data->width * sizeof(float),
                       gs_draw(gs_draw(meter->key, meter->group), role));
    }
    gs_sum_u64(comm, &sum, 1);
    return sum;
}

gs_status gs_training_set_cached(gs_job *job, gs_training_set_cache *cache, const gs_setup *setup,
                                 const gs_training_set **sample) {
    const uint64_t key = sample_key(setup);
    if (!cache->pool || cache->key != key) {
        gs_pool_destroy(cache->pool);
        cache->pool = gs_pool_create(cache->parent);
        cache->key = key;
        GS_TRY(gs_training_set_load(job, cache->pool, setup, cache->readings, &cache->sample));
    }
    *sample = cache->sample;
    return GS_OK;
}
