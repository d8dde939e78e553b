// Which of a model's folds did not see a meter. Users score the very population that they trained
// on, where the thieves that they seek are labelled honest. So each meter is scored by the one fold
// that left it out. That follows from the hash of its ID alone, so a model holds no list of meters.
#pragma once

#include "mpi/comm/comm.h"
#include "src/base/state.h"
#include "src/base/table.h"

// Beside the number of a fold: a meter that every fold may have seen, and one that none did.
enum { GS_SEEN_BY_ALL = 254, GS_UNKNOWN_METER = 255 };

typedef struct {
    uint64_t stream;
    int models;
    double holdout; // with one model
} gs_fold_rule;

// Collective. Tries one stream after another, until each fold gets a fair share of a small class.
gs_fold_rule gs_fold_rule_choose(gs_comm *comm, const gs_rows *rows, const bool *thief,
                                 uint64_t seed, int models, double holdout);
// The rest is not collective, unless it says so.
int gs_fold_of(const gs_fold_rule *rule, uint64_t group);
void gs_fold_rule_save(const gs_fold_rule *rule, gs_state *group);
gs_status gs_fold_rule_load(const gs_state *group, int models, gs_fold_rule *rule, gs_error *error);

// A few sums of random signs over a set of meters. They tell whether another set is much the same,
// but are far too few to tell whether any one meter is in it.
enum { GS_SKETCH_SUMS = 64 };

typedef struct {
    int64_t sums[GS_SKETCH_SUMS], meters;
} gs_sketch;

void gs_sketch_add(gs_sketch *sketch, uint64_t group);
// Both are collective, and first add up the ranks' sketches.
void gs_sketch_save(gs_comm *comm, gs_sketch *sketch, gs_state *model);
bool gs_sketch_matches(gs_comm *comm, gs_sketch *sketch, const gs_state *model);
