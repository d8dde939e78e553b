#include "mpi/comm/reduce.h"

#include "mpi/comm/calls.h"
#include "src/base/numeric.h"

#include <string.h>

// Ranks [first, end), and the values that they will own between them.
typedef struct {
    int first, end;
    int64_t *values, count;
} half;

// Sends `given` to one rank, and adds to `kept` what another sends. Either rank may be
// MPI_PROC_NULL. The messages are short, so that each is added while it is still in the cache.
static void exchange_halves(gs_comm *comm, const half *given, int to, const half *kept, int from,
                            int64_t *buffer) {
    const int64_t sent = to == MPI_PROC_NULL ? 0 : given->count;
    const int64_t received = from == MPI_PROC_NULL ? 0 : kept->count;
    for (int64_t done = 0; done < gs_max(sent, received); done += GS_REDUCE_BUFFER_VALUES) {
        const int out = (int)gs_clamp(sent - done, 0, GS_REDUCE_BUFFER_VALUES);
        const int in = (int)gs_clamp(received - done, 0, GS_REDUCE_BUFFER_VALUES);
        MPI_Sendrecv(given->values + gs_min(done, sent), out, MPI_INT64_T, out ? to : MPI_PROC_NULL,
                     0, buffer, in, MPI_INT64_T, in ? from : MPI_PROC_NULL, 0, comm->handle,
                     MPI_STATUS_IGNORE);
        if (in)
            MPI_Reduce_local(buffer, kept->values + done, in, MPI_INT64_T, MPI_SUM);
    }
}

// Recursive halving: the ranks split into two halves, and each rank sends a partner in the other
// half the blocks that that half will own. Each half then does the same, until every rank is alone.
// MPI_Reduce_scatter is not used because it copies its whole input twice, which takes longer than
// building a small node's histogram.
void gs_reduce_scatter(gs_comm *comm, int64_t *blocks, int64_t count, int64_t block_length,
                       int64_t *buffer) {
    GS_COMMUNICATING(comm);
    for (int first = 0, end = comm->size; end - first > 1;) {
        const int middle = (first + end + 1) / 2, side = comm->rank >= middle;
        half halves[] = {{first, middle}, {middle, end}};
        for (half *each = halves; each < halves + 2; each++) {
            const int64_t from = gs_even_start(count, comm->size, each->first);
            each->values = blocks + from * block_length;
            each->count = (gs_even_start(count, comm->size, each->end) - from) * block_length;
        }
        const half *kept = &halves[side], *given = &halves[!side];
        const int partner = comm->rank - kept->first + given->first;
        // Of an odd number of ranks, the middle one has no partner and gives to the last.
        if (partner == given->end)
            exchange_halves(comm, given, end - 1, kept, MPI_PROC_NULL, buffer);
        else
            exchange_halves(comm, given, partner, kept, partner, buffer);
        if ((end - first) % 2 && comm->rank == end - 1)
            exchange_halves(comm, given, MPI_PROC_NULL, kept, middle - 1, buffer);
        first = kept->first;
        end = kept->end;
    }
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
    GS_COMMUNICATING(comm);
    GS_ITEM_TYPE(type, item_size);
    MPI_Op larger;
    MPI_Op_create(keep_larger, true, &larger);
    MPI_Allreduce(MPI_IN_PLACE, items, count, type, larger, comm->handle);
    MPI_Op_free(&larger);
}
