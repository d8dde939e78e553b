// Sums of outer products over the rows of all ranks.
// These sums are in floating point, so their last bits depend on the rank count.
#pragma once

#include "mpi/comm/comm.h"

typedef struct {
    int64_t width, waiting;
    double *matrix; // [width][width]
    double *block;  // rows that wait to be added together
} gs_gram;

// Not collective.
gs_gram gs_gram_begin(gs_pool *pool, int64_t width);
// Not collective. Room for one more row, which the caller fills completely.
double *gs_gram_next_row(gs_gram *gram);
// Collective. The sum of x x' over every row x, with both triangles, the same on every rank.
double *gs_gram_finish(gs_comm *comm, gs_gram *gram);

// Collective. Sums finite values in place, and gives every rank the same bits.
void gs_sum_reals(gs_comm *comm, double *values, int64_t count);
