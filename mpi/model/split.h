// Which meters train each model, stop it early, and test it. Splits go by group.
#pragma once

#include "mpi/model/fold_rule.h"
#include "mpi/model/training_set.h"
#include "mpi/stats/strata.h"

typedef struct {
    const gs_training_set *set;
    gs_rows rows;
    gs_strata strata;
    int models;     // K with folds, else 1
    double holdout; // with one model
    gs_fold_rule rule;
    bool dealt; // the groups are dealt out by the strata instead, as in format version 1
} gs_split;

typedef struct {
    gs_rows train, validation, test, practice;
    // The validation rows, oversampled as the training rows are. At another share of thieves the
    // log-loss would reward a model for memorising its thieves, and stop it far too late.
    gs_rows stopping;
    double thief_repeats; // how often oversampling shows each training thief, on average
} gs_fold;

// Collective. Splits `rows`, which are labelled, as --folds or --holdout says.
gs_status gs_split_plan(gs_job *job, gs_pool *pool, const gs_options *options,
                        const gs_training_set *set, const gs_rows *rows, gs_split *split);

// Not collective. The rows that test model `number`, and the rest.
void gs_split_test_rows(gs_pool *pool, const gs_split *split, int number, gs_rows *test,
                        gs_rows *rest);

// Not collective. The same for any rows of the set.
void gs_split_rows(gs_pool *pool, const gs_split *split, const gs_rows *rows, int number,
                   gs_rows *test, gs_rows *rest);
// Not collective. Drops the meters that the cleaning keeps out of training.
gs_rows gs_without_left_out(gs_pool *pool, const gs_training_set *set, const gs_rows *rows);

// Collective.
gs_status gs_split_fold(gs_job *job, gs_pool *pool, const gs_setup *setup, const gs_split *split,
                        int number, gs_fold *fold);
