// What `info` says about a model or a checkpoint.
#pragma once

#include "mpi/api/operation.h"
#include "mpi/store/file_identity.h"

// Collective. Verifies the file, and fills the call's result.
gs_status gs_describe_model(gs_call *call, const char *path, const gs_file_identity *file);
