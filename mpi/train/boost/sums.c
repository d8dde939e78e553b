#include "train/boost/sums.h"

#include "base/numeric.h"
#include "comm/exchange.h"
#include "comm/share_out.h"

#include <string.h>

typedef struct {
    gs_entry entry; // its `row` is the number of its node
    uint8_t bins[];
} swapped_row;

static int64_t swapped_size(const gs_bundled_rows *rows) {
    return (int64_t)sizeof(swapped_row) * (1 + gs_ceil_div(rows->bytes, sizeof(swapped_row)));
}

gs_summer gs_summer_create(gs_pool *pool, gs_comm *comm, const gs_bundled_rows *rows,
                           int64_t panels, int64_t lines, int64_t most_nodes) {
    const int64_t first = gs_even_start(panels, comm->size, comm->rank);
    // Each rank bundles in its own way, so no other could read its rows.
    const bool may_swap = comm->size > 1 && !gs_any(comm, rows->bundled);
    const int64_t histogram_size = panels * lines * (int64_t)sizeof(gs_line);
    return (gs_summer){.comm = comm,
                       .rows = rows,
                       .small_node = may_swap ? histogram_size / swapped_size(rows) : 0,
                       .panels = panels,
                       .lines = lines,
                       .first_panel = first,
                       .own_panels = gs_even_start(panels, comm->size, comm->rank + 1) - first,
                       .built = GS_NEW(pool, gs_line, (panels * most_nodes * lines)),
                       .room = GS_NEW(pool, int64_t, GS_SHARE_OUT_ROOM)};
}

bool gs_nodes_are_small(const gs_summer *summer, int64_t rows, int64_t nodes) {
    return summer->small_node && gs_total(summer->comm, rows) <= nodes * summer->small_node;
}

gs_line *gs_sum_by_histograms(const gs_summer *summer, const gs_histogram_plan *plan,
                              const gs_node_rows *nodes, int count) {
    const int64_t stride = count * summer->lines;
    for (int n = 0; n < count; n++)
        gs_build_histogram(plan, nodes[n].entries, nodes[n].count,
                           summer->built + n * summer->lines, stride);
    gs_sum_shared_out(summer->comm, *summer->built, summer->panels, stride * GS_LANES,
                      summer->room);
    return summer->built + summer->first_panel * stride;
}

// Every rank's rows of the nodes, as swapped rows.
static const uint8_t *swap_rows(gs_pool *pool, const gs_summer *summer, const gs_node_rows *nodes,
                                int count, int64_t *total) {
    const gs_bundled_rows *table = summer->rows;
    const int64_t size = swapped_size(table);
    int64_t own = 0;
    for (int n = 0; n < count; n++)
        own += nodes[n].count;
    uint8_t *rows = gs_alloc(pool, own, size), *next = rows;
    for (int n = 0; n < count; n++)
        for (int64_t i = 0; i < nodes[n].count; i++, next += size) {
            swapped_row *row = (swapped_row *)next;
            row->entry = nodes[n].entries[i];
            memcpy(row->bins, table->rows + row->entry.row * table->stride, table->bytes);
            row->entry.row = n;
        }
    return gs_gather_all(pool, summer->comm, rows, own, size, total);
}

gs_line *gs_sum_by_rows(const gs_summer *summer, const gs_histogram_plan *plan,
                        const gs_node_rows *nodes, int count) {
    GS_SCRATCH(scratch);
    const int64_t size = swapped_size(summer->rows);
    int64_t total;
    const uint8_t *rows = swap_rows(scratch, summer, nodes, count, &total);
    const gs_bundled_rows table = {summer->rows->bytes, size, rows + sizeof(swapped_row)};
    const gs_histogram_plan own_plan =
        gs_plan_part(plan, &table, summer->first_panel, summer->own_panels);
    gs_entry *entries = GS_NEW(scratch, gs_entry, total);
    for (int n = 0; n < count && summer->own_panels; n++) {
        int64_t found = 0;
        for (int64_t i = 0; i < total; i++) {
            const gs_entry *entry = &((const swapped_row *)(rows + i * size))->entry;
            entries[found] = *entry;
            entries[found].row = (uint32_t)i;
            found += entry->row == (uint32_t)n;
        }
        gs_build_histogram(&own_plan, entries, found, summer->built + n * summer->lines,
                           count * summer->lines);
    }
    return summer->built;
}
