// Opens whatever the user named as input.
#pragma once

#include "mpi/data/source.h"
#include "mpi/input/array_source.h"
#include "src/options/options.h"
#include "src/readings/repairs.h"

// Files and folders, or else a program's own arrays.
typedef struct {
    const char *const *paths;
    int path_count;
    const gs_meter_arrays *arrays;
    bool only_size; // for a dry run, which may get a source that is skimmed
} gs_input;

// Collective. CSV files, compressed or not, folders of them, and data sets in HDF5, with the input
// options applied. Every meter has had gs_meter_fingerprint on the readings that it comes with.
// Registers that are not marked as such are refused at the end of the first pass. Monthly bills
// among daily readings are missing, unless the days are summed to months.
gs_status gs_input_open(gs_job *job, gs_pool *pool, const gs_options *options,
                        const gs_input *given, gs_source *source);

// What a model was trained on.
typedef struct {
    bool registers, months;
} gs_learned_input;

// The same for a model to judge. It is quicker to suspect registers, or sums days to months.
gs_status gs_input_open_for_model(gs_job *job, gs_pool *pool, const gs_options *options,
                                  const gs_input *given, gs_learned_input learned,
                                  gs_source *source);

// The same for a command that only describes or stores the readings, which just notes registers and
// bills.
gs_status gs_input_open_unjudged(gs_job *job, gs_pool *pool, const gs_options *options,
                                 const gs_input *given, gs_source *source);
// The same. After the first pass, `repairs` holds those of all ranks; it must outlive the source.
gs_status gs_input_open_counted(gs_job *job, gs_pool *pool, const gs_options *options,
                                const gs_input *given, gs_repairs *repairs, gs_source *source);
