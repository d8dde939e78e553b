// Filling an operation's JSON object. Nothing here is collective, unless it says so.
#pragma once

#include "mpi/api/operation.h"
#include "mpi/data/census.h"
#include "mpi/model/sizing.h"
#include "mpi/model/trust.h"
#include "mpi/stats/metrics.h"

// JSON has no NaN, so a figure that is not defined becomes null.
json_t *gs_json_number(double value);
const char *gs_json_text(gs_pool *pool, const json_t *object);

// A path is keys joined by dots. Where there is nothing, these give null and NaN.
json_t *gs_at(const json_t *object, const char *path);
double gs_number_at(const json_t *object, const char *path);

void gs_put_count(json_t *object, const char *key, int64_t count);
void gs_put_number(json_t *object, const char *key, double value);
void gs_put_flag(json_t *object, const char *key, bool value);
// A null text is left out.
void gs_put_text(json_t *object, const char *key, const char *text);
void gs_put_checksum(json_t *object, const char *key, uint64_t checksum);
// These return what they add.
json_t *gs_put_object(json_t *object, const char *key);
json_t *gs_put_array(json_t *object, const char *key);
json_t *gs_append_object(json_t *array);

// Sets meters, steps, period, missing, thieves and unlabelled.
void gs_put_census(json_t *object, const gs_census *census, const gs_columns *calendar);
// The same for the input of a model, with `data_checksum` and a note.
void gs_note_input(gs_call *call, const gs_census *census, const gs_columns *calendar);
void gs_put_size_estimate(json_t *object, const gs_size_estimate *estimate,
                          const gs_columns *calendar);

// `values` has one for each gs_metric.
void gs_put_metrics(json_t *object, const char *key, const double *values);
// Sets `metrics` and `confusion`. Several parts, such as folds, also give `folds` and `deviations`.
void gs_put_performance(json_t *object, const gs_metrics *overall, const gs_metrics *parts,
                        int count);
// What a model learned from, and what its probabilities rest on.
void gs_put_trust(json_t *object, const gs_trust *trust);
// Collective. Sets `auc_by_attack`, each against all honest meters, if theft was injected. `row`
// gives each scored meter's place in `meters`.
void gs_put_attacks(gs_call *call, const gs_scored *scored, const int64_t *row, int64_t count,
                    const gs_meter *meters);
