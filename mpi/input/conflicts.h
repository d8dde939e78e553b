// Messages about single readings. Keeping every reading's line would double the memory, so these
// read the files again to find it. Both are collective.
#pragma once

#include "mpi/input/gathering.h"

// "PATH, line N" of the first row that has a reading at this time. `gathering` is a gs_gathering.
const char *gs_locate_time(gs_job *job, const void *gathering, uint32_t time);

// Two readings of a meter that claim the same time.
typedef struct {
    gs_meter meter;
    gs_reading readings[2];
    bool overlap;
} gs_clash;

// Fails with both lines, and with the options that would settle it. `clash` is that of `finder`.
gs_status gs_refuse_clash(gs_job *job, const gs_gathering *gathering, int finder, gs_clash *clash);
