// The houses that the commands of load disaggregation train on.
#pragma once

#include "jobs/cli/command.h"
#include "mpi/model/checkpoint.h"
#include "mpi/nilm/model.h"

#define GS_TEST_HOUSE_OPTION(offset)                                                               \
    {                                                                                              \
        "test-house", GS_LIST, offset, "HOUSE",                                                    \
            .help = "test on this whole house, and not on the others' last part; may be repeated"  \
    }

// Collective. Loads the call's arguments and the test houses with the appliance of `options`, and
// splits them. Settles --holdout.
gs_status gs_load_training_houses(gs_call *call, gs_pool *pool, const gs_list *test_houses,
                                  gs_options *options, gs_houses *houses);

// Collective. `identity` lacks only the options of the model.
gs_status gs_begin_nilm_checkpoint(gs_call *call, gs_state *identity, gs_checkpoint **checkpoint);
