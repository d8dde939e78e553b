// Whether some features tell two kinds of row apart at all: a small boosted model, trained on two
// thirds of the rows and tested on the rest.
#pragma once

#include "mpi/job/job.h"
#include "src/base/table.h"

typedef struct {
    double auc;       // NaN if a kind has too few rows to tell
    bool separates;   // the AUC is well above chance
    bool finds_group; // some rows at the top are of the second kind far more often than by chance
} gs_probe;

// Collective. The table's targets are the two kinds.
gs_status gs_probe_run(gs_job *job, const gs_table *table, gs_probe *probe);
