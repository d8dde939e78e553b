// The appliances that --appliance or --appliances names.
#pragma once

#include "src/base/pool.h"
#include "src/nilm/appliances.h"
#include "src/options/nilm.h"

typedef struct {
    gs_list names;
    double on_watts[GS_MOST_APPLIANCES]; // GS_UNSET where the user gave none
} gs_wanted;

gs_status gs_wanted_parse(gs_pool *pool, const gs_nilm_options *options, gs_wanted *wanted,
                          gs_error *error);
