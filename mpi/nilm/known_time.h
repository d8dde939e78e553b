// Lets a model recognise the data that it was trained on, even if the files have been renamed, so
// that an evaluation can leave that data out.
//
// The model keeps a hash of each block of 256 cells of mains that it learned from, with the whole
// span of time that it learned from in that house. One matching block then marks that span as
// known.
#pragma once

#include "mpi/nilm/houses.h"
#include "src/base/state.h"

// Collective. The houses must be split.
void gs_known_time_save(gs_comm *comm, const gs_houses *houses, gs_state *model);

typedef struct {
    int64_t known, unseen; // labelled cells
} gs_known_time;

// Collective. Removes the labels of the time that the model learned from, unless none would remain.
gs_status gs_known_time_leave_out(gs_job *job, const gs_state *model, gs_houses *houses,
                                  gs_known_time *found);
