#include "mpi/model/chain.h"

#include "mpi/job/loop.h"
#include "src/base/numeric.h"

enum { ROWS_AT_A_TIME = 16384 };
static const char FINISHED[] = "finished_stages";

// The same rows after a mapper, in a new table that holds them alone.
static gs_rows map_rows(gs_pool *pool, const gs_mapper *mapper, const gs_rows *rows) {
    float *values = GS_NEW(pool, float, rows->count * mapper->columns.steps);
    uint64_t *key = GS_NEW(pool, uint64_t, rows->count);
    for (int64_t i = 0; i < rows->count; i++)
        key[i] = gs_row_key(rows, i);
    mapper->apply(mapper->self, rows, values);
    const gs_table table = {rows->count, mapper->columns.steps, values, &mapper->columns, key, key};
    return gs_all_rows(pool, gs_copy(pool, &table, 1, sizeof table));
}

// Points the training at the stage's output for every row of its table.
static gs_status pass_through(gs_job *job, gs_pool *pool, const gs_stage *stage,
                              const gs_state *model, gs_training *training) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    const gs_table *from = training->train.table;
    gs_mapper *mapper = GS_NEW(pool, gs_mapper, 1);
    GS_TRY(gs_job_agree(job, stage->open(pool, model, from->columns, mapper, &job->error)));
    const gs_rows all = gs_all_rows(pool, from);
    gs_table *to = gs_copy(pool, map_rows(pool, mapper, &all).table, 1, sizeof *to);
    if (stage->map_training_rows)
        stage->map_training_rows(job, training, (float *)to->values);
    to->group = from->group;
    to->target = from->target;
    training->train.table = training->validation.table = training->unlabelled.table =
        training->practice.table = to;
    if (!stage->map_training_rows)
        training->upstream = model;
    return GS_OK;
}

static gs_status fit_stage(gs_job *job, const gs_stage *stage, const char *slot,
                           const gs_training *training, gs_state *model,
                           gs_shared_features *shared) {
    gs_state *kept = shared ? gs_state_group(shared->state, slot) : NULL;
    double seconds = -gs_now();
    if (kept && gs_state_find(kept, "model")) {
        GS_TRY(gs_state_get_real(kept, "seconds", &seconds, &job->error));
        shared->seconds_saved += seconds;
        gs_state_copy(model, slot, gs_state_find(kept, "model"));
        return GS_OK;
    }
    GS_TRY(stage->fit(job, training, gs_state_group(model, slot)));
    if (kept) {
        seconds += gs_now();
        gs_max_f64(job->comm, &seconds, 1);
        gs_state_put_real(kept, "seconds", seconds);
        gs_state_copy(kept, "model", gs_state_find(model, slot));
    }
    return GS_OK;
}

gs_status gs_chain_fit(gs_job *job, const gs_method *method, const gs_training *training,
                       gs_state *model, gs_shared_features *shared) {
    GS_TIMED(job, GS_PHASE_FIT);
    GS_SCRATCH(scratch);
    int64_t finished = 0;
    if (gs_state_find(model, FINISHED))
        GS_TRY(gs_state_get_int(model, FINISHED, 0, method->stage_count, &finished, &job->error));
    gs_training next = *training;
    for (int i = 0; i < method->stage_count && finished < method->stage_count; i++) {
        const bool last = i + 1 == method->stage_count;
        const char *slot = method->slots[i];
        if (i == finished) {
            GS_TRY(gs_pause_point(job));
            GS_TRY(fit_stage(job, method->stages[i], slot, &next, model, last ? NULL : shared));
            gs_state_put_int(model, FINISHED, ++finished);
        }
        if (!last)
            GS_TRY(
                pass_through(job, scratch, method->stages[i], gs_state_find(model, slot), &next));
    }
    return GS_OK;
}

void gs_chain_seal(gs_state *model) {
    gs_state_remove(model, FINISHED);
}

gs_status gs_chain_open(gs_pool *pool, const gs_method *method, const gs_state *model,
                        const gs_columns *inputs, gs_chain *chain, gs_error *error) {
    chain->count = method->stage_count;
    for (int i = 0; i < chain->count; i++) {
        const gs_state *slot;
        GS_TRY(gs_state_get(model, method->slots[i], GS_GROUP, GS_ANY, GS_ANY, &slot, error));
        GS_TRY(method->stages[i]->open(pool, slot, inputs, &chain->mappers[i], error));
        inputs = &chain->mappers[i].columns;
    }
    return inputs->steps == 1 ? GS_OK : GS_FAIL(error, "its classifier gives no single score");
}

gs_rows gs_chain_features(gs_pool *pool, const gs_chain *chain, const gs_rows *rows) {
    gs_rows features = *rows;
    for (int i = 0; i + 1 < chain->count; i++)
        features = map_rows(pool, &chain->mappers[i], &features);
    return features;
}

// Into `log_odds` or, if that is null, into `parts`.
static void score_in_blocks(const gs_chain *chain, const gs_rows *rows, float *log_odds,
                            gs_part_scores *parts) {
    const gs_mapper *classifier = &chain->mappers[chain->count - 1];
    for (int64_t first = 0; first < rows->count; first += ROWS_AT_A_TIME) {
        GS_SCRATCH(scratch);
        const gs_rows part =
            gs_rows_slice(rows, first, gs_min(ROWS_AT_A_TIME, rows->count - first));
        const gs_rows features = gs_chain_features(scratch, chain, &part);
        if (log_odds)
            classifier->apply(classifier->self, &features, log_odds + first);
        else
            classifier->apply_parts(classifier->self, &features, parts + first);
    }
}

void gs_chain_score(const gs_chain *chain, const gs_rows *rows, float *log_odds) {
    score_in_blocks(chain, rows, log_odds, NULL);
}

void gs_chain_score_parts(const gs_chain *chain, const gs_rows *rows, gs_part_scores *scores) {
    for (int64_t i = 0; i < rows->count; i++)
        scores[i] = (gs_part_scores){gs_row_key(rows, i), .thief = gs_is_thief(rows, i)};
    score_in_blocks(chain, rows, NULL, scores);
}
