// The one interface of everything that is fitted: learned features and classifiers alike.
#pragma once

#include "base/table.h"
#include "comm/job.h"
#include "options/options.h"
#include "train/catalogue.h"

typedef enum { GS_CLASSIFY, GS_REGRESS } gs_task;

// The three selections share one table. Any of them may be empty on a rank.
typedef struct {
    const gs_options *options;
    uint64_t seed; // differs from fold to fold; use it in place of the option
    gs_task task;
    gs_rows train;
    gs_rows validation;       // for early stopping, which is off if no rank has any
    gs_rows unlabelled;       // for stages that need no labels
    const gs_state *upstream; // the model of the stage that made the table; may be null
} gs_training;

// A fitted stage, ready to use on one rank.
typedef struct {
    // Of its output. A classifier has one: the log-odds, or the regressed value.
    gs_calendar columns;
    void *self;
    // Not collective. Fills `out[rows->count][columns.steps]`. A row's result depends on its values
    // and its key alone, never on the rows beside it.
    void (*apply)(void *self, const gs_rows *rows, float *out);
} gs_mapper;

typedef struct {
    const char *name;
    // Collective. `model` is empty, or holds what an interrupted call saved. On success it holds
    // the learned parameters alone, the same on every rank. Optional parts that reports use:
    //   curve       F64 [steps][2]   training and validation loss (NaN where not measured)
    //   importance  F64 [inputs][2]  count of splits, and total gain
    gs_status (*fit)(gs_job *job, const gs_training *training, gs_state *model);
    // Not collective. Checks a model that may be damaged or foreign, so that `apply` is safe on
    // rows with these columns. The model must outlive the mapper.
    gs_status (*open)(gs_pool *pool, const gs_state *model, const gs_calendar *inputs,
                      gs_mapper *mapper, gs_error *error);
} gs_stage;

static inline gs_calendar gs_score_column(void) {
    static const char *const names[] = {"score"};
    return (gs_calendar){.kind = GS_NAMED_COLUMNS, .steps = 1, .names = names};
}

#define GS_DECLARE_STAGE(name, stage, family, traits) extern const gs_stage stage;
GS_LEARNED_FEATURES(GS_DECLARE_STAGE)
GS_CLASSIFIERS(GS_DECLARE_STAGE)
extern const gs_stage gs_scale_stage;
