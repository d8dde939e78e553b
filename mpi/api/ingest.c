#include "mpi/api/data_output.h"
#include "mpi/api/result.h"
#include "mpi/data/sorted_source.h"
#include "mpi/input/labels.h"

typedef struct {
    const char *output;
} ingest_options;

static const gs_option own_options[] = {
    GS_OUTPUT_OPTION(offsetof(ingest_options, output), GS_WRITES_DATA_SET), {0}};

// A label without its date would let a model learn from the readings after a repair.
static gs_status keep_dates(gs_call *call, const char *output, gs_outline *outline) {
    gs_job *job = call->job;
    const gs_input_options *options = &call->options.input;
    if (options->label_dates == GS_IGNORE_DATES)
        return GS_OK;
    gs_directory *labels = GS_NEW(call->pool, gs_directory, 1);
    GS_TRY(gs_labels_read(job, call->pool, options, labels));
    const gs_label_counts counts = gs_labels_tidy(job->comm, labels);
    if (counts.inspections && output && gs_is_table_name(output))
        return GS_FAIL(&job->error,
                       "%s: a table of readings has no place for the dates of the inspections in "
                       "%s; write a data set (.h5), or give --label-dates ignore to keep only "
                       "whether each meter was ever caught",
                       output, gs_label_table(options));
    if (counts.inspections)
        gs_put_count(call->result, "inspections", counts.inspections);
    outline->inspections = counts.dated ? labels : NULL;
    return GS_OK;
}

static gs_status ingest(gs_call *call) {
    const ingest_options *own = call->own;
    gs_outline outline = {0};
    GS_TRY(keep_dates(call, own->output, &outline));
    gs_source input, sorted;
    GS_TRY(gs_input_open_unjudged(call->job, call->pool, &call->options, &call->input, &input));
    outline.registers = input.has_ends;
    // Sorting the meters finds repeats, and gives the file one order whatever the input's.
    GS_TRY(gs_source_sort(call->job, call->pool, &input, call->options.input.scratch,
                          gs_outline_block, &outline, &sorted));
    return gs_call_add_data_set(call, &sorted, &outline, own->output);
}

const gs_operation gs_ingest_operation = {
    .name = "ingest",
    .groups = GS_INPUT_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(ingest_options),
    .run = ingest,
};
