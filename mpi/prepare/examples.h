// From meters to examples. An example is a meter as of some day: a row of readings in which all
// from that day on is missing. So no later step can see the future, whatever it computes.
#pragma once

#include "mpi/prepare/population.h"

// Which examples to make. Each is a bit.
typedef enum {
    GS_EVERY_METER = 1, // as of the end of the readings
    GS_EVERY_LABEL = 2, // each inspection as of its day, and each meter with an undated label
    GS_BACKGROUND = 4,  // some meters without a label, as of the end and of inspections' days
    GS_PRACTICE = 8,    // copies of such meters, with and without injected theft
} gs_example_kinds;

// Collective. The book and the population must outlive the source.
gs_source gs_examples_open(gs_job *job, gs_pool *pool, const gs_source *readings,
                           const gs_record_book *book, const gs_population_pass *population,
                           unsigned kinds, uint64_t seed);
// Not collective. Whether an inspection follows some readings closely enough to be an example.
bool gs_inspection_is_usable(const gs_columns *period, int64_t time);
