// Applying a model to readings, which stream through and are not kept. All collective.
#pragma once

#include "pipeline/model.h"

// One meter's result. It is stored in a data set's row of values.
typedef struct {
    double probability; // NaN for a meter with too few readings
    int32_t scored_by;  // a model's number; GS_SEEN_BY_ALL or GS_NEW_METER for the mean of all
    int32_t flagged;    // by the threshold of the model, or models, that scored it
} gs_verdict;

typedef struct {
    gs_census census;
    gs_dataset data; // the meters, in canonical order
    const gs_verdict *verdicts;
} gs_scores;

// The rows that the model's stages take, on the ranks that own them.
gs_status gs_model_rows(gs_job *job, gs_pool *pool, const gs_model *model,
                        const gs_source *readings, gs_source *rows);
// Not collective. A block of such rows as the stages see it.
gs_table gs_block_table(gs_pool *pool, const gs_source *rows, const gs_block *block);

// `rows` come from gs_model_rows, and were made from readings on `calendar`.
gs_status gs_model_score(gs_job *job, gs_pool *pool, const gs_model *model, const gs_source *rows,
                         const gs_calendar *calendar, gs_scores *scores);
