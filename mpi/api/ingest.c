#include "mpi/api/data_output.h"
#include "mpi/data/sorted_source.h"

typedef struct {
    const char *output;
} ingest_options;

static const gs_option own_options[] = {
    GS_OUTPUT_OPTION(offsetof(ingest_options, output), GS_WRITES_DATA_SET), {0}};

typedef struct {
    gs_outline outline;
    bool has_inspections;
} first_pass;

static gs_status survey_block(gs_job *job, void *self, gs_block *block) {
    first_pass *seen = self;
    for (int64_t i = 0; i < block->count; i++)
        seen->has_inspections |= block->meters[i].day != 0;
    return gs_outline_block(job, &seen->outline, block);
}

static gs_status ingest(gs_call *call) {
    const ingest_options *own = call->own;
    gs_source input;
    GS_TRY(gs_input_open_unjudged(call->job, call->pool, &call->options, &call->input, &input));
    // Sorting the meters finds repeats, and gives the file one order whatever the input's.
    gs_source sorted;
    first_pass seen = {.outline.registers = input.has_ends};
    GS_TRY(gs_source_sort(call->job, call->pool, &input, call->options.input.scratch, survey_block,
                          &seen, &sorted));
    if (gs_any(call->job->comm, seen.has_inspections))
        gs_warn(call->job,
                "A data set holds labels, but no dates of inspections. Give --labels to train and "
                "score too, so that each inspection sees only the readings before it.");
    return gs_call_add_data_set(call, &sorted, &seen.outline, own->output);
}

const gs_operation gs_ingest_operation = {
    .name = "ingest",
    .groups = GS_INPUT_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(ingest_options),
    .run = ingest,
};
