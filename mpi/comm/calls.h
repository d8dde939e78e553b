// What the MPI calls of this folder share. Nothing here is collective.
#pragma once

#include "mpi/comm/comm.h"

enum { GS_MOST_BYTES_A_CALL = 1 << 30 };

// Adds the time until the end of the enclosing block to comm->seconds. Nested blocks count once.
#define GS_COMMUNICATING(comm)                                                                     \
    const gs_stopwatch stopwatch_                                                                  \
        __attribute__((cleanup(gs_stopwatch_stop), unused)) = {comm, (comm)->seconds - gs_now()}

typedef struct {
    gs_comm *comm;
    double offset;
} gs_stopwatch;

static inline void gs_stopwatch_stop(const gs_stopwatch *stopwatch) {
    stopwatch->comm->seconds = stopwatch->offset + gs_now();
}

// Declares the type of one item until the end of the block. MPI's ints then count items, not bytes.
#define GS_ITEM_TYPE(name, bytes)                                                                  \
    MPI_Datatype name __attribute__((cleanup(MPI_Type_free)));                                     \
    MPI_Type_contiguous(gs_mpi_count((int64_t)(bytes)), MPI_BYTE, &(name));                        \
    MPI_Type_commit(&(name))

// These add to the counts of the ranks, and of those that they were split from.
void gs_count_bytes(gs_comm *comm, int64_t bytes);
void gs_count_collective(gs_comm *comm, int64_t bytes);

// In place, and within each node first if the ranks' topology is known.
void gs_reduce_all(gs_comm *comm, void *values, int64_t count, MPI_Datatype type, MPI_Op op);

// Ends the job if the count does not fit an int.
int gs_mpi_count(int64_t count);
