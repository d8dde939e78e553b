#include "mpi/api/data_output.h"
#include "mpi/data/dataset.h"
#include "mpi/model/sizing.h"

typedef struct {
    const char *output;
} ingest_options;

static const gs_option own_options[] = {
    GS_OUTPUT_OPTION(offsetof(ingest_options, output), GS_WRITES_DATA_SET), {0}};

static gs_status ingest(gs_call *call) {
    const ingest_options *own = call->own;
    gs_source input;
    GS_TRY(gs_input_open_unjudged(call->job, call->pool, &call->options, &call->input, &input));
    GS_TRY(gs_size_holding(call->job, call->pool, &input));
    // Collecting the meters finds repeats, and gives the file one order whatever the input's.
    gs_dataset data;
    GS_TRY(gs_dataset_collect(call->job, call->pool, &input, &data));
    const gs_source sorted = gs_dataset_source(call->pool, &data, input.name);
    return gs_call_add_data_set(call, &sorted, NULL, own->output);
}

const gs_operation gs_ingest_operation = {
    .name = "ingest",
    .groups = GS_INPUT_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(ingest_options),
    .run = ingest,
};
