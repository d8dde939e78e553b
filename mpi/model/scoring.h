// Applying a model to readings, which stream through and are not kept. All collective.
#pragma once

#include "mpi/input/input.h"
#include "mpi/model/model.h"

// One meter's result. It is stored in a data set's row of values.
typedef struct {
    double probability; // NaN for a meter with too few readings
    int32_t scored_by;  // a model's number; GS_SEEN_BY_ALL or GS_UNKNOWN_METER for the mean of all
    int32_t flagged;    // by the threshold of the model, or models, that scored it
} gs_verdict;

typedef struct {
    gs_census census;
    gs_dataset data; // the meters, in canonical order
    gs_verdict *verdicts;
    double level_factor; // their median use against that of the training data; may be NaN
} gs_scores;

// A model and the readings that it is applied to.
typedef struct {
    const gs_model *model;
    gs_source readings;
    gs_columns judged; // the latest part of the readings, as long as the model's own period at most
    gs_prepared prepared;
    gs_source rows; // what the model's stages take, on the ranks that own them
    // What the rows are made from: the readings, or for a while a source with some or all of them.
    const gs_source *feed;
} gs_scoring;

// `kinds` are gs_example_kinds, for a model whose rows are as of a day.
gs_status gs_scoring_open(gs_job *job, gs_pool *pool, const gs_model *model,
                          const gs_source *readings, unsigned kinds, gs_scoring **opened);
// The same for input that is still to be opened, which it sums to the model's step if it is finer.
gs_status gs_scoring_open_input(gs_job *job, gs_pool *pool, const gs_model *model,
                                const gs_input *input, unsigned kinds, gs_scoring **opened);
// Not collective. Each row becomes a gs_verdict.
gs_source gs_verdict_source(gs_pool *pool, const gs_model *model, const gs_source *rows);
// Refuses readings in another unit than the model's.
gs_status gs_scores_gather(gs_job *job, gs_pool *pool, const gs_scoring *scoring,
                           const gs_source *verdicts, gs_scores *scores);

// Not collective. A block of rows as the stages see it.
gs_table gs_block_table(gs_pool *pool, const gs_source *rows, const gs_block *block);

// Not collective. Whether model `number` has a say in a verdict that is `scored_by` this.
static inline bool gs_takes_part(int scored_by, int number) {
    return scored_by == number || scored_by >= GS_SEEN_BY_ALL;
}
