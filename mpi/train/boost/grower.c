#include "train/boost/grower.h"

#include "base/numeric.h"
#include "comm/share_out.h"

#include <string.h>

enum { MOST_OPENED = 16, NONE = -1 };
enum { BATCH_BYTES = 4 << 20, KEPT_BYTES = 192 << 20 };

// Histograms to build together. A sibling's histogram is its parent's less the one built.
typedef struct {
    int count;
    struct build {
        int32_t bud, sibling;
    } of[2 * MOST_OPENED];
} batch;

typedef struct {
    const gs_grower *grower;
    const gs_histogram_plan *plan;
    gs_growth growth;
    int32_t kept;
    bool small_leaves; // else no message is spent on asking whether a batch is small
} tree_work;

gs_grower gs_grower_create(gs_pool *pool, gs_comm *comm, const gs_bins *bins,
                           const gs_columns *columns, const gs_bundled_rows *rows, int64_t features,
                           gs_shape shape, gs_split_rules rules) {
    const int64_t panels = gs_ceil_div(features, GS_LANES), lines = gs_panel_lines(bins);
    const int64_t panel_bytes = lines * (int64_t)sizeof(gs_line);
    // Opening nodes ahead wastes a little work to save messages, which one rank does not send.
    const int64_t opened =
        comm->size == 1 ? 1 : gs_clamp(BATCH_BYTES / (panels * panel_bytes), 1, MOST_OPENED);
    const int64_t kept =
        gs_min(2 * shape.leaves, KEPT_BYTES / (gs_ceil_div(panels, comm->size) * panel_bytes));
    const gs_summer summer = gs_summer_create(pool, comm, rows, panels, lines, 2 * opened);
    return (gs_grower){
        .summer = summer,
        .columns = columns,
        .shape = shape,
        .rules = rules,
        .entries = {GS_NEW(pool, gs_entry, columns->rows), GS_NEW(pool, gs_entry, columns->rows)},
        .most_opened = opened,
        .most_kept = kept,
        .kept = gs_alloc(pool, kept * summer.own_panels, panel_bytes)};
}

static gs_entry *entries_of(const gs_grower *grower, const gs_bud *bud) {
    return grower->entries[bud->depth % 2] + bud->first_entry;
}

static gs_line *kept_panel(const gs_grower *grower, const gs_bud *bud, int64_t own_panel) {
    return grower->kept +
           (bud->histogram * grower->summer.own_panels + own_panel) * grower->summer.lines;
}

static void add_build(tree_work *work, batch *builds, int32_t bud, int32_t sibling) {
    work->growth.buds[bud].histogram = work->kept < work->grower->most_kept ? work->kept++ : NONE;
    builds->of[builds->count++] = (struct build){bud, sibling};
}

static void open_bud(tree_work *work, const gs_bud *parent, batch *builds) {
    const gs_grower *grower = work->grower;
    gs_bud *child = &work->growth.buds[parent->children];
    child[0].first_entry = parent->first_entry;
    child[0].entries = gs_partition(grower->columns, parent->split.cut, entries_of(grower, parent),
                                    parent->entries, entries_of(grower, &child[0]));
    child[1].first_entry = parent->first_entry + child[0].entries;
    child[1].entries = parent->entries - child[0].entries;
    if (parent->histogram == NONE) {
        add_build(work, builds, parent->children, NONE);
        add_build(work, builds, parent->children + 1, NONE);
        return;
    }
    // All ranks must pick the same side, and the hessians are what they all know.
    const gs_pair *sides = parent->split.sides;
    const int smaller = gs_pair_hessian(sides[1]) < gs_pair_hessian(sides[0]);
    child[!smaller].histogram = parent->histogram;
    add_build(work, builds, parent->children + smaller, parent->children + !smaller);
}

// Fills `best` for the bud that was built and for its sibling.
static void search_build(const tree_work *work, struct build build, int64_t own_panel,
                         gs_line *panel, gs_split *best) {
    const gs_grower *grower = work->grower;
    const gs_bud *buds = work->growth.buds;
    const int64_t p = grower->summer.first_panel + own_panel;
    gs_search_panel(work->plan, p, panel, &grower->rules, work->growth.scale, &best[0]);
    if (buds[build.bud].histogram != NONE)
        memcpy(kept_panel(grower, &buds[build.bud], own_panel), panel,
               grower->summer.lines * sizeof *panel);
    if (build.sibling == NONE)
        return;
    gs_line *rest = kept_panel(grower, &buds[build.sibling], own_panel);
    gs_subtract_panel(rest, panel, grower->summer.lines);
    gs_search_panel(work->plan, p, rest, &grower->rules, work->growth.scale, &best[1]);
}

static gs_line *sum_builds(const tree_work *work, const batch *builds) {
    const gs_summer *summer = &work->grower->summer;
    gs_node_rows nodes[2 * MOST_OPENED];
    int64_t rows = 0;
    for (int b = 0; b < builds->count; b++) {
        const gs_bud *bud = &work->growth.buds[builds->of[b].bud];
        nodes[b] = (gs_node_rows){entries_of(work->grower, bud), bud->entries};
        rows += bud->entries;
    }
    const bool small = work->small_leaves && gs_nodes_are_small(summer, rows, builds->count);
    return (small ? gs_sum_by_rows : gs_sum_by_histograms)(summer, work->plan, nodes,
                                                           builds->count);
}

static void find_splits(tree_work *work, const batch *builds) {
    gs_bud *buds = work->growth.buds;
    const gs_summer *summer = &work->grower->summer;
    gs_line *summed = sum_builds(work, builds);
    gs_split best[2 * MOST_OPENED][2] = {{{0}}};
    for (int64_t p = 0; p < summer->own_panels; p++)
        for (int b = 0; b < builds->count; b++)
            search_build(work, builds->of[b], p, summed + (p * builds->count + b) * summer->lines,
                         best[b]);
    gs_keep_largest(summer->comm, best, 2 * builds->count, sizeof(gs_split));
    for (int b = 0; b < builds->count; b++) {
        buds[builds->of[b].bud].split = best[b][0];
        if (builds->of[b].sibling != NONE)
            buds[builds->of[b].sibling].split = best[b][1];
    }
}

gs_growth gs_grow_tree(gs_pool *pool, const gs_grower *grower, const gs_histogram_plan *plan,
                       int64_t entries, gs_scale scale) {
    tree_work work = {grower, plan, gs_growth_begin(pool, grower->shape, scale),
                      .small_leaves =
                          gs_nodes_are_small(&grower->summer, entries, grower->shape.leaves)};
    work.growth.buds[0].entries = entries;
    batch builds = {0};
    add_build(&work, &builds, 0, NONE);
    while (builds.count) {
        find_splits(&work, &builds);
        int32_t to_open[MOST_OPENED];
        const int64_t count = gs_growth_advance(&work.growth, grower->most_opened, to_open);
        builds.count = 0;
        for (int64_t i = 0; i < count; i++)
            open_bud(&work, &work.growth.buds[to_open[i]], &builds);
    }
    return work.growth;
}
