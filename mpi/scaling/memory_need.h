// How much memory a job takes, from the shape of its input. Nothing here is collective.
#pragma once

#include "pipeline/preset.h"

typedef struct {
    double a_rank;   // bytes, however few meters the rank holds
    double a_meter;  // on the rank that owns it
    double a_node;   // for each meter of the whole job, on every node: the forests' table
    double node_cap; // on that table
} gs_memory_rates;

typedef struct {
    gs_memory_rates least; // what is certain to be held at one time: enough to refuse a job on
    gs_memory_rates likely;
} gs_memory_need;

// `rows` are prepared for the method.
gs_memory_need gs_training_need(const gs_setup *setup, const gs_source *rows);
gs_memory_need gs_scoring_need(void);

double gs_rank_bytes(const gs_memory_rates *rates, int64_t meters, int64_t ranks, int ranks_a_node);
