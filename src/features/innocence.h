// Innocent explanations of low use, from a meter's readings and its records. They are found by
// rule, so they also work with a model whose training data had no such meter.
#pragma once

#include "src/base/meter.h"
#include "src/features/records.h"

typedef struct {
    gs_innocent_cause cause;
    int64_t step; // from which it holds
} gs_explanation;

// `use` is a repaired history (src/features/history.h), of which it reads the steps from `first` up
// to `end`. `log_season` may be null. The records are those from before `end`.
gs_explanation gs_find_explanation(const gs_columns *history, const float *use,
                                   const float *log_season, int64_t first, int64_t end,
                                   gs_records records);

void gs_note_explanation(gs_meter *meter, const gs_columns *history, gs_explanation found);

// The share of its probability that a meter with this cause keeps, until labels say otherwise.
double gs_usual_discount(gs_innocent_cause cause);
// As the list words it. Null for GS_NO_CAUSE.
const char *gs_explanation_note(gs_pool *pool, gs_innocent_cause cause, const char *date);
// As a model file names it.
const char *gs_cause_name(gs_innocent_cause cause);
