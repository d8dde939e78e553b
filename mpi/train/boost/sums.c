#include "mpi/train/boost/sums.h"

#include "mpi/comm/exchange.h"
#include "mpi/comm/share_out.h"
#include "src/base/numeric.h"

#include <string.h>

typedef struct {
    gs_entry entry; // its `row` is the number of its node
    uint8_t bins[];
} swapped_row;

static int64_t swapped_size(const gs_bundled_rows *rows) {
    return (int64_t)sizeof(swapped_row) * (1 + gs_ceil_div(rows->bytes, sizeof(swapped_row)));
}

gs_histogram_reducer gs_histogram_reducer_create(gs_pool *pool, gs_comm *comm,
                                                 const gs_bundled_rows *rows, int64_t panels,
                                                 int64_t lines, int64_t most_nodes) {
    const int64_t first = gs_even_start(panels, comm->size, comm->rank);
    const int64_t histogram_size = panels * lines * (int64_t)sizeof(gs_line);
    const int64_t small_node =
        comm->size == 1 ? GS_MANY_ENTRIES : histogram_size / swapped_size(rows);
    return (gs_histogram_reducer){
        .comm = comm,
        .rows = rows,
        // Each rank bundles in its own way, so no other could read its rows.
        .small_node = gs_any(comm, rows->bundled) ? -1 : small_node,
        .panels = panels,
        .lines = lines,
        .first_panel = first,
        .own_panels = gs_even_start(panels, comm->size, comm->rank + 1) - first,
        .built = GS_NEW(pool, gs_line, (panels * most_nodes * lines)),
        .room = GS_NEW(pool, int64_t, GS_SHARE_OUT_ROOM)};
}

// The nodes that are summed in one of the two ways.
typedef struct {
    const gs_histogram_reducer *summer;
    const gs_histogram_plan *plan;
    const gs_node_rows *nodes;
    gs_panel_taker taker;
    int count, number[GS_MOST_SUMMED_NODES];
} selection;

static void add_histograms(const selection *chosen) {
    const gs_histogram_reducer *summer = chosen->summer;
    const int64_t stride = chosen->count * summer->lines;
    for (int n = 0; n < chosen->count; n++) {
        const gs_node_rows *node = &chosen->nodes[chosen->number[n]];
        gs_build_histogram(chosen->plan, node->entries, node->count,
                           summer->built + n * summer->lines, stride);
    }
    gs_sum_shared_out(summer->comm, *summer->built, summer->panels, stride * GS_LANES,
                      summer->room);
    gs_line *panel = summer->built + summer->first_panel * stride;
    for (int64_t p = 0; p < summer->own_panels; p++)
        for (int n = 0; n < chosen->count; n++, panel += summer->lines)
            chosen->taker.take(chosen->taker.self, chosen->number[n], p, panel);
}

// With all of a node's rows at hand, a span of panels is used up while it is in the cache.
static void build_own_panels(const selection *chosen, int n, const gs_bundled_rows *table,
                             const gs_entry *entries) {
    const gs_histogram_reducer *summer = chosen->summer;
    const int number = chosen->number[n];
    for (int64_t first = 0; first < summer->own_panels; first += GS_SPAN_PANELS) {
        const gs_histogram_plan span =
            gs_plan_part(chosen->plan, table, summer->first_panel + first,
                         gs_min(GS_SPAN_PANELS, summer->own_panels - first));
        gs_build_histogram(&span, entries, chosen->nodes[number].all_entries, summer->built,
                           summer->lines);
        for (int64_t p = 0; p < span.panels; p++)
            chosen->taker.take(chosen->taker.self, number, first + p,
                               summer->built + p * summer->lines);
    }
}

// Every rank's rows of the nodes, as swapped rows.
static const uint8_t *swap_rows(gs_pool *pool, const selection *chosen, int64_t *total) {
    const gs_bundled_rows *table = chosen->summer->rows;
    const int64_t size = swapped_size(table);
    int64_t own = 0;
    for (int n = 0; n < chosen->count; n++)
        own += chosen->nodes[chosen->number[n]].count;
    uint8_t *rows = gs_alloc(pool, own, size), *next = rows;
    for (int n = 0; n < chosen->count; n++) {
        const gs_node_rows *node = &chosen->nodes[chosen->number[n]];
        for (int64_t i = 0; i < node->count; i++, next += size) {
            swapped_row *row = (swapped_row *)next;
            row->entry = node->entries[i];
            memcpy(row->bins, table->rows + row->entry.row * table->stride, table->bytes);
            row->entry.row = n;
        }
    }
    return gs_gather_all(pool, chosen->summer->comm, rows, own, size, total);
}

static void build_from_swapped_rows(const selection *chosen) {
    GS_SCRATCH(scratch);
    const int64_t size = swapped_size(chosen->summer->rows);
    int64_t total, next[GS_MOST_SUMMED_NODES] = {0};
    const uint8_t *rows = swap_rows(scratch, chosen, &total);
    for (int n = 1; n < chosen->count; n++)
        next[n] = next[n - 1] + chosen->nodes[chosen->number[n - 1]].all_entries;
    gs_entry *entries = GS_NEW(scratch, gs_entry, total);
    for (int64_t i = 0; i < total; i++) {
        gs_entry entry = ((const swapped_row *)(rows + i * size))->entry;
        const int64_t place = next[entry.row]++;
        entry.row = (uint32_t)i;
        entries[place] = entry;
    }
    const gs_bundled_rows table = {chosen->summer->rows->bytes, size, rows + sizeof(swapped_row)};
    for (int n = 0; n < chosen->count; n++)
        build_own_panels(chosen, n, &table, entries + (n ? next[n - 1] : 0));
}

void gs_sum_nodes(const gs_histogram_reducer *summer, const gs_histogram_plan *plan,
                  const gs_node_rows *nodes, int count, gs_panel_taker taker) {
    selection large = {summer, plan, nodes, taker}, small = large;
    for (int n = 0; n < count; n++) {
        selection *chosen = nodes[n].all_entries <= summer->small_node ? &small : &large;
        chosen->number[chosen->count++] = n;
    }
    if (large.count)
        add_histograms(&large);
    if (small.count && summer->comm->size > 1)
        build_from_swapped_rows(&small);
    else
        for (int n = 0; n < small.count; n++)
            build_own_panels(&small, n, summer->rows, nodes[small.number[n]].entries);
}
