// Trains a row network as the options say. Both functions are collective.
#pragma once

#include "train/network/row_network.h"

// One spell of training, with the options that differ from one kind to another.
typedef struct {
    const char *title;
    int64_t epochs;       // as the user asked, or GS_UNSET
    int64_t usual_epochs; // otherwise, or more if the data is small
    double rate;          // as the user asked, or GS_UNSET
    double adam_rate, sgd_rate;
    const gs_state *inherited; // weights to start from, by name; may be null
} gs_spell;

// For a network that has its losses. `group` is as for gs_train_network.
gs_status gs_fit_rows(gs_job *job, const gs_training *training, gs_row_network *self,
                      const gs_spell *spell, gs_state *group);
// For a network whose last layer is its head: adds the task's loss, and trains on the targets.
gs_status gs_fit_head(gs_job *job, const gs_training *training, gs_row_network *self,
                      const gs_spell *spell, gs_state *group);
