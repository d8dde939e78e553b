// From cleaned readings to rows of features, with the grid's indicators if they are wanted.
#pragma once

#include "mpi/data/source.h"
#include "src/features/indicators.h"
#include "src/options/options.h"

typedef struct {
    gs_extractor extractor; // all zero for the indicators alone
    bool indicators;        // they follow the extractor's columns
    bool supply, alarms;    // the side tables that they draw on
    bool dated;             // a row is a meter on one day, rather than over the period
} gs_feature_plan;

// Not collective. The columns that mean something under a plan.
gs_columns gs_feature_columns(gs_pool *pool, const gs_feature_plan *plan);

// Collective. Rows with every column that the plan can give. `cleaned` is made from `readings`.
gs_status gs_feature_rows_open(gs_job *job, gs_pool *pool, const gs_options *options,
                               const gs_feature_plan *plan, gs_used_steps used,
                               const gs_source *readings, const gs_source *cleaned,
                               gs_source *rows);
