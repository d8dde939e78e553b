// Trains a row network as the options say. Both functions are collective.
#pragma once

#include "mpi/train/network/row_network.h"

// What holds where the options are silent.
typedef struct {
    int64_t epochs; // small data gets more
    double adam_rate, sgd_rate, weight_decay;
} gs_recipe;

// One spell of training.
typedef struct {
    const char *title;
    const gs_recipe *usual;
    int64_t epochs;            // as the user asked, or GS_UNSET
    double rate;               // likewise
    const gs_state *inherited; // weights to start from, by name; may be null
} gs_training_phase;

// For a network that has its losses. `group` is as for gs_train_network.
gs_status gs_fit_rows(gs_job *job, const gs_training *training, gs_row_network *self,
                      const gs_training_phase *spell, gs_state *group);
// For a network whose last layer is its head: adds the task's loss, and trains on the targets.
gs_status gs_fit_head(gs_job *job, const gs_training *training, gs_row_network *self,
                      const gs_training_phase *spell, gs_state *group);
