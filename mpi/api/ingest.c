#include "mpi/api/data_output.h"
#include "mpi/data/sorted_source.h"
#include "mpi/input/labels.h"

typedef struct {
    const char *output;
} ingest_options;

static const gs_option own_options[] = {
    GS_OUTPUT_OPTION(offsetof(ingest_options, output), GS_WRITES_DATA_SET), {0}};

typedef struct {
    gs_outline outline;
    gs_pool *pool;
    uint64_t *labelled; // the keys of this rank's meters that have a label
    int64_t count, capacity;
    bool has_inspections;
} first_pass;

static gs_status survey_block(gs_job *job, void *self, gs_block *block) {
    first_pass *seen = self;
    seen->labelled = gs_reserve(seen->pool, seen->labelled, &seen->capacity,
                                seen->count + block->count, sizeof *seen->labelled);
    for (int64_t i = 0; i < block->count; i++) {
        seen->has_inspections |= block->meters[i].day != 0;
        if (block->meters[i].label != GS_UNKNOWN)
            seen->labelled[seen->count++] = block->meters[i].key;
    }
    return gs_outline_block(job, &seen->outline, block);
}

// A label without its date would let a model learn from the readings after a repair.
static gs_status keep_inspections(gs_call *call, const char *output, first_pass *seen) {
    gs_job *job = call->job;
    const gs_input_options *options = &call->options.input;
    if (output && gs_is_table_name(output))
        return GS_FAIL(&job->error,
                       "%s: a table of readings has no place for the dates of the inspections in "
                       "%s; write a data set (.h5), or give --label-dates ignore to keep only "
                       "whether each meter was ever caught",
                       output, options->labels);
    gs_directory *kept = GS_NEW(call->pool, gs_directory, 1);
    seen->outline.inspections = kept;
    return gs_labels_of_meters(job, call->pool, options, seen->labelled, seen->count, kept);
}

static gs_status ingest(gs_call *call) {
    const ingest_options *own = call->own;
    gs_source input;
    GS_TRY(gs_input_open_unjudged(call->job, call->pool, &call->options, &call->input, &input));
    // Sorting the meters finds repeats, and gives the file one order whatever the input's.
    gs_source sorted;
    first_pass seen = {.outline.registers = input.has_ends, .pool = call->pool};
    GS_TRY(gs_source_sort(call->job, call->pool, &input, call->options.input.scratch, survey_block,
                          &seen, &sorted));
    if (gs_any(call->job->comm, seen.has_inspections))
        GS_TRY(keep_inspections(call, own->output, &seen));
    return gs_call_add_data_set(call, &sorted, &seen.outline, own->output);
}

const gs_operation gs_ingest_operation = {
    .name = "ingest",
    .groups = GS_INPUT_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(ingest_options),
    .run = ingest,
};
