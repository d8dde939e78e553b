#include "jobs/written.h"

#include "jobs/result.h"

#include <inttypes.h>

gs_status gs_write_output_data(gs_call *call, const gs_source *source, const gs_outline *outline) {
    const char *path = call->options.output.path;
    gs_census census;
    GS_TRY(gs_dataset_write(call->job, path, source, outline, &census));
    gs_result_census(call, &census, &source->calendar);
    gs_result_checksum(call, census.checksum);
    gs_print(call->job, "%s: %" PRId64 " meters (%" PRId64 " thieves), %s, checksum %s", path,
             census.meters, census.thieves, gs_columns_describe(call->pool, &source->calendar),
             gs_format_checksum(census.checksum).text);
    return GS_OK;
}
