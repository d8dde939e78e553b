#include "mpi/files/text_rows.h"
#include "mpi/inspect/export.h"
#include "mpi/model/explainer.h"
#include "src/text/number.h"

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

static void add_row(const void *self, int64_t row, gs_text *text) {
    const gs_dataset *data = self;
    gs_text_add_cell(text, data->meters[row].id);
    for (int64_t f = 0; f < data->width; f++) {
        gs_text_append(text, ",", 1);
        gs_text_add_float(text, data->values[row * data->width + f]);
    }
    gs_text_append(text, "\n", 1);
}

static const char *header_of(gs_pool *pool, const gs_columns *inputs, bool explained) {
    gs_text header = {.pool = pool};
    gs_text_add(&header, "meter_id%s", explained ? ",log_odds" : "");
    for (int64_t f = 0; f < inputs->steps; f++) {
        gs_text_add(&header, ",");
        gs_text_add_cell(&header, gs_column_name(pool, inputs, f));
    }
    gs_text_add(&header, "%s\n", explained ? ",bias" : "");
    return header.bytes;
}

static gs_status export_table(gs_job *job, const char *path, const gs_scoring *scoring, int number,
                              const gs_explainer *explainer) {
    GS_SCRATCH(scratch);
    const gs_columns *inputs = gs_classifier_inputs(scoring->model, number);
    exporter with = {scratch, &scoring->rows, &scoring->model->chains[number], explainer,
                     inputs->steps + (explainer ? 2 : 0)};
    gs_source exported = gs_source_filter(scratch, &scoring->rows, export_block, &with);
    exported.width = with.width;
    gs_dataset data;
    GS_TRY(gs_dataset_gather(job, scratch, &exported, &data));
    return gs_write_rows(job, path, header_of(scratch, inputs, explainer), data.count, add_row,
                         &data);
}

gs_status gs_export_features(gs_job *job, const char *path, const gs_scoring *scoring, int number) {
    return export_table(job, path, scoring, number, NULL);
}

gs_status gs_export_contributions(gs_job *job, const char *path, const gs_scoring *scoring,
                                  int number) {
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
    return export_table(job, path, scoring, number, &explainer);
}
