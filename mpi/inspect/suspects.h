// The list of all meters, in the order in which to visit them.
#pragma once

#include "mpi/model/scoring.h"

// How a team chooses its visits. Money is in any one currency; each figure may be GS_UNSET.
typedef struct {
    int64_t top;   // suspects to explain
    double tariff; // for a kWh
    double visit_cost, budget;
    bool skip_known;
} gs_visit_plan;

static inline gs_visit_plan gs_plain_plan(int64_t top) {
    return (gs_visit_plan){top, GS_UNSET, GS_UNSET, GS_UNSET, false};
}

// The list holds them in this order.
typedef enum { GS_CANDIDATE, GS_SKIPPED_THIEF, GS_TOO_SPARSE } gs_standing;

typedef struct {
    double probability;
    double recovery; // expected, less the cost of the visit; NaN without a tariff
    uint64_t key;
    uint8_t standing, flagged, scored_by;
    char id[];
} gs_suspect;

// This rank's run of the list. An entry is only as long as the longest ID needs.
typedef struct {
    char *entries;
    size_t entry_size;
    int64_t count, first;
    int64_t candidates; // over all ranks
    int64_t visits; // the head of the list that pays and fits the budget; GS_UNSET if neither asked
    double planned_recovery; // of those visits; NaN without a tariff
    // With a tariff, a meter that shows no fall is taken to owe this share of its bill; else 0.
    double usual_share;
} gs_suspects;

static inline const gs_suspect *gs_suspect_at(const gs_suspects *suspects, int64_t i) {
    return (const void *)(suspects->entries + (size_t)i * suspects->entry_size);
}

// One meter's energy over the period. It is stored in a data set's row of values.
typedef struct {
    float billed_kwh, unbilled_kwh; // the second is 0 where there is no fall
} gs_appraisal;

// Collective. With a tariff, there is an appraisal for each of the scored meters.
gs_suspects gs_suspects_rank(gs_pool *pool, gs_comm *comm, const gs_scores *scores,
                             const gs_visit_plan *plan, const gs_appraisal *appraisals);
