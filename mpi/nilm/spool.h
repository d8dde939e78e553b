// The readings that one rank has read, set aside by home, so that homes can be taken one at a time
// in whatever order their rows came. Memory holds only a few numbers for each home.
#pragma once

#include "mpi/comm/comm.h"
#include "src/base/piles.h"
#include "src/nilm/power.h"
#include "src/text/date.h"

typedef struct gs_spool gs_spool;

typedef struct {
    uint32_t source;
    const char *name; // empty if the path has no names of homes
    bool universal;   // its times are instants, not those of a wall clock
    bool zoned;       // and some had an offset from UTC
} gs_spooled_home;

gs_spool *gs_spool_create(gs_pool *pool, gs_spill spill);
// The number that a home's readings must carry on this rank, and a key that all ranks share.
uint32_t gs_spool_home(gs_spool *spool, uint32_t source, gs_cell name);
uint64_t gs_spool_key(const gs_spool *spool, uint32_t home);
void gs_spool_note_clock(gs_spool *spool, uint32_t home, gs_moment moment);
// Empties the list.
gs_status gs_spool_add(gs_spool *spool, gs_power_list *readings, gs_error *error);

// After the last addition.
gs_status gs_spool_finish(gs_spool *spool, gs_error *error);

// Collective. The homes of all ranks, by path and then by name.
const gs_spooled_home *gs_spool_homes(gs_pool *pool, gs_comm *comm, const gs_spool *spool,
                                      int64_t *count);
// Adds this rank's readings of a home to a list.
gs_status gs_spool_take(gs_pool *pool, gs_spool *spool, const gs_spooled_home *home,
                        gs_power_list *list, gs_error *error);
