// A model, and what it makes of meters, for other tools. `number` picks one of the folds' models.
// All collective.
#pragma once

#include "mpi/model/scoring.h"
#include "src/base/result_table.h"

// In the JSON that XGBoost loads. Refuses a classifier that is not boosted.
gs_status gs_export_xgboost(gs_job *job, const char *path, const gs_model *model, int number);

// Each meter's ID, then the classifier's inputs.
gs_status gs_export_features(gs_job *job, gs_pool *pool, const gs_scoring *scoring, int number,
                             gs_result_table *table);
// Each meter's ID, the uncalibrated log-odds, each input's contribution to them, and the bias.
gs_status gs_export_contributions(gs_job *job, gs_pool *pool, const gs_scoring *scoring, int number,
                                  gs_result_table *table);
