// What a method would have done: trained before a date, and measured on the inspections after it.
#pragma once

#include "mpi/input/input.h"
#include "mpi/model/training_set.h"
#include "mpi/stats/metrics.h"

typedef struct {
    int64_t first, end; // midnights: of the first day that is tested on, and the one after the last
    int64_t inspections, thieves; // in those days, with enough readings
    gs_learned_from learned_from;
    gs_metrics metrics;
} gs_backtest_round;

typedef struct {
    const char *label;
    gs_setup setup;
    gs_backtest_round *rounds;
    int64_t round_count;
    gs_backtest_round overall; // of all rounds' inspections in one list
} gs_backtest;

// Collective. Fills `rounds` with the spans from `start` on that hold an inspection. A span lasts
// `months` or else `days`.
gs_status gs_backtest_plan(gs_job *job, gs_pool *pool, int64_t start, int64_t months, int64_t days,
                           gs_backtest *test);
// Collective. Each round reads the input again, cut at its date, so that nothing later can reach
// it.
gs_status gs_backtest_run(gs_job *job, const gs_input *input, gs_backtest *test);
