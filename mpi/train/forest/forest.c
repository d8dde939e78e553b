#include "mpi/train/forest/forest.h"

#include "mpi/comm/exchange.h"
#include "mpi/job/loop.h"
#include "mpi/stats/ranking.h"
#include "src/base/numeric.h"
#include "src/forest/grow.h"

#include <string.h>

enum { USUAL_MOST_LEAVES = 2048 };
// Work is counted as samples times features tried. One step's work takes a rank about a second.
enum { WORK_PER_STEP = 100000000, MOST_TREES_PER_STEP = 64 };

typedef struct {
    int64_t trees;
    double bag_share;
    bool random_cuts;
} kind_defaults;

// A bootstrap sample holds 63.2% of the rows. Extra trees leave out only enough for an
// out-of-bag estimate.
static const kind_defaults DEFAULTS[] = {
    [GS_ONE_TREE] = {1, 1, false},
    [GS_RANDOM_FOREST] = {300, 0.632, false},
    [GS_EXTRA_TREES] = {300, 0.9, true},
    [GS_COMPLETELY_RANDOM] = {300, 0.632, true},
};

static int64_t features_to_try(const gs_training *training, gs_forest_kind kind, int64_t features) {
    const double share = training->options.tree.feature_sample, all = (double)features;
    if (kind == GS_COMPLETELY_RANDOM)
        return 1;
    const double usual = kind == GS_ONE_TREE            ? all
                         : training->task == GS_REGRESS ? all / 3
                                                        : sqrt(all);
    return gs_max(1, (int64_t)(share == GS_UNSET ? usual : share * all + 1e-9));
}

gs_forest_plan gs_plan_forest(const gs_training *training, gs_forest_kind kind,
                              const gs_forest_table *table, gs_windows windows) {
    const gs_tree_options *asked = &training->options.tree;
    const kind_defaults usual = DEFAULTS[kind];
    const bool hellinger =
        training->task == GS_CLASSIFY && training->options.forest.criterion == GS_HELLINGER;
    const int64_t samples = windows.positions > 1
                                ? gs_min(table->rows * windows.positions, GS_SCANNED_SAMPLES)
                                : table->rows;
    // If --min-leaf is given, it alone limits a tree's size, except in scanning.
    const bool capped = asked->min_leaf == GS_UNSET || windows.positions > 1;
    return (gs_forest_plan){
        .trees = kind == GS_ONE_TREE ? 1 : gs_int_or(asked->trees, usual.trees),
        .windows = windows,
        .bags = {training->seed, gs_real_or(asked->row_sample, usual.bag_share)},
        .criterion = hellinger ? GS_HELLINGER : GS_SQUARED_ERROR,
        .random_cuts = usual.random_cuts,
        .tried_features = features_to_try(training, kind, windows.length),
        .min_leaf = gs_int_or(asked->min_leaf, (int64_t)ceil(sqrt((double)samples) / 10)),
        .most_leaves = gs_int_or(asked->leaves, capped ? USUAL_MOST_LEAVES : GS_MOST_SAMPLES),
        .most_levels = asked->depth > 0 ? asked->depth : GS_DEEPEST_TREE};
}

typedef struct {
    gs_forest_grower *grower;
    int64_t trees_per_rank; // in one step
    gs_state *group;
    gs_pool *pool; // of the open trees
    gs_tree *open;
} growth;

// Each rank grows a run of the next trees, and then all ranks get them all.
static gs_status grow_some(gs_job *job, void *self, gs_pace *pace) {
    GS_SCRATCH(scratch);
    const growth *forest = self;
    gs_comm *comm = job->comm;
    const int64_t trees = gs_min(forest->trees_per_rank * comm->size, pace->total - pace->done);
    const int64_t first = pace->done + gs_even_start(trees, comm->size, comm->rank);
    const int64_t own = pace->done + gs_even_start(trees, comm->size, comm->rank + 1) - first;
    gs_tree *grown = GS_NEW(scratch, gs_tree, own);
    gs_node *nodes = NULL;
    int64_t count = 0, capacity = 0;
    for (int64_t t = 0; t < own; count += grown[t++].count) {
        grown[t] = gs_grow_forest_tree(forest->grower, first + t);
        nodes = gs_reserve(scratch, nodes, &capacity, count + grown[t].count, sizeof *nodes);
        memcpy(nodes + count, grown[t].nodes, (size_t)grown[t].count * sizeof *nodes);
    }
    nodes = gs_gather_all(forest->pool, comm, nodes, count, sizeof *nodes, &count);
    grown = gs_gather_all(scratch, comm, grown, own, sizeof *grown, &count);
    gs_tree *added = forest->open + pace->done;
    for (int64_t t = 0; t < trees; nodes += grown[t++].count)
        added[t] = (gs_tree){nodes, grown[t].count, grown[t].depth};
    gs_trees_append(forest->group, added, trees);
    pace->done += trees;
    return GS_OK;
}

gs_status gs_grow_forest(gs_job *job, gs_pool *pool, const char *title,
                         const gs_forest_table *table, const gs_forest_plan *plan, gs_state *group,
                         gs_trees *trees) {
    GS_SCRATCH(scratch);
    gs_trees_set_base(group, 0);
    GS_TRY(gs_trees_open(pool, group, plan->windows.length, trees, &job->error));
    if (trees->count >= plan->trees)
        return GS_OK;
    const int64_t samples = plan->windows.positions > 1 ? GS_SCANNED_SAMPLES : table->rows;
    const int64_t work = samples * gs_max(plan->tried_features, GS_CUT_LANES);
    growth forest = {.grower = gs_forest_grower_create(scratch, table, plan),
                     .trees_per_rank = gs_clamp(WORK_PER_STEP / work, 1, MOST_TREES_PER_STEP),
                     .group = group,
                     .pool = pool,
                     .open = GS_NEW(pool, gs_tree, plan->trees)};
    memcpy(forest.open, trees->tree, (size_t)trees->count * sizeof *forest.open);
    gs_pace pace = {.done = trees->count, .total = plan->trees};
    GS_TRY(gs_run_learner(job, &(gs_learner){title, &forest, grow_some}, &pace));
    trees->tree = forest.open;
    trees->count = plan->trees;
    return gs_pause_point(job); // gs_run_learner does not pause after its last step
}

double gs_evaluate_predictions(gs_comm *comm, gs_task task, const gs_rows *rows,
                               const float *predictions) {
    GS_SCRATCH(scratch);
    float *predicted = GS_NEW(scratch, float, rows->count);
    float *targets = GS_NEW(scratch, float, rows->count);
    int64_t count = 0;
    for (int64_t i = 0; i < rows->count; i++) {
        predicted[count] = predictions[i];
        targets[count] = gs_row_target(rows, i);
        count += !isnan(predictions[i]);
    }
    if (task == GS_CLASSIFY)
        return gs_auc(comm, predicted, targets, count);
    gs_exact squares = {0};
    for (int64_t i = 0; i < count; i++)
        gs_exact_add(&squares, pow((double)predicted[i] - targets[i], 2));
    gs_sum_exact(comm, &squares, 1);
    return gs_exact_value(&squares) / (double)gs_total(comm, count);
}
