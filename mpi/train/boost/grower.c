#include "mpi/train/boost/grower.h"

#include "mpi/comm/reduce.h"
#include "src/base/numeric.h"

enum { MOST_EXPANDED = GS_MOST_REDUCED_NODES / 2, NONE = -1 };
enum { BATCH_BYTES = 4 << 20, KEPT_BYTES = 192 << 20 };

// Up to this many entries in an average leaf, for each line of a panel, it pays to count them.
enum { FEW_ENTRIES_A_LINE = 6 };
// The `all_entries` of a candidate that was not counted.
#define MANY_ENTRIES INT64_MAX

// A histogram to build. A sibling's histogram is its parent's less the one built.
typedef struct {
    int32_t candidate, sibling;
} build;

typedef struct {
    const gs_grower *grower;
    const gs_histogram_plan *plan;
    gs_growth growth;
    int32_t kept;
    // Whether to count nodes' entries over all ranks; it pays if leaves are small.
    bool counts_entries;
    // The histograms of this step, and the best splits so far of each candidate and its sibling.
    int build_count;
    build builds[GS_MOST_REDUCED_NODES];
    gs_node_split best[GS_MOST_REDUCED_NODES][2];
} tree_work;

gs_grower gs_grower_create(gs_pool *pool, gs_comm *comm, const gs_bins *bins,
                           const gs_binned_columns *columns, const gs_bundled_rows *rows,
                           int64_t features, gs_tree_limits limits, gs_split_rules rules) {
    const int64_t panels = gs_ceil_div(features, GS_LANES), lines = gs_panel_lines(bins);
    const int64_t panel_bytes = lines * (int64_t)sizeof(gs_panel_line);
    // Expanding several nodes at once wastes a little work to save messages, which cost more the
    // more ranks there are. One rank sends none.
    const int64_t expanded = comm->size == 1 ? 1
                                             : gs_clamp(BATCH_BYTES / (panels * panel_bytes), 1,
                                                        gs_min(MOST_EXPANDED, 2 * comm->size));
    const int64_t kept =
        gs_min(2 * limits.leaves, KEPT_BYTES / (gs_ceil_div(panels, comm->size) * panel_bytes));
    const gs_histogram_reducer reducer =
        gs_histogram_reducer_create(pool, comm, panels, lines, 2 * expanded);
    return (gs_grower){
        .reducer = reducer,
        .columns = columns,
        .limits = limits,
        .rules = rules,
        .entries = {GS_NEW(pool, gs_entry, columns->rows), GS_NEW(pool, gs_entry, columns->rows)},
        .most_expanded = expanded,
        .most_kept = kept,
        // Building from so few rows is faster than fetching a histogram to subtract from.
        .least_kept_entries = gs_any(comm, rows->bundled) ? 0 : lines,
        .number_of_kept = GS_NEW(pool, int, kept),
        .kept = gs_alloc(pool, kept * reducer.own_panels, panel_bytes)};
}

static gs_entry *entries_of(const gs_grower *grower, const gs_candidate_node *candidate) {
    return grower->entries[candidate->depth % 2] + candidate->first_entry;
}

static gs_panel_line *kept_panel(const gs_grower *grower, const gs_candidate_node *candidate,
                                 int64_t p) {
    const gs_histogram_reducer *reducer = &grower->reducer;
    return grower->kept +
           (candidate->histogram * reducer->own_panels + gs_own_panel(reducer, p)) * reducer->lines;
}

static bool is_worth_keeping(const gs_grower *grower, const gs_candidate_node *candidate) {
    return candidate->all_entries >= grower->least_kept_entries;
}

static void add_build(tree_work *work, int32_t candidate, int32_t sibling) {
    gs_candidate_node *built = &work->growth.candidates[candidate];
    const bool keep = work->kept < work->grower->most_kept && is_worth_keeping(work->grower, built);
    built->histogram = keep ? work->kept++ : NONE;
    work->builds[work->build_count++] = (build){candidate, sibling};
}

static void partition_entries(const gs_grower *grower, const gs_candidate_node *parent,
                              gs_candidate_node *child) {
    child[0].first_entry = parent->first_entry;
    child[0].entries = gs_partition(grower->columns, parent->split.cut, entries_of(grower, parent),
                                    parent->entries, entries_of(grower, &child[0]));
    child[1].first_entry = parent->first_entry + child[0].entries;
    child[1].entries = parent->entries - child[0].entries;
}

static void plan_builds(tree_work *work, const gs_candidate_node *parent) {
    gs_candidate_node *child = &work->growth.candidates[parent->children];
    if (parent->histogram == NONE || !is_worth_keeping(work->grower, parent)) {
        add_build(work, parent->children, NONE);
        add_build(work, parent->children + 1, NONE);
        return;
    }
    // All ranks must pick the same side. Without counts, the hessians are what they all know.
    const gs_pair *sides = parent->split.sides;
    const int smaller = work->counts_entries
                            ? child[1].all_entries < child[0].all_entries
                            : gs_pair_hessian(sides[1]) < gs_pair_hessian(sides[0]);
    child[!smaller].histogram = parent->histogram;
    add_build(work, parent->children + smaller, parent->children + !smaller);
}

