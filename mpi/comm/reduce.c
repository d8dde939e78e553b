#include "mpi/comm/reduce.h"

#include "mpi/comm/calls.h"

#include <string.h>

static void keep_larger(void *offered, void *kept, int *count, MPI_Datatype *type) {
    int size;
    MPI_Type_size(*type, &size);
    for (int64_t at = 0; at < (int64_t)*count * size; at += size) {
        int64_t new_key, old_key;
        memcpy(&new_key, (char *)offered + at, sizeof new_key);
        memcpy(&old_key, (char *)kept + at, sizeof old_key);
        if (new_key > old_key)
            memcpy((char *)kept + at, (char *)offered + at, size);
    }
}

void gs_keep_largest(gs_comm *comm, void *items, int count, size_t item_size) {
    if (comm->size == 1)
        return;
    GS_ITEM_TYPE(type, item_size);
    MPI_Op larger;
    MPI_Op_create(keep_larger, true, &larger);
    gs_reduce_all(comm, items, count, type, larger);
    MPI_Op_free(&larger);
}
