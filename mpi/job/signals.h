// SIGUSR1 and SIGTERM ask a job with a checkpoint to stop at its next step. Not collective.
#pragma once

#include <stdbool.h>

void gs_catch_stop_signals(void);
// On this rank. Launchers do not always reach every rank, so reduce the answer.
bool gs_stop_requested(void);
