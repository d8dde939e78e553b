// The stages that the benchmark times: the real ones, on simulated meters, with a fixed amount of
// work for each meter.
#pragma once

#include "mpi/job/job.h"
#include "src/options/options.h"

typedef struct {
    double seconds;       // of the slowest rank
    double communication; // the share of the ranks' time inside collectives, waiting included
    double imbalance;     // the busiest rank's other time, over the mean
    uint64_t checksum;    // of what the stage made
} gs_timing;

typedef struct {
    const gs_options *options; // for the seed
    int64_t meters;
    int64_t repeats;    // the fastest counts
    const char *folder; // for files, which are removed again
} gs_work_order;

typedef struct gs_bench_work gs_bench_work;

typedef struct {
    const char *name;     // null ends the table
    int64_t meters, days; // under a second's work for one core
    const char *method, *settings;
    const char *file; // the name of the one that it reads or writes; may be null
    gs_status (*prepare)(gs_job *job, gs_bench_work *work); // not timed
    gs_status (*run)(gs_job *job, gs_bench_work *work);
} gs_workload;

extern const gs_workload gs_workloads[];

// Collective.
gs_status gs_time_workload(gs_job *job, const gs_workload *workload, const gs_work_order *order,
                           gs_timing *timing);
