// Cuts rows that are spread over the ranks into lanes, and deals the lanes into batches.
//
// A lane is a fixed run of the canonical order. The lanes are cut into as many even strata as a
// batch has lanes, and a step takes one keyed lane of each stratum, so all ranks have work in it.
#pragma once

#include "mpi/train/network/row_network.h"
#include "mpi/train/network/trainer.h"

typedef struct {
    int64_t lane_rows, batch_lanes; // of the batch that was asked for
    uint64_t seed;
} gs_batching;

typedef struct {
    gs_lanes lanes;
    int64_t epoch_steps;
} gs_row_lanes;

// Collective. A rank fetches, once, the few rows that its lanes need from its neighbours.
// With more `batch_lanes` than there are lanes, an epoch is one step.
gs_row_lanes gs_row_lanes_create(gs_pool *pool, gs_comm *comm, gs_row_network *reader,
                                 const gs_rows *rows, gs_batching batching);
