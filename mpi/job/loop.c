#include "mpi/job/loop.h"

#include "mpi/job/progress.h"

enum { CARRY_ON, SAVE, SAVE_AND_STOP, CANCEL };

static int64_t agree_what_is_due(gs_job *job) {
    const gs_checkpointer *checkpointer = &job->checkpointer;
    if (!checkpointer->write)
        return job->cancellable && gs_any(job->comm, gs_stop_requested(job)) ? CANCEL : CARRY_ON;
    const bool time_is_up = gs_now() - checkpointer->last_written >= checkpointer->every_seconds;
    return gs_largest(job->comm, gs_stop_requested(job) ? SAVE_AND_STOP
                                 : time_is_up           ? SAVE
                                                        : CARRY_ON);
}

static gs_status pause_learner(gs_job *job, const gs_learner *learner) {
    const int64_t due = agree_what_is_due(job);
    if (due == CARRY_ON)
        return GS_OK;
    if (due == CANCEL)
        return gs_job_cancel(job);
    if (learner && learner->save)
        learner->save(job, learner->self);
    const gs_status saved = job->checkpointer.write(job, job->checkpointer.self);
    if (due != SAVE || saved == GS_STOPPED)
        GS_TRY(saved);
    // The work so far is still in memory, and the model may have room elsewhere.
    if (saved != GS_OK) {
        GS_SCRATCH(scratch);
        gs_warn(job, gs_format(scratch, "%s. Training goes on without this checkpoint.",
                               job->error.message));
    }
    job->checkpointer.last_written = gs_now();
    if (due == SAVE)
        return GS_OK;
    gs_error_set(&job->error, "stopped on a signal with a checkpoint saved; "
                              "run the same command again to resume");
    return GS_STOPPED;
}

gs_status gs_pause_point(gs_job *job) {
    return pause_learner(job, NULL);
}

gs_status gs_run_learner(gs_job *job, const gs_learner *learner, gs_pace *pace) {
    gs_progress progress = gs_progress_begin(job, learner->title, pace->done);
    gs_status status = GS_OK;
    while (status == GS_OK && pace->done < pace->total) {
        status = learner->step(job, learner->self, pace);
        gs_progress_show(&progress, pace->done, pace->total, pace->note);
        if (status == GS_OK && pace->done < pace->total)
            status = pause_learner(job, learner);
    }
    gs_progress_end(&progress);
    return status;
}
