#include "mpi/store/dataset_csv.h"

#include "mpi/files/text_file.h"
#include "src/text/number.h"

#include <inttypes.h>

typedef struct {
    gs_text_file *file;
    const gs_columns *calendar;
    const gs_outline *outline;
    gs_text text;
    gs_census *census;
} writing;

static void add_header(writing *out) {
    GS_SCRATCH(scratch);
    const gs_outline *outline = out->outline;
    gs_text_add(&out->text, "meter_id%s%s%s%s", outline->labels ? ",label" : "",
                outline->groups ? ",group_key" : "", outline->areas ? ",area_key" : "",
                outline->injected_theft ? ",injected_attack,injected_onset,injected_kwh" : "");
    for (int64_t t = 0; t < out->calendar->steps; t++) {
        gs_text_append(&out->text, ",", 1);
        gs_text_add_cell(&out->text, gs_column_name(scratch, out->calendar, t));
    }
    gs_text_append(&out->text, "\n", 1);
}

static const char *kinds_of_columns(gs_pool *pool, const writing *out) {
    const gs_outline *outline = out->outline;
    gs_text kinds = {.pool = pool};
    gs_text_add(&kinds, "t%s%s%s%s", outline->labels ? "w" : "", outline->groups ? "t" : "",
                outline->areas ? "t" : "", outline->injected_theft ? "wwr" : "");
    for (int64_t t = 0; t < out->calendar->steps; t++)
        gs_text_append(&kinds, "r", 1);
    return kinds.bytes;
}

static void add_row(writing *out, const gs_meter *meter, const float *values) {
    gs_text *text = &out->text;
    gs_text_add_cell(text, meter->id);
    if (out->outline->labels)
        gs_text_add(text, meter->label == GS_UNKNOWN ? "," : ",%d", meter->label);
    if (out->outline->groups)
        gs_text_add(text, ",#%016" PRIx64, meter->group);
    if (out->outline->areas)
        gs_text_add(text, ",#%016" PRIx64, meter->area);
    if (out->outline->injected_theft) {
        gs_text_add(text, ",%d,%d,", meter->attack, meter->onset);
        gs_text_add_float(text, meter->stolen_kwh);
    }
    for (int64_t t = 0; t < out->calendar->steps; t++) {
        gs_text_append(text, ",", 1);
        gs_text_add_float(text, values[t]);
    }
    gs_text_append(text, "\n", 1);
}

static gs_status write_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_WRITE);
    writing *out = self;
    for (int64_t i = 0; i < block->count; i++)
        add_row(out, &block->meters[i], block->values + i * out->calendar->steps);
    gs_census_add(out->census, out->calendar, block->meters, block->count);
    return gs_text_file_append(job, out->file, &out->text);
}

gs_status gs_dataset_write_csv(gs_job *job, const char *path, const gs_source *source,
                               const gs_outline *outline, gs_census *census) {
    GS_SCRATCH(scratch);
    writing out = {
        .calendar = &source->calendar, .outline = outline, .text.pool = scratch, .census = census};
    GS_TRY(gs_text_file_begin(job, scratch, path, &out.file));
    gs_text_file_set_kinds(out.file, kinds_of_columns(scratch, &out));
    if (job->comm->rank == 0)
        add_header(&out);
    GS_TRY(gs_source_scan(job, source, write_block, &out));
    gs_census_finish(job->comm, census, &source->calendar);
    return gs_text_file_commit(job, out.file);
}
