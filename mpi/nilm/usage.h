// Statistics of an appliance and the mains over the training time.
#pragma once

#include "mpi/nilm/houses.h"

typedef struct {
    int64_t cells, on_cells;
    double highest_watts, on_watts; // of the appliance; the second is its root mean square when on
    double lowest_mains, highest_mains;
    double activation_cells; // the mean length of an activation, weighted by length
} gs_usage_statistics;

// Collective. Refuses an appliance that is never above `threshold` watts.
gs_status gs_measure_usage(gs_job *job, const gs_houses *houses, int appliance, double threshold,
                           gs_usage_statistics *usage);
