// Opens whatever the user named as input.
#pragma once

#include "data/source.h"
#include "options/options.h"

// Collective. CSV files, gzipped or not, folders of them, or a data set in HDF5, with the input
// options applied. Every meter has had gs_meter_take_stock on the readings that it comes with.
gs_status gs_input_open(gs_job *job, gs_pool *pool, const gs_options *options,
                        const char *const *paths, int path_count, gs_source *source);
// The same for a command that only describes or stores the readings, and so takes any numbers.
gs_status gs_input_open_unjudged(gs_job *job, gs_pool *pool, const gs_options *options,
                                 const char *const *paths, int path_count, gs_source *source);
