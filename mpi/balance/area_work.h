// Going through a rank's areas.
#pragma once

#include "mpi/balance/area_set.h"

// Not collective. `scratch` goes after the call.
typedef void (*gs_area_visitor)(void *self, gs_area_entry *entry, gs_pool *scratch);

// Collective. Shows progress under a title, and fails if the set's store does.
gs_status gs_visit_areas(gs_job *job, const gs_area_set *set, const char *title,
                         gs_area_visitor visit, void *self);

// Not collective. Fits an area that was loaded from an entry, and keeps the findings in the entry
// and its meters. `result` gets its `meters` here, and may ask for more.
void gs_fit_entry(gs_pool *scratch, const gs_area *area, const gs_priors *priors,
                  gs_area_entry *entry, gs_balance *result);
