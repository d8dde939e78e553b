// Times a simulated rank's computing so that this machine's other work does not show.
//
// Ranks wait for the slowest at every step, so among a thousand of them one interrupt would delay
// all. But a fit is deterministic: each time, a rank computes the same between the same two calls
// of MPI. So each such stretch takes the least CPU time that it has taken in the fits so far.
// Outside SimGrid these functions do nothing.
#pragma once

// For a fit that differs from those before.
void steady_clock_forget(void);
void steady_clock_begin_fit(void);
// Returns the seconds that this rank computed.
double steady_clock_end_fit(void);
