// Findings in plain words. Each text lives in the pool or is constant, and null means that there is
// nothing to say.
#pragma once

#include "src/balance/area.h"

// Null for a step of -1.
const char *gs_date_of_step(gs_pool *pool, const gs_columns *calendar, int64_t step);

// Whether it is at least somewhat probable that the meter steals. Others get no reasons.
bool gs_is_suspect(const gs_meter_finding *meter);
// What ties it to its transformer's loss.
const char *gs_loss_reason(gs_pool *pool, const gs_columns *calendar,
                           const gs_meter_finding *meter);
// How it seems to hide energy.
const char *gs_hiding_reason(gs_pool *pool, const gs_columns *calendar,
                             const gs_meter_finding *meter);
// For a meter that is filed wrongly. `likely_area` may be empty.
const char *gs_misfiled_note(gs_pool *pool, const char *likely_area);

// What an area's balance comes to. The order is that in which they are tested.
typedef enum {
    GS_AREA_NO_SUPPLY,
    GS_AREA_BAD_SUPPLY,
    GS_AREA_SUSPECTS,
    GS_AREA_NO_METER_EXPLAINS,
    GS_AREA_UNCLEAR,
    GS_AREA_WRONG_RECORDS,
    GS_AREA_BALANCED,
    GS_AREA_VERDICTS
} gs_area_verdict;

// Such as "wrong_records".
extern const char *const gs_area_verdict_names[GS_AREA_VERDICTS];

// Counts of an area's meters.
typedef struct {
    int64_t flagged, misfiled, arrived, unread;
} gs_area_counts;

gs_area_verdict gs_area_verdict_of(const gs_area_finding *area, gs_area_counts counts);
const char *gs_area_note(gs_pool *pool, const gs_area_finding *area, gs_area_counts counts);
// The same in a few words, for a table.
const char *gs_area_summary(gs_pool *pool, const gs_area_finding *area, gs_area_counts counts);
