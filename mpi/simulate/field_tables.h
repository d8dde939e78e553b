// The tables of inspections, events and customers that go with made-up theft.
#pragma once

#include "mpi/data/source.h"
#include "src/simulate/fieldwork.h"

// Rows for an operation's table of options. `offset` is that of a path for each gs_field_table.
#define GS_FIELD_TABLE_OPTIONS(offset)                                                             \
    {"inspections", GS_OUTPUT_PATH, (offset) + GS_INSPECTIONS * sizeof(char *), "FILE",            \
     .help = "also write dated inspections of a few meters; theft that they find ends"},           \
        {"events", GS_OUTPUT_PATH, (offset) + GS_EVENTS * sizeof(char *), "FILE",                  \
         .help = "also let tenants move and panels go up, and write most of those events"},        \
    {                                                                                              \
        "customers", GS_OUTPUT_PATH, (offset) + GS_CUSTOMERS * sizeof(char *), "FILE",             \
            .help = "also write a made-up tariff, contracted power and district for each meter"    \
    }

// Not collective. Null if no table is asked for.
gs_fieldwork *gs_fieldwork_for(gs_pool *pool, const char *const *paths, const gs_columns *period,
                               uint64_t seed);
// Collective. Passes once more over a source that does this fieldwork, which may be null.
gs_status gs_field_tables_write(gs_job *job, gs_fieldwork *work, const gs_source *source,
                                const char *const *paths);
