// What travels with each row of readings.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { GS_ID_BYTES = 96 };
enum { GS_UNKNOWN = -1, GS_HONEST = 0, GS_THIEF = 1 };

typedef struct {
    uint64_t key;     // gs_hash_text(id); keys every random draw for this row
    uint64_t group;   // the household's key: rows that share it share a rank and a split
    uint64_t area;    // gs_hash_text of the transformer area's name; 0 if unknown
    uint64_t content; // hash of the readings as read; see gs_meter_fingerprint
    uint64_t origin;  // where it was read, in terms that only its source knows
    int32_t observed; // readings that were not missing
    int32_t onset;    // the first step of injected theft
    float stolen_kwh; // by injected theft
    int8_t label;
    int8_t attack;        // 1 to 6 for injected theft, else 0
    bool too_sparse;      // too few readings to judge: neither trained on nor a suspect
    bool left_out;        // scored, but not trained on
    char id[GS_ID_BYTES]; // UTF-8, padded with zeros
} gs_meter;

// An unlabelled meter that is its own group. The ID must be shorter than GS_ID_BYTES.
gs_meter gs_meter_named(const char *id);

// Sets `content` and `observed`, and gives every NaN and zero one bit pattern.
void gs_meter_fingerprint(gs_meter *meter, float *readings, int64_t steps);
