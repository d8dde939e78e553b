#include "mpi/model/scoring.h"

#include "mpi/model/level_check.h"

#include <math.h>

typedef struct {
    const gs_model *model;
    gs_source rows;
    gs_pool *pool;
    gs_verdict *verdicts;
    int64_t capacity;
} scorer;

static gs_status next_of_feed(gs_job *job, void *self, gs_block *block) {
    return gs_source_next(job, ((const gs_scoring *)self)->feed, block);
}

static gs_status rewind_feed(gs_job *job, void *self) {
    return gs_source_rewind(job, ((const gs_scoring *)self)->feed);
}

static gs_status find_judged_period(gs_pool *pool, gs_scoring *scoring, gs_error *error) {
    const gs_columns *given = &scoring->readings.calendar;
    gs_columns learned;
    GS_TRY(
        gs_columns_load(pool, gs_state_find(scoring->model->recipe, "calendar"), &learned, error));
    scoring->judged = *given;
    if (given->kind != GS_NAMED_COLUMNS && given->steps > learned.steps &&
        !gs_is_as_of(scoring->model->recipe)) {
        scoring->judged.start = gs_step_time(given, given->steps - learned.steps);
        scoring->judged.steps = learned.steps;
    }
    return GS_OK;
}

gs_status gs_scoring_open(gs_job *job, gs_pool *pool, const gs_model *model,
                          const gs_source *readings, unsigned kinds, gs_scoring **opened) {
    gs_scoring *scoring = *opened = GS_NEW(pool, gs_scoring, 1);
    *scoring = (gs_scoring){model, *readings, .feed = &scoring->readings};
    gs_source fed = *readings;
    fed.self = scoring;
    fed.next = next_of_feed;
    fed.rewind = rewind_feed;
    const gs_extraction extraction = model->setup.method.features.extraction;
    GS_TRY(gs_prepare_open(job, pool, &model->setup.options, extraction, model->recipe, &fed, kinds,
                           &scoring->prepared));
    if (scoring->prepared.rows.calendar.steps != model->columns.steps)
        return GS_FAIL(&job->error, "%s: it is damaged: its recipe does not give its columns",
                       model->path);
    scoring->rows = gs_source_to_owners(pool, &scoring->prepared.rows);
    return find_judged_period(pool, scoring, &job->error);
}

gs_status gs_scoring_open_input(gs_job *job, gs_pool *pool, const gs_model *model,
                                const gs_input *input, unsigned kinds, gs_scoring **opened) {
    gs_columns calendar;
    GS_TRY(gs_columns_load(pool, gs_state_find(model->recipe, "calendar"), &calendar, &job->error));
    const gs_learned_input learned = {
        .registers = gs_state_find(gs_state_find(model->state, "training"), "cumulative"),
        .months = calendar.kind == GS_STEP_MONTHS};
    gs_source readings;
    GS_TRY(gs_input_open_for_model(job, pool, &model->setup.options, input, learned, &readings));
    GS_TRY(gs_prepare_step(job, pool, model->recipe, &readings));
    return gs_scoring_open(job, pool, model, &readings, kinds, opened);
}

gs_table gs_block_table(gs_pool *pool, const gs_source *rows, const gs_block *block) {
    const gs_dataset data = {.width = rows->width,
                             .count = block->count,
                             .meters = block->meters,
                             .values = block->values};
    gs_table table = gs_dataset_table(pool, &data);
    table.columns = &rows->calendar;
    table.target = NULL;
    return table;
}

