// How much memory a job takes, from the shape of its input. Nothing here is collective.
#pragma once

#include "pipeline/preset.h"

// In bytes.
typedef struct {
    double a_rank;  // however few meters it holds
    double a_meter; // on the rank that owns it
    // Forests grow on a table of all ranks' training meters, up to a cap.
    double table_share, table_row, table_room;
} gs_memory_rates;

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
