// Runs the command on several ranks of this machine, while this process stands for all of them: it
// takes the user's signals, and ends with their exit status.
#pragma once

#include "mpi/api/local_mpirun.h"
#include "mpi/job/job.h"

enum { GS_NOT_STARTED = -1 };

// Returns the command's exit status, once any message has been shown. Or it returns GS_NOT_STARTED,
// with the reason in the job's error; nothing has then been read or written.
int gs_supervise(gs_job *job, const gs_relaunch *relaunch);
