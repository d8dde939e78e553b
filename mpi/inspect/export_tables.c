#include "mpi/inspect/export.h"
#include "mpi/model/explainer.h"

#include <string.h>

typedef struct {
    gs_pool *pool;
    const gs_source *rows;
    const gs_chain *chain;
    const gs_explainer *explainer; // null for the features themselves
    int64_t width, capacity;
    float *values;
} exporter;

static void explain_rows(const exporter *with, const gs_rows *inputs) {
    GS_SCRATCH(scratch);
    const gs_mapper *classifier = &with->chain->mappers[with->chain->count - 1];
    float *log_odds = GS_NEW(scratch, float, inputs->count), *out = with->values;
    classifier->apply(classifier->self, inputs, log_odds);
    const double *contribution = gs_explain(scratch, with->explainer, inputs);
    for (int64_t i = 0; i < inputs->count; i++)
        for (int64_t column = 0; column < with->width; column++)
            *out++ = column ? (float)*contribution++ : log_odds[i];
}

static gs_status export_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_SCORE);
    GS_SCRATCH(scratch);
    exporter *with = self;
    const gs_table table = gs_block_table(scratch, with->rows, block);
    const gs_rows all = gs_all_rows(scratch, &table);
    const gs_rows inputs = gs_chain_features(scratch, with->chain, &all);
    const size_t row_size = (size_t)with->width * sizeof(float);
    with->values = gs_reserve(with->pool, with->values, &with->capacity, block->count, row_size);
    if (with->explainer)
        explain_rows(with, &inputs);
    else
        for (int64_t i = 0; i < block->count; i++)
            memcpy(with->values + i * with->width, gs_row(&inputs, i), row_size);
    block->values = with->values;
    return GS_OK;
}

static void fill_row(const void *self, int64_t row, gs_pool *pool, gs_result_cell *cells) {
    (void)pool;
    const gs_dataset *data = self;
    cells[0].text = data->meters[row].id;
    for (int64_t f = 0; f < data->width; f++)
        cells[f + 1].number = data->values[row * data->width + f];
}

static const gs_result_column *name_columns(gs_pool *pool, const gs_columns *inputs,
                                            bool explained) {
    gs_result_column *columns = GS_NEW(pool, gs_result_column, inputs->steps + 3), *next = columns;
    *next++ = (gs_result_column){"meter_id", GS_TEXT_CELLS};
    if (explained)
        *next++ = (gs_result_column){"log_odds", GS_SHORTEST_FLOAT};
    for (int64_t f = 0; f < inputs->steps; f++)
        *next++ = (gs_result_column){gs_column_name(pool, inputs, f), GS_SHORTEST_FLOAT};
    *next = (gs_result_column){"bias", GS_SHORTEST_FLOAT};
    return columns;
}

static gs_status export_table(gs_job *job, gs_pool *pool, const gs_scoring *scoring, int number,
                              const gs_explainer *explainer, gs_result_table *table) {
    GS_SCRATCH(scratch);
    const gs_columns *inputs = gs_classifier_inputs(scoring->model, number);
    exporter with = {scratch, &scoring->rows, &scoring->model->chains[number], explainer,
                     inputs->steps + (explainer ? 2 : 0)};
    gs_source exported = gs_source_filter(scratch, &scoring->rows, export_block, &with);
    exported.width = with.width;
    gs_dataset *data = GS_NEW(pool, gs_dataset, 1);
    GS_TRY(gs_dataset_gather(job, pool, &exported, data));
    *table = (gs_result_table){explainer ? "contributions" : "features",
                               name_columns(pool, inputs, explainer),
                               data->width + 1,
                               data->count,
                               data,
                               fill_row};
    return GS_OK;
}

gs_status gs_export_features(gs_job *job, gs_pool *pool, const gs_scoring *scoring, int number,
                             gs_result_table *table) {
    return export_table(job, pool, scoring, number, NULL, table);
}

gs_status gs_export_contributions(gs_job *job, gs_pool *pool, const gs_scoring *scoring, int number,
                                  gs_result_table *table) {
    GS_SCRATCH(scratch);
    const gs_model *model = scoring->model;
    const gs_method *method = &model->setup.method;
    gs_explainer explainer;
    GS_TRY(gs_explainer_open(scratch, model, number, &explainer, &job->error));
    if (!explainer.count)
        return GS_FAIL(&job->error,
                       "%s: its classifier is %s, and contributions need boosted trees or a "
                       "forest; train with --method %s+gbdt",
                       model->path, method->classifier->name, method->features.name);
    return export_table(job, pool, scoring, number, &explainer, table);
}
