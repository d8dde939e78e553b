// From readings to the rows that stages learn from: alignment, cleaning and per-meter features.
// All of it streams, and none of it looks at a label.
#pragma once

#include "mpi/data/source.h"
#include "src/options/options.h"

typedef enum {
    GS_RAW,          // the cleaned readings
    GS_RAW_AND_GAPS, // the same, followed by gap bits (src/base/table.h)
    GS_PROFILE,
    GS_STATS,
    GS_INDICATORS,
} gs_extraction;

// Collective. Records in `recipe` what scoring must repeat, such as the calendar.
gs_status gs_prepare_fit(gs_job *job, const gs_options *options, gs_extraction extraction,
                         const gs_source *readings, gs_state *recipe);

// Not collective. Sums readings that are finer than the recipe's to its step, as --step would.
gs_status gs_prepare_step(gs_job *job, gs_pool *pool, const gs_state *recipe, gs_source *readings);

// Collective. Rows with the columns that the recipe's own readings gave, from these readings, which
// may cover another period. It sets each meter's `too_sparse` and `left_out`, and keeps the rest.
// A ready table of features passes through, matched by name. The recipe may be damaged or foreign.
gs_status gs_prepare_open(gs_job *job, gs_pool *pool, const gs_options *options,
                          gs_extraction extraction, const gs_state *recipe,
                          const gs_source *readings, gs_source *rows);
