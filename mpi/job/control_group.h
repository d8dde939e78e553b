// The limits that Linux's control groups set on this process. Not collective.
#pragma once

typedef struct {
    double limit; // INFINITY if there is none
    int identity; // equal for the processes of a node that share the limit
} gs_group_limit;

// In bytes.
gs_group_limit gs_group_memory_limit(void);
// In cores, perhaps with a fraction.
gs_group_limit gs_group_cpu_limit(void);

// The number after `key` on the first line of a kernel's file that starts with it, or 0.
double gs_number_in_file(const char *path, const char *key);
