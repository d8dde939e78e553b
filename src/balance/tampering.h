// The hypotheses that a meter's own readings suggest: what it would hide at each step if it were
// tampered with in one way or another, and how much its series speaks for that.
#pragma once

#include "src/balance/hypotheses.h"

// Fills `falls` with the step of each meter's clearest fall, or -1.
void gs_suppose_tampering(gs_hypotheses *all, const gs_area *area, int32_t *falls);
