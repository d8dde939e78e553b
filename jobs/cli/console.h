// How the program listens to its job: notes, warnings, progress and signals. Not collective.
#pragma once

#include "mpi/job/job.h"

gs_listener gs_console_listener(void);
// For gs_abort_prepare, and for the message of a failed command.
void gs_console_complain(void *unused, const char *message);
// From now on, SIGUSR1 and SIGTERM ask the job to stop at its next checkpoint.
void gs_catch_stop_signals(void);
