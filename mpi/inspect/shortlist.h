// Spares a second reading of the input. While meters are scored, it keeps the readings of those
// that may yet end up at the top of the list or in the sample.
#pragma once

#include "mpi/inspect/suspects.h"

typedef struct gs_shortlist gs_shortlist;

// Not collective. Takes over the scoring's feed, and makes `verdicts` pass through the shortlist.
gs_shortlist *gs_shortlist_begin(gs_pool *pool, gs_scoring *scoring, gs_source *verdicts,
                                 int64_t top, gs_eligibility rule);
// Not collective. After one pass that found this many distinct meters. Gives back the feed. Returns
// what was kept, or the scoring's whole readings if that might not be enough.
const gs_source *gs_shortlist_finish(gs_shortlist *list, int64_t meters);
