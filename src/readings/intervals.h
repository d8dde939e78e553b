// The stages of gs_assemble. Each works in place on the readings of one channel of one meter.
#pragma once

#include "src/readings/assembler.h"

struct gs_interval {
    double value;     // kWh, or kW until it is placed, or a register as written
    int64_t start;    // on the wall clock; until it is placed, the time as written
    int32_t seconds;  // for a register: the meter's step after it
    int32_t position; // among the meter's readings
    uint32_t form;
    int16_t offset; // from UTC at the start, in minutes
    uint8_t channel;
};

typedef struct {
    gs_interval *items;
    int64_t count;
    int64_t unit; // once placed: the meter's shortest step, or a day on a calendar of months
} gs_interval_list;

static inline const gs_form *gs_form_of(const gs_assembler *assembler, const gs_interval *item) {
    return &assembler->forms->items[item->form];
}

// By channel and start. Equal ones keep their order.
void gs_sort_intervals(gs_interval *items, int64_t count);

typedef int gs_interval_order(const void *left, const void *right, void *assembler);
void gs_sort_few_intervals(gs_interval *items, int64_t count, gs_interval_order *order,
                           gs_assembler *assembler);

// Stands in for the length of a bill that lacks its start or its end, until repeats are settled.
enum { GS_OPEN_BILL_SECONDS = 1 };

// Gives each reading its start and length, and sorts them. Blank readings go.
void gs_place_in_time(gs_assembler *assembler, gs_interval_list *list);
// Leaves one reading for each interval, by the rule of --repeats. False on a conflict.
bool gs_settle_repeats(gs_assembler *assembler, gs_interval_list *list, gs_conflict *conflict);
// Replaces registers by the kWh used between them.
void gs_use_between_registers(gs_assembler *assembler, gs_interval_list *list);
// For use: notes where the readings start and stop, and takes out the open bills there.
void gs_find_ends_of_use(gs_assembler *assembler, gs_interval_list *list);
// Notes what the intervals hold of the steps in which the meter's ends lie.
void gs_note_open_steps(gs_assembler *assembler, const gs_interval_list *list);
