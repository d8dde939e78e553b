// What the transformers were supplied. It is read as readings are, with an area in a meter's place.
#pragma once

#include "mpi/data/source.h"
#include "src/options/options.h"

// Collective. Opens --supply on the finest calendar to which both it and the `readings` can be
// summed, with steps of at least `least_step` seconds, over the readings' period. Each row has its
// area's name as its ID, and `area` set.
gs_status gs_supply_open(gs_job *job, gs_pool *pool, const gs_options *options,
                         const gs_source *readings, int64_t least_step, gs_source *supply);

// Not collective. Sums a source to a calendar such as the supply's. Steps that it does not cover
// are missing.
gs_status gs_source_on_calendar(gs_pool *pool, const gs_source *source, const gs_columns *calendar,
                                gs_source *summed, gs_error *error);
