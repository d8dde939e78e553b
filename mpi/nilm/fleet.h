// Any number of houses, a few at a time. In each turn the ranks form teams, and each team gets one
// house. The houses are in order of turn, then of rank, so what the ranks write after each turn is
// in the order of the paths and the homes' names. All collective.
#pragma once

#include "mpi/nilm/houses.h"

typedef struct gs_fleet gs_fleet;

// It lasts until the next turn.
typedef struct {
    gs_comm *team;
    const char *name; // null if this rank's team has no house, or one that cannot be used
    bool universal;   // the times are in UTC, not those of a wall clock
    gs_houses house;  // as if it had been loaded alone, by the team
} gs_fleet_turn;

// Reads the first of the paths. The request must have a step.
gs_status gs_fleet_open(gs_job *job, gs_pool *pool, const gs_houses_options *options,
                        gs_house_request request, gs_fleet **fleet);
// Not collective. False for one path that holds one house, unless --id-column was given.
bool gs_fleet_has_many(const gs_fleet *fleet);
// Gives null after the last turn. Of many houses, one that cannot be used gets only a warning.
gs_status gs_fleet_next(gs_job *job, gs_fleet *fleet, const gs_fleet_turn **turn);
// After the last turn: the count and the quirks of all houses that were used, without stretches.
gs_houses gs_fleet_summary(gs_comm *comm, const gs_fleet *fleet, int64_t *skipped);
