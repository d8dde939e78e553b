#include "mpi/api/data_output.h"

#include "mpi/api/result.h"

gs_status gs_call_add_data_set(gs_call *call, const gs_source *source, const gs_outline *outline,
                               const char *path) {
    if (!path)
        return GS_FAIL_USAGE(&call->job->error, "%s needs the option 'output', the file to write",
                             call->operation->name);
    gs_census census;
    GS_TRY(gs_dataset_write(call->job, path, source, outline, &census));
    gs_put_census(call->result, &census, &source->calendar);
    gs_put_checksum(call->result, "checksum", census.checksum);
    return GS_OK;
}
