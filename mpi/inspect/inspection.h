// From a model and readings to an inspection list, in two steps. Both are collective.
#pragma once

#include "mpi/inspect/groups.h"
#include "mpi/inspect/leads.h"
#include "mpi/model/drift.h"

typedef struct {
    gs_scoring *scoring;
    gs_visit_plan plan;
    gs_scores scores;
    gs_drift drift;
    gs_trust trust;             // the model's, or better if the plan has a theft rate
    int64_t too_sparse;         // meters
    int64_t seen_in_training;   // meters that were scored by a model that trained on them
    const gs_source *shortlist; // readings that hold the sample and, without a tariff, the top
    // The second step's.
    gs_suspects suspects;
    gs_leads own;
    gs_prospect prospect;
    gs_named_counts groups; // by gs_group_count; empty unless asked for
} gs_inspection;

// `prepared` is null, or holds the rows that the scoring would give.
gs_status gs_inspection_score(gs_job *job, gs_pool *pool, gs_scoring *scoring,
                              const gs_dataset *prepared, const gs_visit_plan *plan,
                              gs_inspection *inspection);
// With no suspect to explain, it describes the population only if `describe_population`.
gs_status gs_inspection_rank(gs_job *job, gs_pool *pool, bool describe_population,
                             gs_inspection *inspection);
