// Each transformer area's line loss: what it was supplied, less what its meters read.
#pragma once

#include "mpi/comm/directory.h"
#include "mpi/data/source.h"
#include "src/features/indicators.h"
#include "src/options/options.h"

typedef struct {
    uint64_t key; // the area's
    float mean_rate;
    float rise[]; // of each day, by gs_loss_rises
} gs_area_loss;

// Collective. Reads --supply and passes once over the readings, whose meters carry their areas.
// The result is a settled directory of gs_area_loss.
gs_status gs_line_loss_measure(gs_job *job, gs_pool *pool, const gs_options *options,
                               const gs_days *days, const gs_source *readings,
                               gs_directory *losses);
