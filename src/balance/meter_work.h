// What the files that make a meter's hypotheses share.
#pragma once

#include "src/balance/hypotheses.h"
#include "src/balance/meter_view.h"

typedef struct {
    gs_hypotheses *all;
    gs_meter_view view;
    int64_t steps;
    float *values;   // the column that is being made
    float *surprise; // see gs_meter_view_surprise
    float roughness; // its typical size
} gs_meter_work;

gs_meter_work gs_meter_work_create(gs_pool *pool, gs_hypotheses *all);

// The limits between the grades.
typedef float gs_grade_limits[GS_GRADES - 1];

int gs_grade_of(float value, const gs_grade_limits limits);
int gs_grade_of_change(gs_own_change change);

// The draft's column is the meter's use, from its onset to its end.
void gs_set_column_to_use(gs_meter_work *work, gs_hypothesis *draft);
// Adds the draft with the size that the meter's own change calls for.
void gs_add_with_own_size(gs_meter_work *work, const gs_hypothesis *draft, gs_own_change change);
