// What the operations of load disaggregation share.
#pragma once

#include "mpi/api/result.h"
#include "mpi/nilm/fit.h"

#define GS_TEST_HOUSE_OPTION(offset)                                                               \
    {                                                                                              \
        "test-house", GS_LIST, offset, "HOUSE",                                                    \
            .help = "test on this whole house, and not on the others' last part; may be repeated"  \
    }

// Collective. Puts the model's checksum in the result.
gs_status gs_call_open_nilm_model(gs_call *call, gs_nilm_model *model);

// The rest is not collective.

// Warns of each option that the user gave and that none of the methods uses.
void gs_warn_of_unused_nilm_options(const gs_call *call, const gs_nilm_method *const *methods,
                                    int count);
// `figures` has one for each gs_nilm_figure.
void gs_put_nilm_metrics(json_t *object, const char *key, const double *figures);
// Sets `PREFIXmetrics`, `PREFIXzero_metrics` and `PREFIXscored_steps`. For a model of a whole house
// those are means, and `PREFIXappliances` lists the same for each appliance that has readings.
void gs_put_nilm_scores(json_t *object, const char *prefix, const gs_nilm_model *model,
                        const gs_nilm_scores *scores);
// Sets `houses`, `step_seconds`, and the counts of gs_quirks.
void gs_put_houses(json_t *object, const gs_houses *houses);
