#include "mpi/model/training_set.h"

#include "mpi/model/gap_check.h"
#include "src/base/random.h"

#include <inttypes.h>

static gs_rows rows_with_enough_data(gs_pool *pool, const gs_training_set *set, bool labelled) {
    int64_t *index = GS_NEW(pool, int64_t, set->data.count), count = 0;
    for (int64_t i = 0; i < set->data.count; i++) {
        const gs_meter *meter = &set->data.meters[i];
        if (!meter->too_sparse && (meter->label != GS_UNKNOWN) == labelled)
            index[count++] = i;
    }
    return (gs_rows){&set->table, index, count};
}

static gs_status require_both_classes(gs_job *job, const gs_training_set *set) {
    const gs_census *census = &set->census;
    const char *name = set->readings->name;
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
    gs_training_set *set = *loaded = GS_NEW(pool, gs_training_set, 1);
    const gs_extraction extraction = setup->method.features.extraction;
    const double start = gs_now();
    set->readings = readings;
    set->recipe = gs_state_create(pool);
    GS_TRY(gs_prepare_fit(job, &setup->options, extraction, readings, set->recipe));
    gs_source watched = *readings, rows;
    set->gaps = gs_gap_watch_begin(pool, &watched);
    GS_TRY(gs_prepare_open(job, pool, &setup->options, extraction, set->recipe,
                           gs_copy(pool, &watched, 1, sizeof watched), &rows));
    GS_TRY(gs_dataset_collect(job, pool, &rows, &set->data));
    gs_census_add(&set->census, &readings->calendar, set->data.meters, set->data.count);
    gs_census_finish(job->comm, &set->census, &readings->calendar);
    set->table = gs_dataset_table(pool, &set->data);
    set->labelled = rows_with_enough_data(pool, set, true);
    set->unlabelled = rows_with_enough_data(pool, set, false);
    set->seconds = gs_now() - start;
    return require_both_classes(job, set);
}

// Equal for setups that prepare the same rows.
static uint64_t set_key(const gs_setup *setup) {
    return gs_draw(gs_options_hash(&setup->options, GS_CLEAN_OPTIONS),
                   setup->method.features.extraction);
}

uint64_t gs_training_set_checksum(gs_comm *comm, const gs_training_set *set) {
    const gs_dataset *data = &set->data;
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
                                 const gs_training_set **set) {
    const uint64_t key = set_key(setup);
    if (!cache->pool || cache->key != key) {
        gs_pool_destroy(cache->pool);
        cache->pool = gs_pool_create(cache->parent);
        cache->key = key;
        GS_TRY(gs_training_set_load(job, cache->pool, setup, cache->readings, &cache->set));
    }
    *set = cache->set;
    return GS_OK;
}
