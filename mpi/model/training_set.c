#include "mpi/model/training_set.h"

#include "mpi/model/gap_check.h"
#include "mpi/model/row_weights.h"
#include "mpi/stats/strata.h"
#include "src/base/random.h"

#include <inttypes.h>

enum { REAL_ROWS = 1 << GS_METER_ROW | 1 << GS_INSPECTION_ROW };
// With fewer of a class, real labels cannot even say what injected theft is worth.
enum { FEWEST_THIEVES = 15, FEWEST_HONEST = 5 };

static gs_rows select_rows(gs_pool *pool, const gs_training_set *set, unsigned kinds,
                           bool labelled) {
    int64_t *index = GS_NEW(pool, int64_t, set->data.count), count = 0;
    for (int64_t i = 0; i < set->data.count; i++) {
        const gs_meter *meter = &set->data.meters[i];
        if (!meter->too_sparse && kinds >> meter->row_kind & 1 &&
            (meter->label != GS_UNKNOWN) == labelled)
            index[count++] = i;
    }
    return (gs_rows){&set->table, gs_resize(pool, index, count, sizeof *index), count};
}

static gs_status require_both_classes(gs_job *job, const gs_training_set *set) {
    const gs_census *census = &set->census;
    const char *name = set->readings->name;
    const int64_t labelled = census->meters - census->unlabelled;
    if (!labelled)
        return GS_FAIL(&job->error,
                       "%s: no meter has a label; give them with --labels or --label-column", name);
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

static void choose_what_to_learn_from(gs_comm *comm, gs_pool *pool, bool inspected,
                                      gs_training_set *set) {
    int64_t classes[2];
    gs_count_classes(comm, &set->labelled, classes);
    set->learned_from = inspected ? GS_FROM_INSPECTIONS : GS_FROM_LABELS;
    if (classes[GS_THIEF] >= FEWEST_THIEVES && classes[GS_HONEST] >= FEWEST_HONEST)
        return;
    if (classes[GS_THIEF] < FEWEST_THIEVES ||
        gs_total(comm, set->controls.count) < FEWEST_THIEVES) {
        set->learned_from = GS_FROM_PRACTICE;
        set->labelled = set->practice;
        return;
    }
    set->learned_from = GS_FROM_THIEVES;
    for (int64_t i = 0; i < set->controls.count; i++)
        set->data.meters[set->controls.index[i]].label = GS_HONEST;
    set->labelled = select_rows(pool, set, REAL_ROWS | 1 << GS_CONTROL_ROW, true);
}

static gs_status load(gs_job *job, gs_pool *pool, const gs_setup *setup, gs_practice practice,
                      gs_training_set *set) {
    const gs_source *readings = set->readings;
    set->recipe = gs_state_create(pool);
    gs_source *watched = gs_copy(pool, readings, 1, sizeof *readings);
    set->gaps = gs_gap_watch_begin(pool, watched);
    gs_prepared *prepared = GS_NEW(pool, gs_prepared, 1);
    GS_TRY(gs_prepare_training(job, pool, &setup->options, setup->method.features.extraction,
                               practice, watched, set->recipe, prepared));
    GS_TRY(gs_dataset_collect(job, pool, &prepared->rows, &set->data));
    set->table = gs_dataset_table(pool, &set->data);
    set->labelled = select_rows(pool, set, REAL_ROWS, true);
    set->labelled = gs_repeat_by_weight(pool, job->comm, &set->data, &set->labelled,
                                        setup->options.common.seed);
    set->unlabelled = select_rows(pool, set, 1 << GS_METER_ROW, false);
    set->controls = select_rows(pool, set, 1 << GS_CONTROL_ROW, false);
    set->practice = select_rows(pool, set, 1 << GS_PRACTICE_ROW, true);
    if (gs_is_as_of(set->recipe)) {
        set->census = prepared->population.census;
        choose_what_to_learn_from(job->comm, pool, prepared->book.inspections, set);
    } else {
        gs_census_add(&set->census, &readings->calendar, set->data.meters, set->data.count);
        gs_census_finish(job->comm, &set->census, &readings->calendar);
    }
    return GS_OK;
}

// Whether the labels fall short, and injected theft could stand in for them.
static bool lacks_practice(const gs_setup *setup, gs_practice tried, const gs_training_set *set) {
    const gs_census *census = &set->census;
    if (gs_is_as_of(set->recipe))
        return set->learned_from == GS_FROM_PRACTICE && tried == GS_NO_PRACTICE;
    return (!census->thieves || census->thieves == census->meters - census->unlabelled) &&
           census->thieves < census->meters && set->readings->calendar.kind != GS_NAMED_COLUMNS &&
           setup->method.features.extraction != GS_INDICATORS;
}

gs_status gs_training_set_load(gs_job *job, gs_pool *pool, const gs_setup *setup,
                               const gs_source *readings, gs_training_set **loaded) {
    const double start = gs_now();
    gs_training_set *set = *loaded = GS_NEW(pool, gs_training_set, 1);
    set->readings = readings;
    const gs_practice wanted =
        setup->method.classifier->traits & GS_PRACTISES ? GS_PRACTICE_IF_AS_OF : GS_NO_PRACTICE;
    gs_pool *first_try = gs_pool_create(pool);
    GS_TRY(load(job, first_try, setup, wanted, set));
    if (lacks_practice(setup, wanted, set)) {
        gs_pool_destroy(first_try);
        *set = (gs_training_set){readings};
        GS_TRY(load(job, pool, setup, GS_PRACTICE_ALWAYS, set));
    }
    set->seconds = gs_now() - start;
    return gs_is_as_of(set->recipe) && gs_any(job->comm, set->labelled.count)
               ? GS_OK
               : require_both_classes(job, set);
}

// Equal for setups that prepare the same rows.
static uint64_t set_key(const gs_setup *setup) {
    return gs_draw(gs_options_hash(&setup->options, GS_CLEAN_OPTIONS),
                   setup->method.features.extraction * 2 +
                       !!(setup->method.classifier->traits & GS_PRACTISES));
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
