// What travels with each row of readings.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { GS_ID_BYTES = 96 };
enum { GS_UNKNOWN = -1, GS_HONEST = 0, GS_THIEF = 1 };

// An innocent explanation that a meter's readings or records show. src/features/innocence.h finds
// it.
typedef enum {
    GS_NO_CAUSE,
    GS_SOLAR,
    GS_NEW_TENANT,
    GS_PAST_ABSENCE,
    GS_STANDING_EMPTY,
    GS_MOVED_OUT,
    GS_FOUND_HONEST,
    GS_SUMMER_FALL,
    GS_NEW_HISTORY,
    GS_INNOCENT_CAUSES
} gs_innocent_cause;

// What a row stands for.
typedef enum {
    GS_METER_ROW,      // a meter, as of the end of the readings
    GS_INSPECTION_ROW, // a meter as of the day of an inspection
    GS_CONTROL_ROW,    // a meter that was never inspected, as of the day of another's inspection
    GS_PRACTICE_ROW,   // a copy of a meter, into which theft may have been injected
} gs_row_role;

typedef struct {
    uint64_t key;      // gs_hash_text(id); keys every random draw for this row
    uint64_t group;    // the household's key: rows that share it share a rank and a split
    uint64_t area;     // gs_hash_text of the transformer area's name; 0 if unknown
    uint64_t content;  // hash of the readings as read; see gs_meter_fingerprint
    uint64_t origin;   // where it was read, in terms that only its source knows
    int32_t observed;  // readings that were not missing
    int32_t onset;     // the first step of injected theft
    float stolen_kwh;  // by injected theft
    float weight;      // in training; 0 if none was given
    int16_t bill_days; // of its longest bill, if its readings are bills that were spread over steps
    int8_t label;
    int8_t attack;        // 1 to 6 for injected theft, else 0
    bool too_sparse;      // too few readings to judge: neither trained on nor a suspect
    bool left_out;        // scored, but not trained on
    char id[GS_ID_BYTES]; // UTF-8, padded with zeros

    // Set while rows are prepared.
    uint64_t subject; // the meter's key, in a row that has a key of its own
    int32_t as_of;    // a row with a history of its own holds only the steps before this one
    int32_t day; // since 1970, of the row's inspection or else of the meter's latest; 0 if none
    int32_t cause_day;   // from which the cause holds
    float level;         // mean use a step
    uint8_t row_kind;    // a gs_row_role
    uint8_t cause;       // a gs_innocent_cause
    int8_t last_outcome; // of the latest inspection
    bool drawn_by_lot;   // the row's inspection was
} gs_meter;

static inline uint64_t gs_subject_of(const gs_meter *row) {
    return row->subject ? row->subject : row->key;
}

// An unlabelled meter that is its own group. The ID must be shorter than GS_ID_BYTES.
gs_meter gs_meter_named(const char *id);

// Sets `content` and `observed`, and gives every NaN and zero one bit pattern.
void gs_meter_fingerprint(gs_meter *meter, float *readings, int64_t steps);