static void add_one_model(const gs_model *model, int number, const gs_table *table,
                          const gs_meter *meters, gs_verdict *verdicts) {
    GS_SCRATCH(scratch);
    int64_t *index = GS_NEW(scratch, int64_t, table->count), count = 0;
    for (int64_t i = 0; i < table->count; i++)
        if (!isnan(verdicts[i].probability) && gs_takes_part(verdicts[i].scored_by, number))
            index[count++] = i;
    float *log_odds = GS_NEW(scratch, float, count);
    gs_chain_score(&model->chains[number], &(gs_rows){table, index, count}, log_odds);
    for (int64_t i = 0; i < count; i++)
        verdicts[index[i]].probability +=
            gs_calibrate(&model->calibrations[number], log_odds[i], meters[index[i]].cause);
}

static gs_status score_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_SCORE);
    GS_SCRATCH(scratch);
    scorer *work = self;
    const gs_model *model = work->model;
    const gs_table table = gs_block_table(scratch, &work->rows, block);
    gs_verdict *verdicts = work->verdicts =
        gs_reserve(work->pool, work->verdicts, &work->capacity, block->count, sizeof *verdicts);
    for (int64_t i = 0; i < block->count; i++)
        verdicts[i] = (gs_verdict){block->meters[i].too_sparse ? NAN : 0,
                                   gs_model_fold_for(model, table.group[i]), false};
    for (int k = 0; k < model->count; k++)
        add_one_model(model, k, &table, block->meters, verdicts);
    for (gs_verdict *verdict = verdicts; verdict < verdicts + block->count; verdict++) {
        const bool mean = verdict->scored_by >= GS_SEEN_BY_ALL;
        verdict->probability /= mean ? model->count : 1;
        verdict->flagged =
            verdict->probability >=
            (mean ? model->threshold : model->calibrations[verdict->scored_by].threshold);
    }
    block->values = (float *)verdicts;
    return GS_OK;
}

gs_source gs_verdict_source(gs_pool *pool, const gs_model *model, const gs_source *rows) {
    scorer *work = GS_NEW(pool, scorer, 1);
    *work = (scorer){model, *rows, pool};
    gs_source verdicts = gs_source_filter(pool, rows, score_block, work);
    verdicts.width = sizeof(gs_verdict) / sizeof(float);
    return verdicts;
}

// A model that keeps no list of its meters can have seen some of these only if they are much the
// same population. Where some have labels, it was trained on those at most.
static void clear_unseen(gs_comm *comm, const gs_model *model, gs_scores *scores) {
    const gs_meter *meters = scores->data.meters;
    const bool by_label = scores->census.unlabelled < scores->census.meters;
    gs_sketch sketch = {0};
    for (int64_t i = 0, last = -1; i < scores->data.count; i++)
        if ((!by_label || meters[i].label != GS_UNKNOWN) &&
            (last < 0 || meters[last].group != meters[i].group))
            gs_sketch_add(&sketch, meters[last = i].group);
    const bool same = gs_sketch_matches(comm, &sketch, model->state);
    for (int64_t i = 0; i < scores->data.count; i++)
        if (scores->verdicts[i].scored_by == GS_SEEN_BY_ALL &&
            (!same || (by_label && meters[i].label == GS_UNKNOWN)))
            scores->verdicts[i].scored_by = GS_UNKNOWN_METER;
}

gs_status gs_scores_gather(gs_job *job, gs_pool *pool, const gs_scoring *scoring,
                           const gs_source *verdicts, gs_scores *scores) {
    const gs_model *model = scoring->model;
    const gs_columns *calendar = &scoring->readings.calendar;
    *scores = (gs_scores){.level_factor = NAN};
    GS_TRY(gs_dataset_gather(job, pool, verdicts, &scores->data));
    scores->verdicts = (void *)scores->data.values;
    gs_census_add(&scores->census, calendar, scores->data.meters, scores->data.count);
    gs_census_finish(job->comm, &scores->census, calendar);
    if (!model->known && (!model->rule || model->count == 1))
        clear_unseen(job->comm, model, scores);
    if (calendar->kind == GS_NAMED_COLUMNS)
        return GS_OK;
    return gs_level_check(job, model, &scores->data, scoring->readings.name, &scores->level_factor);
}