static void expand_candidates(tree_work *work, const int32_t *to_expand, int64_t count) {
    gs_candidate_node *candidates = work->growth.candidates;
    int64_t lefts[MOST_EXPANDED];
    for (int64_t i = 0; i < count; i++) {
        const gs_candidate_node *parent = &candidates[to_expand[i]];
        partition_entries(work->grower, parent, &candidates[parent->children]);
        lefts[i] = candidates[parent->children].entries;
    }
    if (work->counts_entries && count)
        gs_sum_i64(work->grower->reducer.comm, lefts, count);
    for (int64_t i = 0; i < count; i++) {
        const gs_candidate_node *parent = &candidates[to_expand[i]];
        gs_candidate_node *child = &candidates[parent->children];
        child[0].all_entries = work->counts_entries ? lefts[i] : MANY_ENTRIES;
        child[1].all_entries = work->counts_entries ? parent->all_entries - lefts[i] : MANY_ENTRIES;
        plan_builds(work, parent);
    }
}

static void search_panel(void *self, int number, int64_t p, gs_panel_line *panel) {
    tree_work *work = self;
    const gs_grower *grower = work->grower;
    const gs_candidate_node *candidates = work->growth.candidates;
    const build built = work->builds[number];
    gs_panel_line *running = candidates[built.candidate].histogram == NONE
                                 ? panel
                                 : kept_panel(grower, &candidates[built.candidate], p);
    gs_accumulate_panel(panel, grower->reducer.lines, running);
    gs_node_split *best = work->best[number];
    gs_search_panel(work->plan, p, running, &grower->rules, work->growth.scale, &best[0]);
    if (built.sibling == NONE)
        return;
    gs_panel_line *rest = kept_panel(grower, &candidates[built.sibling], p);
    gs_subtract_panel(rest, running, grower->reducer.lines);
    gs_search_panel(work->plan, p, rest, &grower->rules, work->growth.scale, &best[1]);
}

// Also notes where the histograms that are kept will lie afterwards.
static gs_histogram_build describe_build(const tree_work *work, int number) {
    const gs_grower *grower = work->grower;
    const build wanted = work->builds[number];
    const gs_candidate_node *candidate = &work->growth.candidates[wanted.candidate];
    gs_histogram_build described = {entries_of(grower, candidate), candidate->entries};
    if (candidate->histogram != NONE)
        grower->number_of_kept[candidate->histogram] = number;
    if (wanted.sibling != NONE) {
        const gs_candidate_node *sibling = &work->growth.candidates[wanted.sibling];
        described.parent = kept_panel(grower, sibling, 0);
        described.parent_number = grower->number_of_kept[sibling->histogram];
        grower->number_of_kept[sibling->histogram] = number;
    }
    return described;
}

static void find_splits(tree_work *work) {
    gs_candidate_node *candidates = work->growth.candidates;
    const gs_histogram_reducer *reducer = &work->grower->reducer;
    gs_histogram_build builds[GS_MOST_REDUCED_NODES];
    for (int b = 0; b < work->build_count; b++) {
        builds[b] = describe_build(work, b);
        work->best[b][0] = work->best[b][1] = (gs_node_split){0};
    }
    gs_reduce_histograms(reducer, work->plan, builds, work->build_count,
                         (gs_panel_visitor){work, search_panel});
    gs_keep_largest(reducer->comm, work->best, 2 * work->build_count, sizeof(gs_node_split));
    for (int b = 0; b < work->build_count; b++) {
        candidates[work->builds[b].candidate].split = work->best[b][0];
        if (work->builds[b].sibling != NONE)
            candidates[work->builds[b].sibling].split = work->best[b][1];
    }
    work->build_count = 0;
}

gs_growth gs_grow_tree(gs_pool *pool, const gs_grower *grower, const gs_histogram_plan *plan,
                       int64_t entries, int64_t all_entries, gs_gradient_scale scale) {
    tree_work work = {.grower = grower,
                      .plan = plan,
                      .growth = gs_growth_begin(pool, grower->limits, scale),
                      .counts_entries = grower->reducer.comm->size == 1 ||
                                        all_entries / grower->limits.leaves <=
                                            FEW_ENTRIES_A_LINE * grower->reducer.lines};
    work.growth.candidates[0].entries = entries;
    work.growth.candidates[0].all_entries = all_entries;
    add_build(&work, 0, NONE);
    while (work.build_count) {
        find_splits(&work);
        int32_t to_expand[MOST_EXPANDED];
        expand_candidates(&work, to_expand,
                          gs_growth_advance(&work.growth, grower->most_expanded, to_expand));
    }
    return work.growth;
}
