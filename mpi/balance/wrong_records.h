// Meters that are filed under the wrong transformer, and where they belong.
#pragma once

#include "mpi/balance/area_set.h"

typedef struct gs_wrong_records gs_wrong_records;

// Not collective.
gs_wrong_records *gs_wrong_records_create(gs_pool *pool, gs_area_set *set, const gs_priors *priors);
// Not collective. For each area, once it has been fitted as recorded.
void gs_wrong_records_note(gs_wrong_records *records, const gs_area_entry *entry,
                           const gs_area *area, const float *probes);
// Collective. Moves such meters, and fits the areas that they leave and join anew.
gs_status gs_wrong_records_mend(gs_job *job, gs_wrong_records *records);
