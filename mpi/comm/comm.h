// A set of ranks and what they do together. This folder holds the only MPI calls.
// Every function here is collective, unless it says otherwise. Counts may exceed an int.
#pragma once

#include "src/base/exact_sum.h"
#include "src/base/pool.h"

#include <mpi.h>
#include <stdbool.h>

typedef struct gs_topology gs_topology;
typedef struct gs_board gs_board;

typedef struct gs_comm {
    MPI_Comm handle;
    int rank, size;
    double seconds; // spent inside collectives, waiting included
    // What this rank gave MPI for other ranks, here and in all parts split off. An algorithm of
    // MPI's may send more.
    int64_t bytes_sent, collectives;
    // The rest is private to this folder.
    struct gs_comm *whole; // from which it was split; may be null
    gs_pool *pool;         // for what is made at first use, as the next two are
    const gs_topology *topology;
    gs_board *board;
} gs_comm;

// Starts MPI and returns all ranks.
gs_comm gs_comm_start(int *argc, char ***argv);
// Frees what was made for those ranks along the way.
void gs_comm_release(gs_comm *world);
void gs_comm_finish(void);
// For the library: a private copy of the host's communicator or, for null, of the whole world or
// this process alone, for which it starts MPI if need be. Null if there is no such communicator, or
// MPI has ended.
gs_comm *gs_comm_of_host(gs_pool *pool, const int *fortran_handle, bool world);
// The ranks that gave the same `color`, in their order. It goes with the pool, on all of them.
gs_comm *gs_comm_split(gs_pool *pool, gs_comm *comm, int color);
// The same, in the order of their keys.
gs_comm *gs_comm_split_in_order(gs_pool *pool, gs_comm *comm, int color, int key);

// Not collective.
double gs_now(void);

void gs_barrier(gs_comm *comm);
void gs_broadcast(gs_comm *comm, void *bytes, int64_t size, int root);
// Copies one rank's bytes to another's. The remaining ranks do nothing.
void gs_pass(gs_comm *comm, void *bytes, int64_t size, int from, int to);

// In place. There is no sum of floats, since its result would depend on the rank count.
void gs_sum_i32(gs_comm *comm, int32_t *values, int64_t count);
void gs_sum_i64(gs_comm *comm, int64_t *values, int64_t count);
void gs_sum_u64(gs_comm *comm, uint64_t *values, int64_t count); // wraps, as checksums do
void gs_sum_exact(gs_comm *comm, gs_exact *sums, int64_t count);
void gs_min_i64(gs_comm *comm, int64_t *values, int64_t count);
void gs_max_i64(gs_comm *comm, int64_t *values, int64_t count);
void gs_min_f64(gs_comm *comm, double *values, int64_t count);
void gs_max_f64(gs_comm *comm, double *values, int64_t count);
// Replaces each value by its sum over the lower ranks.
void gs_sum_before(gs_comm *comm, int64_t *values, int64_t count);

int64_t gs_total(gs_comm *comm, int64_t value);
int64_t gs_largest(gs_comm *comm, int64_t value);
int64_t gs_total_before(gs_comm *comm, int64_t value);
bool gs_any(gs_comm *comm, bool condition);

// If any rank failed, gives all ranks the status and the message of the lowest such rank.
gs_status gs_agree(gs_comm *comm, gs_status status, gs_error *error);
