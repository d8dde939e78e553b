// From the posterior over hypotheses to figures about the area and its meters.
#pragma once

#include "src/balance/balance.h"
#include "src/balance/selection.h"

// What can be said without a fit. The meters' log-odds are NaN.
void gs_find_totals(const gs_books *books, gs_balance *result);
// The rest. `falls` has the step of each meter's clearest fall, or -1.
void gs_find_causes(const gs_hypotheses *all, const gs_posterior *posterior, const int32_t *falls,
                    gs_balance *result);
void gs_tally_area(const gs_hypotheses *all, const gs_posterior *posterior, gs_tally *tally);
