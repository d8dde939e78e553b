#include "mpi/train/boost/reducer.h"

#include "mpi/comm/exchange.h"
#include "mpi/comm/reduce.h"
#include "src/base/numeric.h"

#include <string.h>

typedef struct {
    gs_entry entry; // its `row` is the number of its node
    uint8_t bins[];
} gathered_row;

static int64_t gathered_size(const gs_bundled_rows *rows) {
    return (int64_t)sizeof(gathered_row) * (1 + gs_ceil_div(rows->bytes, sizeof(gathered_row)));
}

gs_histogram_reducer gs_histogram_reducer_create(gs_pool *pool, gs_comm *comm,
                                                 const gs_bundled_rows *rows, int64_t panels,
                                                 int64_t lines, int64_t most_nodes) {
    const int64_t first = gs_even_start(panels, comm->size, comm->rank);
    const int64_t histogram_size = panels * lines * (int64_t)sizeof(gs_panel_line);
    const int64_t small_node =
        comm->size == 1 ? GS_MANY_ENTRIES : histogram_size / gathered_size(rows);
    return (gs_histogram_reducer){
        .comm = comm,
        .rows = rows,
        // Each rank bundles in its own way, so no other could read its rows.
        .small_node = gs_any(comm, rows->bundled) ? -1 : small_node,
        .panels = panels,
        .lines = lines,
        .first_panel = first,
        .own_panels = gs_even_start(panels, comm->size, comm->rank + 1) - first,
        .built = GS_NEW(pool, gs_panel_line, (panels * most_nodes * lines)),
        .buffer = GS_NEW(pool, int64_t, GS_REDUCE_BUFFER_VALUES)};
}

// The large nodes, or the small ones.
typedef struct {
    const gs_histogram_reducer *reducer;
    const gs_histogram_plan *plan;
    const gs_node_rows *nodes;
    gs_panel_visitor visitor;
    int count, number[GS_MOST_REDUCED_NODES];
} selection;

static void add_histograms(const selection *chosen) {
    const gs_histogram_reducer *reducer = chosen->reducer;
    const int64_t stride = chosen->count * reducer->lines;
    for (int n = 0; n < chosen->count; n++) {
        const gs_node_rows *node = &chosen->nodes[chosen->number[n]];
        gs_build_histogram(chosen->plan, node->entries, node->count,
                           reducer->built + n * reducer->lines, stride);
    }
    gs_reduce_scatter(reducer->comm, *reducer->built, reducer->panels, stride * GS_LANES,
                      reducer->buffer);
    gs_panel_line *panel = reducer->built + reducer->first_panel * stride;
    for (int64_t p = 0; p < reducer->own_panels; p++)
        for (int n = 0; n < chosen->count; n++, panel += reducer->lines)
            chosen->visitor.visit(chosen->visitor.self, chosen->number[n], p, panel);
}

// This rank has all the node's rows, so each span of panels can be visited while still in the
// cache.
static void build_own_panels(const selection *chosen, int n, const gs_bundled_rows *table,
                             const gs_entry *entries) {
    const gs_histogram_reducer *reducer = chosen->reducer;
    const int number = chosen->number[n];
    for (int64_t first = 0; first < reducer->own_panels; first += GS_SPAN_PANELS) {
        const gs_histogram_plan span =
            gs_plan_part(chosen->plan, table, reducer->first_panel + first,
                         gs_min(GS_SPAN_PANELS, reducer->own_panels - first));
        gs_build_histogram(&span, entries, chosen->nodes[number].all_entries, reducer->built,
                           reducer->lines);
        for (int64_t p = 0; p < span.panels; p++)
            chosen->visitor.visit(chosen->visitor.self, number, first + p,
                                  reducer->built + p * reducer->lines);
    }
}

// Returns all ranks' rows of the nodes, as an array of gathered_row.
static const uint8_t *gather_rows(gs_pool *pool, const selection *chosen, int64_t *total) {
    const gs_bundled_rows *table = chosen->reducer->rows;
    const int64_t size = gathered_size(table);
    int64_t own = 0;
    for (int n = 0; n < chosen->count; n++)
        own += chosen->nodes[chosen->number[n]].count;
    uint8_t *rows = gs_alloc(pool, own, size), *next = rows;
    for (int n = 0; n < chosen->count; n++) {
        const gs_node_rows *node = &chosen->nodes[chosen->number[n]];
        for (int64_t i = 0; i < node->count; i++, next += size) {
            gathered_row *row = (gathered_row *)next;
            row->entry = node->entries[i];
            memcpy(row->bins, table->rows + row->entry.row * table->stride, table->bytes);
            row->entry.row = n;
        }
    }
    return gs_gather_all(pool, chosen->reducer->comm, rows, own, size, total);
}

static void build_from_gathered_rows(const selection *chosen) {
    GS_SCRATCH(scratch);
    const int64_t size = gathered_size(chosen->reducer->rows);
    int64_t total, next[GS_MOST_REDUCED_NODES] = {0};
    const uint8_t *rows = gather_rows(scratch, chosen, &total);
    for (int n = 1; n < chosen->count; n++)
        next[n] = next[n - 1] + chosen->nodes[chosen->number[n - 1]].all_entries;
    gs_entry *entries = GS_NEW(scratch, gs_entry, total);
    for (int64_t i = 0; i < total; i++) {
        gs_entry entry = ((const gathered_row *)(rows + i * size))->entry;
        const int64_t place = next[entry.row]++;
        entry.row = (uint32_t)i;
        entries[place] = entry;
    }
    const gs_bundled_rows table = {
        .bytes = chosen->reducer->rows->bytes, .stride = size, .rows = rows + sizeof(gathered_row)};
    for (int n = 0; n < chosen->count; n++)
        build_own_panels(chosen, n, &table, entries + (n ? next[n - 1] : 0));
}

void gs_reduce_histograms(const gs_histogram_reducer *reducer, const gs_histogram_plan *plan,
                          const gs_node_rows *nodes, int count, gs_panel_visitor visitor) {
    selection large = {.reducer = reducer, .plan = plan, .nodes = nodes, .visitor = visitor},
              small = large;
    for (int n = 0; n < count; n++) {
        selection *chosen = nodes[n].all_entries <= reducer->small_node ? &small : &large;
        chosen->number[chosen->count++] = n;
    }
    if (large.count)
        add_histograms(&large);
    if (small.count && reducer->comm->size > 1)
        build_from_gathered_rows(&small);
    else
        for (int n = 0; n < small.count; n++)
            build_own_panels(&small, n, reducer->rows, nodes[small.number[n]].entries);
}
