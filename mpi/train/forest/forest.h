// One forest, whose trees the ranks share out. The plain forests and the cascade build on it.
#pragma once

#include "mpi/train/stage.h"
#include "src/forest/plan.h"
#include "src/tree/trees.h"

typedef enum { GS_ONE_TREE, GS_RANDOM_FOREST, GS_EXTRA_TREES, GS_COMPLETELY_RANDOM } gs_forest_kind;

// Not collective. A kind's defaults for this table and these windows, overridden by the options.
gs_forest_plan gs_plan_forest(const gs_training *training, gs_forest_kind kind,
                              const gs_forest_table *table, gs_windows windows);

// Collective. Grows whichever of the plan's trees `group` lacks, and opens them all in `pool`.
gs_status gs_grow_forest(gs_job *job, gs_pool *pool, const char *title,
                         const gs_forest_table *table, const gs_forest_plan *plan, gs_state *group,
                         gs_trees *trees);

// Collective. The AUC, or in regression the mean squared error, of the predictions that are not
// NaN. It is NaN where they are too few to tell.
double gs_evaluate_predictions(gs_comm *comm, gs_task task, const gs_rows *rows,
                               const float *predictions);
