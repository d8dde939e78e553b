// How many ranks an operation takes when no launcher has decided that. Not collective.
#pragma once

#include "mpi/api/operation.h"

// --ranks, or else GRIDSIFT_RANKS, or else as many as the process may use and the work keeps busy.
// `bytes` is the input that is in no file.
gs_status gs_choose_ranks(gs_call *call, double bytes, int *ranks);
