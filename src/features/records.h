// What a utility has on record about one meter: its inspections and its events, in order of time.
#pragma once

#include "src/base/columns.h"
#include "src/text/cell.h"

typedef enum {
    GS_CLEAN_INSPECTION,
    GS_THEFT_INSPECTION,
    GS_MOVE_IN,
    GS_MOVE_OUT,
    GS_SOLAR_PANELS,
    GS_METER_SWAP,
    GS_OTHER_EVENT, // of a type that has no meaning of its own
} gs_record_kind;

// The kind of an event, however its type is spelled: "move_in", "Move in" or "MoveIn".
gs_record_kind gs_kind_of_event(gs_cell type);
bool gs_event_has_meaning(const char *type);
// For an event with a meaning, it is the type as features spell it.
const char *gs_record_name(gs_record_kind kind);

// The features of other tables have names that start with these.
#define GS_EVENT_PREFIX "event_"
#define GS_NUMBER_PREFIX "customer_"
#define GS_CATEGORY_PREFIX "category_"

bool gs_is_category(const gs_columns *columns, int64_t column);

typedef struct {
    uint64_t key; // the meter's
    int64_t time;
    uint64_t type; // the hash of an event's type
    int32_t kind;  // a gs_record_kind
    int32_t drawn_by_lot;
} gs_record;

static inline bool gs_is_inspection(const gs_record *record) {
    return record->kind == GS_CLEAN_INSPECTION || record->kind == GS_THEFT_INSPECTION;
}

typedef struct {
    const gs_record *items;
    int64_t count;
} gs_records;

// Those from before a time.
gs_records gs_records_before(gs_records records, int64_t time);
// The latest of a kind, or null.
const gs_record *gs_last_record(gs_records records, gs_record_kind kind);
// The latest inspection, or null.
const gs_record *gs_last_inspection(gs_records records);
// The first step after the latest new tenant, new meter or theft that was found and ended. What the
// meter read before that says nothing about theft now. It is 0 if there is none.
int64_t gs_history_start(gs_records records, const gs_columns *period);

// The feature that holds the log-odds of the areas' balance; `columns->steps` if there is none.
int64_t gs_find_balance_column(const gs_columns *columns);
