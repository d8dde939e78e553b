// Why a meter is a suspect, and what else might explain it, in words for a crew.
#pragma once

#include "src/evidence/evidence.h"
#include "src/features/feature_names.h"

enum { GS_REASONS = 3, GS_SENTENCE_BYTES = 256 };

// The strongest first. Those that are not needed are empty.
typedef struct {
    char sentence[GS_REASONS][GS_SENTENCE_BYTES];
} gs_reasons;

typedef struct gs_reason_writer gs_reason_writer;

// For a model of the named `features`, which judged `readings`. All three must outlive the writer.
gs_reason_writer *gs_reason_writer_create(gs_pool *pool, const gs_population *population,
                                          const gs_columns *features, const gs_columns *readings);
// From each feature's value and its contribution to the meter's score. Nothing is said of a feature
// that lowered the score, or in which the meter is like most others, so there may be no reason at
// all. `area_loss` is what the balance of the meter's area says against it, or null.
gs_reasons gs_reasons_from_model(const gs_reason_writer *writer, const gs_evidence *evidence,
                                 const float *values, const double *contributions,
                                 const char *area_loss);
// What stands out in the readings themselves.
gs_reasons gs_reasons_from_readings(const gs_population *population, const gs_evidence *evidence);

// Null for a meter in use.
const char *gs_condition_note(gs_pool *pool, const gs_columns *history,
                              const gs_evidence *evidence);
