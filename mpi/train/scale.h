// Fits the scaler of src/features/scaler.h.
#pragma once

#include "mpi/train/stage.h"
#include "src/features/scaler.h"

// Collective. Fits the kind that --scaling names, or else `usual`, on the training rows, and saves
// it as the model's group "scaler". The result is the same on any ranks, and lives in `pool`.
gs_scaler gs_scaler_fit(gs_job *job, gs_pool *pool, const gs_training *training, gs_scaling usual,
                        gs_state *model);
