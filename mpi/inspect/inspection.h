// From a model and readings to an inspection list, in two steps. Both are collective.
#pragma once

#include "mpi/inspect/leads.h"
#include "mpi/model/drift.h"

enum { GS_USUAL_TOP = 100, GS_MOST_TOP = 100000 };

typedef struct {
    gs_scoring *scoring;
    gs_visit_plan plan;
    gs_scores scores;
    gs_drift drift;
    int64_t too_sparse;         // meters
    int64_t seen_in_training;   // meters that were scored by a model that trained on them
    const gs_source *shortlist; // readings that hold the sample and, without a tariff, the top
    // The second step's.
    gs_suspects suspects;
    gs_leads own;
    gs_prospect prospect;
} gs_inspection;

// `prepared` is null, or holds the rows that the scoring would give.
gs_status gs_inspection_score(gs_job *job, gs_pool *pool, gs_scoring *scoring,
                              const gs_dataset *prepared, const gs_visit_plan *plan,
                              gs_inspection *inspection);
// With no suspect to explain, it describes the population only if `describe_population`.
gs_status gs_inspection_rank(gs_job *job, gs_pool *pool, bool describe_population,
                             gs_inspection *inspection);
