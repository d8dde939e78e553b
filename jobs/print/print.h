// Results as text for people. Each function reads the JSON object that its operation filled, so
// scripts and the library can get whatever is printed. Only rank 0 calls them.
#pragma once

#include "mpi/api/result.h"

void gs_print_data_set(gs_call *call);
void gs_print_info(gs_call *call);
void gs_print_train(gs_call *call);
void gs_print_score(gs_call *call);
void gs_print_explain(gs_call *call);
void gs_print_backtest(gs_call *call);
void gs_print_balance(gs_call *call);
void gs_print_evaluate(gs_call *call);
void gs_print_compare(gs_call *call);
void gs_print_tune(gs_call *call);
void gs_print_nilm_train(gs_call *call);
void gs_print_nilm_evaluate(gs_call *call);
void gs_print_nilm_compare(gs_call *call);
// On standard error.
void gs_print_times(const json_t *result);

// The rest is what they share.

// Like gs_number_at. Where there is nothing, these give 0 and false.
int64_t gs_count_at(const json_t *object, const char *path);
bool gs_flag_at(const json_t *object, const char *path);
// Safe for a terminal, and empty where there is nothing.
const char *gs_text_at(gs_pool *pool, const json_t *object, const char *path);
// The length of the longest text that an array's objects have at a path, and at least `least`.
int gs_widest_at(const json_t *rows, const char *path, int least);

// The metrics, their deviations and the confusion matrix of gs_put_performance.
void gs_print_performance(const json_t *result);
void gs_print_new_model(gs_call *call);
