// Fits the scaler of scaler/scaler.h.
#pragma once

#include "scaler/scaler.h"
#include "train/stage.h"

// Collective. Fits the kind that --scaling names, or else `usual`, on the training rows, and saves
// it as the model's group "scaler". The result is the same on any ranks, and lives in `pool`.
gs_scaler gs_scaler_fit(gs_job *job, gs_pool *pool, const gs_training *training, gs_scaling usual,
                        gs_state *model);
