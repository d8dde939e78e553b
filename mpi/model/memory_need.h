// How much memory a job takes, from the shape of its input. Nothing here is collective.
#pragma once

#include "mpi/model/preset.h"

typedef struct {
    gs_memory_rates least;  // certain to be held at one time, so enough to refuse a job on
    gs_memory_rates likely; // if every meter is labelled
} gs_memory_need;

// `rows` are prepared for the method.
gs_memory_need gs_training_need(const gs_setup *setup, const gs_source *rows);
gs_memory_need gs_scoring_need(void);
// For holding all the readings.
gs_memory_need gs_holding_need(const gs_source *readings);

double gs_rank_bytes(const gs_memory_rates *rates, int64_t meters, int64_t ranks, int ranks_a_node);
