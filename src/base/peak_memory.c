#include "src/base/peak_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// getrusage would also count what the parent held when it started us, and cannot be restarted.
int64_t gs_peak_memory(void) {
    static const char field[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return 0;
    int64_t kibibytes = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (!strncmp(line, field, strlen(field)))
            kibibytes = strtoll(line + strlen(field), NULL, 10);
    fclose(status);
    return kibibytes * 1024;
}

void gs_peak_memory_restart(void) {
    FILE *counters = fopen("/proc/self/clear_refs", "w");
    if (!counters)
        return;
    fputs("5", counters); // the kernel's code for the peak resident size
    fclose(counters);
}
