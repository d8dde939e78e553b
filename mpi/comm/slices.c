// MPI's own reduce-scatter allocates and copies the whole array on every call.
#include "comm/slices.h"

#include "base/numeric.h"
#include "base/simd.h"

gs_slices gs_slices_plan(gs_pool *pool, gs_comm *comm, int64_t first, int64_t end) {
    const int ranks = comm->size;
    gs_slices slices = {comm,
                        first + gs_even_start(end - first, ranks, comm->rank),
                        first + gs_even_start(end - first, ranks, comm->rank + 1),
                        .lengths = GS_NEW(pool, int, ranks),
                        .send_counts = GS_NEW(pool, int, ranks),
                        .starts = GS_NEW(pool, int, ranks),
                        .arrival_counts = GS_NEW(pool, int, ranks),
                        .room_starts = GS_NEW(pool, int, ranks)};
    const int own = (int)(slices.end - slices.first);
    for (int rank = 0, others = 0; rank < ranks; rank++) {
        slices.starts[rank] = (int)(first + gs_even_start(end - first, ranks, rank));
        slices.lengths[rank] =
            (int)(first + gs_even_start(end - first, ranks, rank + 1)) - slices.starts[rank];
        if (rank == comm->rank)
            continue;
        slices.send_counts[rank] = slices.lengths[rank];
        slices.arrival_counts[rank] = own;
        slices.room_starts[rank] = own * others++;
    }
    slices.room = GS_NEW(pool, uint32_t, (int64_t)own * (ranks - 1));
    return slices;
}

GS_VECTORISED static void add_to(uint32_t *restrict sums, const uint32_t *terms, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        sums[i] += terms[i];
}

void gs_slices_sum(const gs_slices *slices, int32_t *values) {
    gs_comm *comm = slices->comm;
    const double start = gs_now();
    MPI_Alltoallv(values, slices->send_counts, slices->starts, MPI_INT32_T, slices->room,
                  slices->arrival_counts, slices->room_starts, MPI_INT32_T, comm->handle);
    const int64_t own = slices->end - slices->first;
    for (int other = 0; other < comm->size - 1; other++)
        add_to((uint32_t *)values + slices->first, slices->room + other * own, own);
    comm->seconds += gs_now() - start;
}

void gs_slices_spread(const gs_slices *slices, float *values) {
    gs_comm *comm = slices->comm;
    const double start = gs_now();
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_FLOAT, values, slices->lengths, slices->starts, MPI_FLOAT,
                   comm->handle);
    comm->seconds += gs_now() - start;
}
