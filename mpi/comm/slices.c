#include "mpi/comm/slices.h"

#include "mpi/comm/calls.h"
#include "mpi/comm/node.h"
#include "src/base/numeric.h"
#include "src/base/simd.h"

#include <string.h>

// Shorter slices would cost more in messages than they save in work.
enum { LEAST_SLICE = 1024, ITEM_BYTES = 4 };

static int64_t slice_start(const gs_slices *slices, int64_t slice) {
    return slices->array_first + gs_even_start(slices->array_end - slices->array_first,
                                               slices->count, gs_min(slice, slices->count));
}

gs_slices gs_slices_plan(gs_comm *comm, int64_t first, int64_t end) {
    gs_slices slices = {.all = comm, .count = 1, .array_first = first, .array_end = end};
    int place = 0;
    if (comm->size > 1) {
        slices.board = gs_board_open(comm, gs_max(1, end - first) * ITEM_BYTES);
        place = slices.board.topology->node->rank;
        slices.count = gs_clamp((end - first) / LEAST_SLICE, 1, slices.board.topology->node->size);
        gs_min_i64(comm, &slices.count, 1);
    }
    slices.first = slice_start(&slices, place);
    slices.end = slice_start(&slices, place + 1);
    return slices;
}

// Where the rank at `place` of this node shows an item to the others.
static uint32_t *shown(const gs_slices *slices, int place, int64_t item) {
    return (uint32_t *)gs_board_area(&slices->board, place) + (item - slices->array_first);
}

static void show(const gs_slices *slices, const void *values, int64_t first, int64_t end) {
    memcpy(shown(slices, slices->board.topology->node->rank, first),
           (const char *)values + first * ITEM_BYTES, (end - first) * ITEM_BYTES);
}

GS_VECTORISED static void add_to(uint32_t *restrict sums, const uint32_t *terms, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        sums[i] += terms[i];
}

static void sum_within_node(const gs_slices *slices, gs_comm *node, int32_t *values) {
    show(slices, values, slices->array_first, slices->first);
    show(slices, values, slices->end, slices->array_end);
    gs_node_publish(node);
    for (int place = 0; place < node->size; place++)
        if (place != node->rank)
            add_to((uint32_t *)values + slices->first, shown(slices, place, slices->first),
                   slices->end - slices->first);
}

void gs_slices_sum(const gs_slices *slices, int32_t *values) {
    if (slices->all->size == 1)
        return;
    GS_COMMUNICATING(slices->all);
    const gs_topology *topology = slices->board.topology;
    if (topology->node->size > 1)
        sum_within_node(slices, topology->node, values);
    if (topology->node->rank < slices->count)
        gs_sum_i32(topology->across, values + slices->first, slices->end - slices->first);
}

void gs_slices_combine(const gs_slices *slices, int64_t *numbers, int64_t count) {
    GS_COMMUNICATING(slices->all);
    if (slices->all->size > 1)
        gs_sum_i64(slices->board.topology->node, numbers, count);
}

void gs_slices_gather(const gs_slices *slices, float *values) {
    if (slices->all->size == 1 || slices->board.topology->node->size == 1)
        return;
    GS_COMMUNICATING(slices->all);
    gs_comm *node = slices->board.topology->node;
    gs_node_publish(node); // the others may still be reading the last gather
    show(slices, values, slices->first, slices->end);
    gs_node_publish(node);
    for (int place = 0; place < slices->count; place++) {
        const int64_t first = slice_start(slices, place), end = slice_start(slices, place + 1);
        if (place != node->rank)
            memcpy(values + first, shown(slices, place, first), (end - first) * ITEM_BYTES);
    }
}
