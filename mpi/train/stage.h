// The one interface of everything that is fitted: learned features and classifiers alike.
#pragma once

#include "mpi/job/job.h"
#include "mpi/stats/stacking.h"
#include "mpi/train/catalogue.h"
#include "mpi/train/memory.h"
#include "src/base/table.h"
#include "src/options/options.h"

typedef enum { GS_CLASSIFY, GS_REGRESS } gs_task;

// The options that stages read. Copy it to vary it.
typedef struct {
    gs_tree_options tree;
    gs_forest_options forest;
    gs_network_options network;
    gs_projection_options projection;
    int64_t neighbours, landmarks; // of knn and svr
} gs_stage_options;

static inline gs_stage_options gs_stage_options_of(const gs_options *options) {
    return (gs_stage_options){.tree = options->tree,
                              .forest = options->forest,
                              .network = options->network,
                              .projection = options->projection,
                              .neighbours = options->nilm.neighbours,
                              .landmarks = options->nilm.landmarks};
}

// The selections share one table. Any of them may be empty on a rank.
typedef struct {
    gs_stage_options options;
    uint64_t seed; // differs from fold to fold; use it in place of the option
    gs_task task;
    gs_rows train;
    gs_rows validation; // for early stopping, which is off if no rank has any
    gs_rows unlabelled; // for stages that need no labels
    // Meters with and without injected theft. If there are no real labels, `train` holds these too.
    gs_rows practice;
    bool practice_only;
    bool is_part;             // of a blend, which needs no notes or figures of it
    const gs_state *upstream; // the model of the stage that made the table; may be null
} gs_training;

// A fitted stage, ready to use on one rank.
typedef struct {
    // Of its output. A classifier has one: the log-odds, or the regressed value.
    gs_columns columns;
    void *self;
    // Not collective. Fills `out[rows->count][columns.steps]`. A row's result depends on its values
    // and its key alone, never on the rows beside it.
    void (*apply)(void *self, const gs_rows *rows, float *out);
    // The same for each part of a classifier that has `weigh`. It fills only their log-odds.
    void (*apply_parts)(void *self, const gs_rows *rows, gs_part_scores *out);
} gs_mapper;

// One sum of trees within a classifier.
typedef struct {
    const gs_state *model; // holds the group "trees"
    double weight;         // in the classifier's log-odds
    bool votes;            // the trees add up to a probability, as in a forest, not to log-odds
} gs_tree_part;

enum { GS_MOST_TREE_PARTS = 64 };

enum {
    GS_STOPS_EARLY = 1 << 0,      // wants validation meters
    GS_SCALES = 1 << 1,           // applies --scaling itself
    GS_READS_GAPS = 1 << 2,       // wants gap bits after the readings (src/base/table.h)
    GS_PRACTISES = 1 << 3,        // also learns from the practice rows
    GS_BOUNDS_ITS_TREES = 1 << 4, // unless the options say otherwise, so that a fit takes seconds
};

// Only `name`, `fit` and `open` are required.
typedef struct {
    const char *name;
    unsigned traits;
    // The names of the options that it reads, joined by spaces. Any other gets a warning.
    const char *options;
    // Collective. `model` is empty, or holds what an interrupted call saved. On success it holds
    // the learned parameters alone, the same on every rank. Optional parts that reports use:
    //   curve       F64 [steps][2]   training and validation loss (NaN where not measured)
    //   importance  F64 [inputs][2]  count of splits, and total gain
    gs_status (*fit)(gs_job *job, const gs_training *training, gs_state *model);
    // Not collective. Checks a model that may be damaged or foreign, so that `apply` is safe on
    // rows with these columns. The model must outlive the mapper.
    gs_status (*open)(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                      gs_mapper *mapper, gs_error *error);
    // Not collective. Adds what fitting takes to the estimate of memory, and sets its `columns` to
    // those of the stage's output. Null for a stage that takes next to none.
    void (*memory)(const gs_stage_options *options, gs_memory_estimate *estimate);
    // Not collective. Lists the trees of a classifier that is a weighted sum of trees, and returns
    // their number. They give it reasons, contributions and an export. The model has been opened.
    int (*trees)(const gs_state *model, gs_tree_part parts[GS_MOST_TREE_PARTS]);
    // Collective. For a stage whose output would show a training row its own label: overwrites
    // those rows in `out`, which holds the output for the whole table.
    void (*map_training_rows)(gs_job *job, const gs_training *training, float *out);
    // Collective. For a classifier that adds up parts: sets their weights, in the model and in
    // `weights`, by their scores of meters that they were not fitted on. There may be none.
    void (*weigh)(gs_comm *comm, const gs_part_scores *meters, int64_t count, gs_state *model,
                  double weights[GS_STACKED_PARTS]);
} gs_stage;

// Options that whole kinds of stage share.
#define GS_FOREST_OPTION_NAMES                                                                     \
    "leaves depth bins min-leaf row-sample feature-sample criterion forest-table"
#define GS_BOOSTING_OPTION_NAMES                                                                   \
    "trees leaves depth learning-rate bins min-leaf l2 row-sample feature-sample min-gain "        \
    "min-hessian goss-top goss-rest thief-weight balance-classes bundling"
#define GS_NETWORK_OPTION_NAMES                                                                    \
    "epochs batch patience optimiser network-rate momentum weight-decay clip"

static inline bool gs_stage_reads(const gs_stage *stage, const char *option) {
    return gs_is_option_among(option, stage->options);
}

static inline gs_columns gs_score_column(void) {
    static const char *const names[] = {"score"};
    return (gs_columns){.kind = GS_NAMED_COLUMNS, .steps = 1, .names = names};
}

#define GS_DECLARE_STAGE(stage) extern const gs_stage stage;
GS_LEARNED_FEATURES(GS_DECLARE_STAGE)
GS_CLASSIFIERS(GS_DECLARE_STAGE)
extern const gs_stage gs_scale_stage, gs_categories_stage;
