// Whether scored readings are in the unit of the training data, by the median meter's mean use.
// Collective, unless it says otherwise.
#pragma once

#include "mpi/data/dataset.h"
#include "mpi/model/model.h"

void gs_level_record(gs_comm *comm, const gs_dataset *data, gs_state *summary);
// Refuses readings that are hundreds of times too large or too small. `factor` gets how many times
// the training level theirs is, or NaN if the model has no record.
gs_status gs_level_check(gs_job *job, const gs_model *model, const gs_dataset *data,
                         const char *name, double *factor);
// Not collective. Null unless the factor is too large to come from the season or the customers.
const char *gs_level_warning(gs_pool *pool, double factor);
