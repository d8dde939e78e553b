// The input, prepared for one method and held in canonical order.
#pragma once

#include "mpi/data/census.h"
#include "mpi/data/dataset.h"
#include "mpi/model/preset.h"

typedef enum {
    GS_FROM_LABELS,
    GS_FROM_INSPECTIONS,
    GS_FROM_THIEVES,  // with meters that were never inspected standing in for the honest
    GS_FROM_PRACTICE, // from injected theft alone
} gs_learned_from;

typedef struct gs_gap_watch gs_gap_watch;

typedef struct {
    const gs_source *readings;
    gs_gap_watch *gaps; // of the labelled meters, for the check on leaks
    gs_census census;
    gs_state *recipe; // how the rows were prepared
    gs_dataset data;
    gs_table table;
    gs_learned_from learned_from;
    // Of the rows with enough readings. The first are whatever is learned from. The last two are
    // empty unless the rows are as of a day.
    gs_rows labelled, unlabelled, controls, practice;
    double seconds; // that it took to read and prepare
} gs_training_set;

// Collective. Where the labels lack a class, it turns to injected theft. `readings` must outlive
// the set.
gs_status gs_training_set_load(gs_job *job, gs_pool *pool, const gs_setup *setup,
                               const gs_source *readings, gs_training_set **loaded);

// Collective. Of the prepared rows, their groups and their labels.
uint64_t gs_training_set_checksum(gs_comm *comm, const gs_training_set *set);

// Keeps the set that was last asked for, for commands that try many setups.
typedef struct {
    gs_pool *parent, *pool;
    const gs_source *readings;
    gs_training_set *set;
    uint64_t key;
} gs_training_set_cache;

// Collective. The set lasts until a call asks for another.
gs_status gs_training_set_cached(gs_job *job, gs_training_set_cache *cache, const gs_setup *setup,
                                 const gs_training_set **set);
