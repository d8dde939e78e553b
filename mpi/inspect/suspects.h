// The list of all meters, in the order in which to visit them.
#pragma once

#include "mpi/model/scoring.h"
#include "src/evidence/lead.h"

enum { GS_USUAL_TOP = 100, GS_MOST_TOP = 100000, GS_USUAL_REVISIT_DAYS = 180 };

// How a team chooses its visits. Money is in any one currency; each figure may be GS_UNSET.
typedef struct {
    int64_t top;   // suspects to explain
    double tariff; // for a kWh
    double visit_cost, budget;
    bool skip_known;
    double explore;       // the share of the visits to draw by lot
    double theft_rate;    // among all meters
    int64_t revisit_days; // after an inspection, for which a meter is not planned again
    gs_list named;        // meters to explain in place of the top
    uint64_t seed;        // of the visits by lot
} gs_visit_plan;

static inline gs_visit_plan gs_plain_plan(int64_t top) {
    return (gs_visit_plan){top, GS_UNSET, GS_UNSET, GS_UNSET, false, GS_UNSET, GS_UNSET, GS_UNSET};
}

// Who may be planned.
typedef struct {
    bool skip_known;
    int32_t lately; // the first day whose inspections are too recent to repeat
} gs_eligibility;

gs_eligibility gs_eligibility_of(const gs_visit_plan *plan, const gs_scoring *scoring);
gs_standing gs_standing_of(gs_eligibility rule, const gs_meter *meter, double probability);

typedef struct {
    double probability;
    double recovery; // expected, less the cost of the visit; NaN without a tariff
    uint64_t key;
    gs_background background;
    uint8_t flagged, scored_by;
    uint8_t
        section; // of a list with lots: 0 for the planned suspects, 1 for the lots, 2 for the rest
    char id[];
} gs_suspect;

// This rank's run of the list. An entry is only as long as the longest ID needs.
typedef struct {
    char *entries;
    size_t entry_size;
    int64_t count, first;
    int64_t candidates; // over all ranks
    int64_t visits; // the head of the list that pays and fits the budget; GS_UNSET if neither asked
    int64_t drawn;  // further visits, or some of those, that were drawn by lot
    int64_t all_visits;      // of both kinds, which together head the list
    double planned_recovery; // of all_visits; NaN without a tariff
    // With a tariff, a meter that shows no fall is taken to owe this share of its bill; else 0.
    double usual_share;
} gs_suspects;

static inline const gs_suspect *gs_suspect_at(const gs_suspects *suspects, int64_t i) {
    return (const void *)(suspects->entries + (size_t)i * suspects->entry_size);
}

uint64_t *gs_suspect_keys(gs_pool *pool, const gs_suspects *suspects);

static inline bool gs_is_visited(const gs_suspects *suspects, int64_t i) {
    return suspects->first + i < suspects->all_visits;
}

// One meter's energy over the period. It is stored in a data set's row of values.
typedef struct {
    float billed_kwh, unbilled_kwh, room_kwh; // as in gs_evidence
} gs_appraisal;

// Collective. With a tariff, there is an appraisal for each of the scored meters.
gs_suspects gs_suspects_rank(gs_pool *pool, gs_comm *comm, const gs_scoring *scoring,
                             const gs_scores *scores, const gs_visit_plan *plan,
                             const gs_appraisal *appraisals);
