// What the size of an area's noise says about its hypotheses.
//
// A fixed share is predicted exactly by the meter's readings. Any other theft, and a hook, leave a
// remainder that is in proportion to what is taken. So a quiet area rules out a large one, and an
// area that is noisier than usual calls for one of the right size.
#pragma once

#include "src/balance/hypotheses.h"

// Whether it leaves such a remainder.
bool gs_is_noisy(const gs_hypothesis *hypothesis);
// Sets `noise_ratio`, and each hypothesis's `noise_log_odds` as if no other were noisy.
void gs_weigh_excess_noise(gs_hypotheses *all);
