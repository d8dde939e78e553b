// The hypotheses that need a first fit: the date from which, and the hours in which, each meter
// best matches what is still unexplained; and meters that read nothing.
#pragma once

#include "src/balance/hypotheses.h"

void gs_suppose_from_residuals(gs_hypotheses *all, const gs_area *area, const float *residuals);
