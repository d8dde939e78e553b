// The stages that the benchmark times: the real ones, on simulated meters, with a fixed amount of
// work for each meter.
#pragma once

#include "mpi/model/fit.h"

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

struct gs_bench_work {
    gs_pool *pool;
    const gs_workload *workload;
    const gs_work_order *order;
    gs_setup setup;
    gs_source readings;
    const char *path;
    gs_training_set *set;
    gs_state *model;
    uint64_t checksum;
};

// Not collective. The path of a file in the order's folder, which goes with the work.
const char *gs_bench_file(const gs_job *job, gs_bench_work *work, const char *name);

extern const gs_workload gs_workloads[];

// Collective.
gs_status gs_time_workload(gs_job *job, const gs_workload *workload, const gs_work_order *order,
                           gs_timing *timing);
