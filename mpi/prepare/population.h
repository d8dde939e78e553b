// One pass over the readings, before any row is made, for what the meters have in common.
#pragma once

#include "mpi/data/census.h"
#include "mpi/data/source.h"
#include "mpi/grid/record_book.h"

typedef struct {
    gs_census census;
    int64_t uninspected; // meters that have readings and no label
    int64_t clean;       // those with readings and with no theft on their record
    int64_t with_events;
    gs_columns history;
    float *log_season; // for each step of the history
    bool has_season;
    // A sample of the meters, the same on every rank: their keys, and their mean log use.
    int64_t sampled;
    uint64_t *keys;
    float *log_levels;
} gs_population_pass;

// Collective. For training, `stops_at_inspections` leaves out what a meter read from its last
// inspection on, so that nothing that a model learns depends on that.
gs_status gs_population_survey(gs_job *job, gs_pool *pool, const gs_source *readings,
                               const gs_record_book *book, bool stops_at_inspections,
                               gs_population_pass *found);
