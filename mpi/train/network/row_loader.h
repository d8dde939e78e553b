// Cuts rows that are spread over the ranks into micro-batches, and shuffles those into batches.
//
// A micro-batch is a fixed run of the canonical order, so it is the same on any number of ranks.
// The micro-batches are divided into as many equal strata as a batch has micro-batches. Each step
// takes one from every stratum, in an order that is shuffled for each epoch. Ranks hold consecutive
// strata, so they all have work in every step, and hardly any rows have to move.
#pragma once

#include "mpi/train/network/row_network.h"
#include "mpi/train/network/trainer.h"

typedef struct {
    int64_t microbatch_rows, microbatches; // of the batch that was asked for
    uint64_t seed;
} gs_batching;

typedef struct {
    gs_loader loader;
    int64_t epoch_steps;
} gs_row_loader;

// Collective. Each rank fetches, once, the few rows that its micro-batches need from its
// neighbours. If a batch is as large as the data, an epoch is one step.
gs_row_loader gs_row_loader_create(gs_pool *pool, gs_comm *comm, gs_row_network *reader,
                                   const gs_rows *rows, gs_batching batching);
