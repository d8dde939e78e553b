#include "mpi/comm/slices.h"

#include "mpi/comm/calls.h"
#include "mpi/comm/topology.h"
#include "src/base/numeric.h"
#include "src/base/simd.h"

#include <limits.h>

enum { LEAST_SLICE = 4096, LARGEST_TEAM = 64, LEAST_NODE_FOR_TEAMS = 4 };

static int team_size(int ranks, int64_t first, int64_t end) {
    int size = end > INT_MAX ? 1 : (int)gs_clamp((end - first) / LEAST_SLICE, 1, LARGEST_TEAM);
    while (ranks % size)
        size--;
    return size;
}

gs_slices gs_slices_plan(gs_pool *pool, gs_comm *comm, int64_t first, int64_t end) {
    const gs_topology *topology = gs_topology_of(comm);
    gs_comm *neighbours =
        topology->is_even && topology->node->size >= LEAST_NODE_FOR_TEAMS ? topology->node : comm;
    const int size = team_size(neighbours->size, first, end), place = neighbours->rank % size;
    gs_slices slices = {.all = comm,
                        .first = first + gs_even_start(end - first, size, place),
                        .end = first + gs_even_start(end - first, size, place + 1),
                        .lengths = GS_NEW(pool, int, size),
                        .starts = GS_NEW(pool, int, size),
                        .send_counts = GS_NEW(pool, int, size),
                        .arrival_counts = GS_NEW(pool, int, size),
                        .buffer_starts = GS_NEW(pool, int, size)};
    slices.team = gs_comm_split(pool, neighbours, neighbours->rank / size);
    slices.same_slice = gs_comm_split(pool, comm, place);
    gs_topology_of(slices.same_slice); // its sums are then made within each node first
    const int64_t own = slices.end - slices.first;
    for (int member = 0, others = 0; member < size; member++) {
        const int64_t start = gs_even_start(end - first, size, member);
        slices.starts[member] = (int)(first + start);
        slices.lengths[member] = (int)(gs_even_start(end - first, size, member + 1) - start);
        if (member == place)
            continue;
        slices.send_counts[member] = slices.lengths[member];
        slices.arrival_counts[member] = (int)own;
        slices.buffer_starts[member] = (int)own * others++;
    }
    slices.buffer = GS_NEW(pool, uint32_t, (size - 1) * own);
    return slices;
}

GS_VECTORISED static void add_to(uint32_t *restrict sums, const uint32_t *terms, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        sums[i] += terms[i];
}

// MPI's own reduce-scatter would allocate and copy the whole array on every call.
void gs_slices_sum(const gs_slices *slices, int32_t *values) {
    GS_COMMUNICATING(slices->all);
    const int64_t own = slices->end - slices->first;
    gs_count_collective(slices->team, (slices->team->size - 1) * own * (int64_t)sizeof *values);
    if (slices->team->size > 1)
        MPI_Alltoallv(values, slices->send_counts, slices->starts, MPI_INT32_T, slices->buffer,
                      slices->arrival_counts, slices->buffer_starts, MPI_INT32_T,
                      slices->team->handle);
    for (int other = 0; other < slices->team->size - 1; other++)
        add_to((uint32_t *)values + slices->first, slices->buffer + other * own, own);
    if (slices->same_slice->size > 1)
        gs_sum_i32(slices->same_slice, values + slices->first, own);
}

void gs_slices_combine(const gs_slices *slices, int64_t *numbers, int64_t count) {
    GS_COMMUNICATING(slices->all);
    gs_sum_i64(slices->team, numbers, count);
}

void gs_slices_gather(const gs_slices *slices, float *values) {
    GS_COMMUNICATING(slices->all);
    gs_count_collective(slices->team, (slices->end - slices->first) * (int64_t)sizeof *values);
    if (slices->team->size > 1)
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_FLOAT, values, slices->lengths, slices->starts,
                       MPI_FLOAT, slices->team->handle);
}
