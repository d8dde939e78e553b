// The stages of the benchmark that are whole commands, on files in its folder. All are collective.
#pragma once

#include "jobs/bench/workloads.h"

// Simulates readings, areas, supply and inspections.
gs_status gs_bench_write_utility(gs_job *job, gs_bench_work *work);
// The same, and trains a model on them.
gs_status gs_bench_write_utility_and_model(gs_job *job, gs_bench_work *work);

gs_status gs_bench_backtest(gs_job *job, gs_bench_work *work);
gs_status gs_bench_explain(gs_job *job, gs_bench_work *work);
gs_status gs_bench_balance(gs_job *job, gs_bench_work *work);
