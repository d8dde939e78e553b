#include "jobs/sizing.h"
#include "jobs/written.h"
#include "mpi/data/dataset.h"
#include "mpi/input/input.h"

static gs_status ingest(gs_call *call) {
    gs_source input;
    GS_TRY(gs_input_open_unjudged(call->job, call->pool, &call->options,
                                  &(gs_input){call->arguments, call->argument_count}, &input));
    GS_TRY(gs_size_holding(call, &input));
    // Collecting the meters finds repeats, and gives the file one order whatever the input's.
    gs_dataset data;
    GS_TRY(gs_dataset_collect(call->job, call->pool, &input, &data));
    const gs_source sorted = gs_dataset_source(call->pool, &data, input.name);
    return gs_write_output_data(call, &sorted, NULL);
}

const gs_command gs_ingest_command = {
    .name = "ingest",
    .arguments = "INPUT...",
    .summary = "Check exported readings, and save them as one data set.",
    .least_arguments = 1,
    .most_arguments = GS_ANY,
    .groups = GS_OUTPUT_OPTIONS | GS_INPUT_OPTIONS,
    .run = ingest,
};
