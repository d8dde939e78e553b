#include "mpi/job/spill.h"

#include "mpi/comm/environment.h"
#include "mpi/job/memory_room.h"
#include "src/base/text_buffer.h"

#include <math.h>

// The work that follows needs the rest.
static const double SHARE_OF_ROOM = 0.25;

gs_spill gs_choose_spill(gs_comm *comm, const char *folder) {
    const double share = SHARE_OF_ROOM * gs_find_memory_room(comm).bytes;
    const double bytes = getenv("GRIDSIFT_SPILL_MB")
                             ? 1e6 * (double)gs_environment_number("GRIDSIFT_SPILL_MB")
                             : share;
    return (gs_spill){(int64_t)fmin(fmax(bytes, 0), 0x1p60), gs_scratch_folder(folder)};
}

gs_status gs_check_scratch_folder(gs_job *job, const char *folder) {
    GS_SCRATCH(scratch);
    gs_spill_file trial = {.pool = scratch, .folder = folder};
    gs_spill_file_open(&trial);
    return gs_job_agree(job, gs_spill_file_status(&trial, &job->error));
}

gs_status gs_finish_piles(gs_job *job, gs_piles *piles, const char *name) {
    GS_SCRATCH(scratch);
    gs_piles_finish(piles);
    GS_TRY(gs_job_agree(job, gs_spill_file_status(&piles->file, &job->error)));
    const int64_t bytes = gs_total(job->comm, piles->file.size);
    if (bytes)
        gs_say(job, "%s: %s of scratch data in %s", name, gs_bytes_text(scratch, (double)bytes),
               piles->file.folder);
    return GS_OK;
}
