#include "data/dataset.h"
#include "input/input.h"
#include "result.h"
#include "store/dataset_writer.h"

#include <inttypes.h>

// Collecting the meters finds repeats, and gives the file one order whatever the input's.
static gs_status collect(gs_call *call, gs_source *sorted) {
    gs_source input;
    GS_TRY(gs_input_open(call->job, call->pool, &call->options, call->arguments,
                         call->argument_count, &input));
    gs_dataset *data = GS_NEW(call->pool, gs_dataset, 1);
    GS_TRY(gs_dataset_collect(call->job, call->pool, &input, data));
    *sorted = gs_dataset_source(call->pool, data, input.name);
    return GS_OK;
}

static gs_status ingest(gs_call *call) {
    const char *path = call->options.output.path;
    gs_source source;
    GS_TRY(collect(call, &source));
    gs_census census;
    GS_TRY(gs_dataset_write(call->job, path, &source, NULL, &census));
    gs_result_census(call, &census, &source.calendar);
    gs_result_checksum(call, census.checksum);
    gs_print(call->job, "%s: %" PRId64 " meters (%" PRId64 " thieves), %s, checksum %s", path,
             census.meters, census.thieves, gs_calendar_describe(call->pool, &source.calendar),
             gs_format_checksum(census.checksum).text);
    return GS_OK;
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
