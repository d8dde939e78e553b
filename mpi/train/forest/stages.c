// The classifiers tree, rf and extra-trees.
#include "mpi/train/forest/forest.h"
#include "mpi/train/forest/table.h"
#include "src/forest/vote.h"
#include "src/tree/predict.h"

// About this many rows give the out-of-bag estimate.
enum { RATED_ROWS = 20000 };

// A split's gain is the fall in squared error, averaged over the trees.
static void save_importance(const gs_trees *trees, gs_state *model) {
    double(*importance)[2] =
        gs_state_put(model, "importance", GS_F64, trees->features, 2, NULL)->data;
    for (int64_t t = 0; t < trees->count; t++) {
        const gs_node *nodes = trees->tree[t].nodes;
        for (const gs_node *node = nodes; node < nodes + trees->tree[t].count; node++) {
            if (node->feature == GS_LEAF)
                continue;
            const gs_node *left = &nodes[node->left], *right = left + 1;
            const double step = (double)left->value - right->value;
            importance[node->feature][0]++;
            importance[node->feature][1] +=
                step * step * (double)trees->count * left->cover * right->cover / node->cover;
        }
    }
}

static void save_out_of_bag(gs_comm *comm, const gs_training *training, const gs_forest_plan *plan,
                            const gs_trees *trees, gs_state *model) {
    GS_SCRATCH(scratch);
    const double share = (double)RATED_ROWS / (double)gs_total(comm, training->train.count);
    // Thieves are scarce, and taking more of them does not bias the AUC.
    const double thief_share = training->task == GS_CLASSIFY ? 4 * share : share;
    const gs_rows rows = gs_sample_by_class(
        scratch, &training->train, gs_stream(training->seed, "rated rows", 0), share, thief_share);
    float *votes = GS_NEW(scratch, float, rows.count);
    gs_forest_vote(trees, &plan->windows, &plan->bags, &rows, votes, 1);
    const double rating = gs_evaluate_predictions(comm, training->task, &rows, votes);
    if (!isnan(rating))
        gs_state_put_real(model, "out_of_bag", rating);
}

static gs_status fit(gs_job *job, const gs_training *training, gs_forest_kind kind,
                     gs_state *model) {
    GS_SCRATCH(scratch);
    gs_forest_table table;
    gs_trees trees;
    GS_TRY(gs_share_forest_table(job, scratch, training, false, &table));
    const gs_forest_plan plan =
        gs_plan_forest(training, kind, &table, (gs_windows){table.bins.features, 1, 1});
    GS_TRY(gs_grow_forest(job, scratch, "forest", &table, &plan, gs_state_group(model, "trees"),
                          &trees));
    gs_state_put_int(model, "log_odds", training->task == GS_CLASSIFY);
    save_importance(&trees, model);
    if (!training->is_part)
        save_out_of_bag(job->comm, training, &plan, &trees, model);
    return GS_OK;
}

typedef struct {
    gs_predictor predictor;
    bool log_odds;
} fitted_forest;

static void apply(void *self, const gs_rows *rows, float *out) {
    const fitted_forest *forest = self;
    gs_predict(&forest->predictor, rows, out);
    if (forest->log_odds)
        gs_to_log_odds(out, rows->count);
}

static gs_status open_forest(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                             gs_mapper *mapper, gs_error *error) {
    fitted_forest *forest = GS_NEW(pool, fitted_forest, 1);
    GS_TRY(gs_gives_log_odds(model, &forest->log_odds, error));
    gs_trees trees;
    GS_TRY(gs_trees_open(pool, gs_state_find(model, "trees"), inputs->steps, &trees, error));
    forest->predictor = gs_predictor_create(pool, &trees);
    *mapper = (gs_mapper){gs_score_column(), forest, apply};
    return GS_OK;
}

static gs_status fit_tree(gs_job *job, const gs_training *training, gs_state *model) {
    return fit(job, training, GS_ONE_TREE, model);
}

static gs_status fit_random_forest(gs_job *job, const gs_training *training, gs_state *model) {
    return fit(job, training, GS_RANDOM_FOREST, model);
}

static gs_status fit_extra_trees(gs_job *job, const gs_training *training, gs_state *model) {
    return fit(job, training, GS_EXTRA_TREES, model);
}

static void add_memory(const gs_stage_options *options, gs_memory_estimate *estimate) {
    const double model_bytes = 20e6;
    gs_memory_rates *rates = &estimate->rates;
    rates->a_rank += model_bytes * (estimate->models + 1);
    rates->table_share = estimate->training_share;
    rates->table_row = estimate->columns + GS_BYTES_BESIDE_BINS;
    rates->table_room = options->forest.table_megabytes * 1e6;
    rates->a_meter += estimate->training_share * estimate->columns;
}

static int list_trees(const gs_state *model, gs_tree_part parts[GS_MOST_TREE_PARTS]) {
    parts[0] = (gs_tree_part){.model = model, .weight = 1, .votes = true};
    return 1;
}

const gs_stage gs_tree_stage = {
    .name = "tree",
    .options = GS_FOREST_OPTION_NAMES,
    .fit = fit_tree,
    .open = open_forest,
    .memory = add_memory,
    .trees = list_trees,
};

const gs_stage gs_rf_stage = {
    .name = "rf",
    .options = GS_FOREST_OPTION_NAMES " trees",
    .fit = fit_random_forest,
    .open = open_forest,
    .memory = add_memory,
    .trees = list_trees,
};

const gs_stage gs_extra_trees_stage = {
    .name = "extra-trees",
    .options = GS_FOREST_OPTION_NAMES " trees",
    .fit = fit_extra_trees,
    .open = open_forest,
    .memory = add_memory,
    .trees = list_trees,
};
