#include "mpi/api/data_output.h"
#include "mpi/data/sorted_source.h"

typedef struct {
    const char *output;
} ingest_options;

static const gs_option own_options[] = {
    GS_OUTPUT_OPTION(offsetof(ingest_options, output), GS_WRITES_DATA_SET), {0}};

static gs_status ingest(gs_call *call) {
    const ingest_options *own = call->own;
    gs_source input;
    GS_TRY(gs_input_open_unjudged(call->job, call->pool, &call->options, &call->input, &input));
    // Sorting the meters finds repeats, and gives the file one order whatever the input's.
    gs_source sorted;
    gs_outline outline = {.registers = input.has_ends};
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
