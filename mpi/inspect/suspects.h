// The list of all meters, most suspect first.
#pragma once

#include "pipeline/scoring.h"

typedef struct {
    double probability; // NaN for a meter with too few readings, which comes last
    gs_meter meter;
} gs_suspect;

// This rank's run of the list.
typedef struct {
    gs_suspect *entries;
    int64_t count, first;
} gs_suspects;

// All collective.
gs_suspects gs_suspects_rank(gs_pool *pool, gs_comm *comm, const gs_scores *scores);
gs_status gs_suspects_write(gs_job *job, const char *path, const gs_suspects *suspects,
                            double threshold);
void gs_suspects_print_top(gs_job *job, const gs_suspects *suspects, int64_t count);
