// The model of a reading: a value, a time, and a form that says what the two mean.
//
// Every layout is decoded into such readings. They are then converted to kWh, placed in time as
// intervals, and spread over the steps of a calendar; see assembler.h.
#pragma once

#include "src/readings/key_map.h"
#include "src/schema/names.h"

#include <math.h>

typedef struct {
    double value;  // as written. NaN for a blank cell, or GS_VOID
    uint32_t time; // on the wall clock
    uint32_t form; // a position in a gs_forms
} gs_reading;

// A reading that is known to be lost. A blank adds nothing to a sum, but this makes the sum
// missing.
#define GS_VOID INFINITY

enum {
    GS_OFFSET_WRITTEN = 1, // and not looked up in --time-zone
    GS_CLOCK_WRITTEN = 2,  // of a register: it has a time of day
    GS_UNIT_NAMED = 4,     // only a column's name gives the unit, and there kW may mean kWh
};

// What many readings have in common. It has no padding, so its bytes identify it.
typedef struct {
    double multiplier;
    uint32_t seconds; // the length of the interval that starts at the time; 0 if no end is given
    int32_t reader;   // the rank that read it, where the order of the rows matters; else 0
    int16_t offset;   // from UTC, in minutes
    uint16_t count;   // of the finer readings that it sums, plus one; 0 if unknown
    uint8_t unit;     // a gs_unit
    uint8_t stamps;   // a gs_stamps
    uint8_t channel;  // the channels of a meter are summed
    uint8_t flags;
} gs_form;

// What a value is multiplied by to give kWh, or kW for a unit of power.
static inline double gs_form_scale(const gs_form *form) {
    return form->multiplier * gs_units[form->unit].kwh;
}

// Any fixed order.
int gs_compare_forms(const gs_form *a, const gs_form *b);

// Holds each form once.
typedef struct {
    gs_key_map positions;
    gs_form *items;
    int64_t count, capacity;
} gs_forms;

gs_forms gs_forms_create(gs_pool *pool);
// The form's position; a new one is added at the end.
uint32_t gs_forms_add(gs_forms *forms, const gs_form *form);
