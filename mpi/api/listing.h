// What the operations that apply a theft model share. All collective.
#pragma once

#include "mpi/api/operation.h"
#include "mpi/inspect/inspection.h"

#define GS_TOP_OPTION(offset)                                                                      \
    {                                                                                              \
        "top", GS_INT, offset, "N", NULL, 0, GS_MOST_TOP,                                          \
            "how many suspects get reasons, an onset and unbilled kWh (default 100)"               \
    }

// Both put the model's checksum in the result.
gs_status gs_call_open_model(gs_call *call, gs_model **model);
gs_status gs_call_open_scoring(gs_call *call, unsigned kinds, gs_scoring **scoring);

// Scores the meters, and tells of the input and of any drift.
gs_status gs_call_score(gs_call *call, gs_scoring *scoring, const gs_visit_plan *plan,
                        gs_inspection *inspection);
// For a ranked inspection: returns the list, writes it if `path` is not null, and puts its head and
// what to expect of it in the result.
gs_status gs_call_add_list(gs_call *call, const gs_inspection *inspection, const char *path);
