// Trains a row network as the options say. Both functions are collective.
#pragma once

#include "mpi/train/network/row_network.h"

// The values of options that the user did not give.
typedef struct {
    int64_t epochs; // small data gets more
    double adam_rate, sgd_rate, weight_decay;
} gs_network_defaults;

// One phase of training, such as the pre-training of a layer.
typedef struct {
    const char *title;
    const gs_network_defaults *usual;
    int64_t epochs;            // as the user asked, or GS_UNSET
    double rate;               // likewise
    const gs_state *inherited; // weights to start from, by name; may be null
} gs_training_phase;

// For a network that has its losses. `group` is as for gs_train_network.
gs_status gs_fit_rows(gs_job *job, const gs_training *training, gs_row_network *self,
                      const gs_training_phase *phase, gs_state *group);
// For a network whose last layer is its head: adds the task's loss, and trains on the targets.
gs_status gs_fit_head(gs_job *job, const gs_training *training, gs_row_network *self,
                      const gs_training_phase *phase, gs_state *group);
