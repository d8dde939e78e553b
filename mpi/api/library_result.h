// A call's results, copied so that they outlive it.
#pragma once

#include "mpi/api/gridsift.h"
#include "mpi/api/operation.h"

// Not collective.
gridsift_result *gs_result_keep(const gs_call *call);
