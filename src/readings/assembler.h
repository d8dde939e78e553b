// Turns one meter's readings, which come in any order, into a row of kWh with a value a step.
//
// Error codes are dropped, and values are converted to kWh. Each reading then gets its interval,
// repeats are settled, and registers become the use between them (intervals.h). Last, the energy of
// each interval is spread evenly over the steps that it touches. A step that is not wholly covered
// follows the rule of gs_whole_step. Monthly bills of unknown extent follow that of bills.h.
#pragma once

#include "src/base/register_ends.h"
#include "src/readings/repairs.h"
#include "src/readings/timeline.h"
#include "src/readings/zone.h"

// What the options and the columns say of all readings.
typedef struct {
    bool cumulative;
    gs_repeats repeats;
    const gs_zone *zone; // may be null
    int64_t full_count;  // of finer readings in a step that was wholly observed; 0 if unknown
} gs_reading_rules;

// Signs that the options are wrong, over all meters so far. All members are int64_t.
typedef struct {
    int64_t meters_of_registers, like_use; // and those of them that fall as use does
    int64_t bills_that_meet, bills_a_day_apart;
} gs_doubts;

typedef struct gs_interval gs_interval;

typedef struct {
    gs_pool *pool;
    gs_timeline timeline;
    gs_reading_rules rules;
    const gs_forms *forms;
    gs_repairs *repairs;
    gs_doubts doubts;
    gs_register_ends ends; // of the latest meter
    int16_t bill_days;     // the same; as in gs_meter

    int64_t *bounds; // the start of each step, and the end of the last
    double *kwh, *total;
    int32_t *covered; // seconds
    gs_interval *intervals;
    int64_t *times, *own_steps; // room for one for each interval, or for each step
    int64_t capacity;
} gs_assembler;

// The forms and the repairs must outlive it.
gs_assembler gs_assembler_create(gs_pool *pool, const gs_timeline *timeline, gs_reading_rules rules,
                                 const gs_forms *forms, gs_repairs *repairs);

// Two readings that claim the same time, as positions among those given.
typedef struct {
    int32_t first, second;
    bool overlap; // their intervals differ
} gs_conflict;

// Readings from one rank must be in the order of their rows. False on a conflict.
bool gs_assemble(gs_assembler *assembler, const gs_reading *readings, int64_t count, float *row,
                 gs_conflict *conflict);

// A short cut for readings of one form that each have a step to themselves. If the form allows it,
// put their values at their steps, with NaN elsewhere, and finish that row. The result is that of
// gs_assemble. False means that the row needs gs_assemble after all.
bool gs_form_has_short_cut(const gs_assembler *assembler, const gs_form *form);
bool gs_finish_short_cut(gs_assembler *assembler, const gs_form *form, float *row);
