#include "mpi/data/repeated_meters.h"

#include <inttypes.h>

gs_status gs_check_repeat(const gs_source *source, const gs_meter *first, const gs_meter *again,
                          gs_error *error) {
    if (first->content == again->content && first->label == again->label)
        return GS_OK;
    GS_SCRATCH(scratch);
    const char *difference = first->content == again->content ? "another label" : "other readings";
    if (!source->locate)
        return GS_FAIL(error, "%s: meter '%s' is repeated with %s; keep one of its rows",
                       source->name, again->id, difference);
    return GS_FAIL(error,
                   "%s: meter '%s' is repeated with %s than at %s; in CSV, choose rows with "
                   "--where, add them with --repeats sum, or give --repeats last",
                   source->locate(scratch, source->origin_self, again->origin), again->id,
                   difference, source->locate(scratch, source->origin_self, first->origin));
}

gs_status gs_report_repeats(gs_job *job, const gs_source *source, int64_t rows, int64_t meters) {
    if (rows > meters)
        gs_say(job, "%s: %" PRId64 " row(s) repeat a meter exactly, and count once", source->name,
               rows - meters);
    return meters ? GS_OK : GS_FAIL(&job->error, "%s: it holds no meters", source->name);
}
