// A time zone's clock changes, read from the system's database. It changes no state of the process.
#pragma once

#include "src/base/pool.h"

#include <stdbool.h>

typedef struct {
    int64_t instant; // in seconds since 1970 UTC
    int offset;      // from then on, in minutes east of UTC
} gs_clock_change;

typedef struct {
    gs_clock_change *changes; // in order. The first holds from the beginning of time
    int64_t count;
} gs_zone;

// `name` is such as Europe/Berlin. The database is in $TZDIR, or else in /usr/share/zoneinfo.
gs_status gs_zone_read(gs_pool *pool, const char *name, gs_zone *zone, gs_error *error);

// The same from the bytes of a file, which a zero must follow. False if they are no zone.
bool gs_zone_parse(gs_pool *pool, const unsigned char *bytes, int64_t size, gs_zone *zone);

int gs_zone_offset(const gs_zone *zone, int64_t instant);

// The offsets at which the zone's clocks show a time, the earlier showing first. They are equal on
// ordinary days. For a time that the clocks skip, they are those before and after the leap, so
// `first < second`; for one that they repeat, `first > second`.
typedef struct {
    int first, second;
} gs_showings;

gs_showings gs_zone_showings(const gs_zone *zone, int64_t time);
