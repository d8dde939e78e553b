#include "comm/share_out.h"

#include "base/numeric.h"

#include <string.h>

int64_t *gs_sum_shared_out(gs_comm *comm, int64_t *blocks, int64_t count, int64_t block_length,
                           int64_t *room) {
    if (comm->size == 1)
        return blocks;
    GS_SCRATCH(scratch);
    const double start = gs_now();
    int *lengths = GS_NEW(scratch, int, comm->size);
    for (int rank = 0; rank < comm->size; rank++)
        lengths[rank] = (int)(block_length * (gs_even_start(count, comm->size, rank + 1) -
                                              gs_even_start(count, comm->size, rank)));
    MPI_Reduce_scatter(blocks, room, lengths, MPI_INT64_T, MPI_SUM, comm->handle);
    comm->seconds += gs_now() - start;
    return room;
}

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
    const double start = gs_now();
    MPI_Datatype type;
    MPI_Op larger;
    MPI_Type_contiguous((int)item_size, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(keep_larger, true, &larger);
    MPI_Allreduce(MPI_IN_PLACE, items, count, type, larger, comm->handle);
    MPI_Op_free(&larger);
    MPI_Type_free(&type);
    comm->seconds += gs_now() - start;
}
