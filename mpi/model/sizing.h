// Before a job reads its input: will it fit in memory? Every function is collective.
//
// They refuse a job that cannot fit, with the number of nodes that it needs. For a dry run, which
// `estimate` asks for unless it is null, they refuse nothing and give their figures instead.
#pragma once

#include "mpi/model/preset.h"

typedef struct {
    int64_t meters;
    bool guessed;                                 // from the size of the files
    double peak_bytes, held_bytes, allowed_bytes; // for a rank
    const char *limit;                            // what sets the allowance
    int64_t nodes_needed;                         // 0 if no number of them will do
    const char *shortage;                         // null if the job fits
} gs_size_estimate;

gs_status gs_size_training(gs_job *job, gs_pool *pool, const gs_setup *setup,
                           const gs_source *readings, gs_size_estimate *estimate);
gs_status gs_size_scoring(gs_job *job, gs_pool *pool, const gs_source *readings,
                          gs_size_estimate *estimate);
// For a command that holds all the readings.
gs_status gs_size_holding(gs_job *job, gs_pool *pool, const gs_source *readings);
