// Lets a model recognise the time that it learned from, whatever the files are called by then.
// It keeps a hash of each block of mains in that time, beside the time's span in that house.
#pragma once

#include "mpi/nilm/houses.h"
#include "src/base/state.h"

// Collective. The houses must be split.
void gs_known_time_save(gs_comm *comm, const gs_houses *houses, gs_state *model);

typedef struct {
    int64_t known, unseen; // labelled cells
} gs_known_time;

// Collective. Takes the labels off the time that the model learned from, unless there is no other.
gs_status gs_known_time_leave_out(gs_job *job, const gs_state *model, gs_houses *houses,
                                  gs_known_time *found);
