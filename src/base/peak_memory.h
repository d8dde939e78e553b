// The most memory that this process has held, in bytes.
#pragma once

#include <stdint.h>

// Since the start, or since the last restart.
int64_t gs_peak_memory(void);
// Counts from what the process holds now.
void gs_peak_memory_restart(void);
