// A zone's file (TZif, RFC 8536) holds its table twice, with 32-bit and then with 64-bit times. The
// table lists the changes up to some year. A footer such as CET-1CEST,M3.5.0,M10.5.0/3 gives the
// rule for all later years, and is expanded here into more rows of the same table.
#include "src/readings/zone.h"

#include "src/base/calendar.h"
#include "src/base/numeric.h"
#include "src/readings/steps.h"
#include "src/text/date.h"

#include <stdio.h>
#include <stdlib.h>

enum { HEADER_BYTES = 44, TYPE_BYTES = 6, LARGEST_FILE = 1 << 18 };

// The counts in a header, in their order.
enum { UT_FLAGS, STANDARD_FLAGS, LEAP_SECONDS, TIMES, TYPES, NAME_BYTES, COUNTS };

typedef struct {
    int64_t count[COUNTS];
    const unsigned char *times, *type_of_time, *types, *end;
} table;

static int64_t big_endian(const unsigned char *at, int size) {
    uint64_t value = *at < 0x80 ? 0 : UINT64_MAX;
    for (int i = 0; i < size; i++)
        value = value << 8 | at[i];
    return (int64_t)value;
}

static bool find_table(const unsigned char *at, const unsigned char *end, int time_bytes,
                       table *found) {
    if (end - at < HEADER_BYTES || memcmp(at, "TZif", 4) != 0)
        return false;
    int64_t *count = found->count;
    for (int64_t i = 0; i < COUNTS; i++)
        count[i] = (uint32_t)big_endian(at + 20 + 4 * i, 4);
    const int64_t size = count[TIMES] * (time_bytes + 1) + count[TYPES] * TYPE_BYTES +
                         count[NAME_BYTES] + count[LEAP_SECONDS] * (time_bytes + 4) +
                         count[STANDARD_FLAGS] + count[UT_FLAGS];
    if (!count[TYPES] || size > end - at - HEADER_BYTES)
        return false;
    found->times = at + HEADER_BYTES;
    found->type_of_time = found->times + count[TIMES] * time_bytes;
    found->types = found->type_of_time + count[TIMES];
    found->end = found->times + size;
    return true;
}

// A change that is not later than the last one is already in the table.
static void add_change(gs_zone *zone, int64_t instant, int64_t offset_seconds) {
    if (!zone->count || instant > zone->changes[zone->count - 1].instant)
        zone->changes[zone->count++] =
            (gs_clock_change){instant, (int)(gs_clamp(offset_seconds, -GS_DAY, GS_DAY) / 60)};
}

static bool add_table(gs_zone *zone, const table *from) {
    add_change(zone, INT64_MIN, big_endian(from->types, 4));
    for (int64_t i = 0; i < from->count[TIMES]; i++) {
        const int64_t type = from->type_of_time[i];
        if (type >= from->count[TYPES])
            return false;
        add_change(zone, big_endian(from->times + 8 * i, 8),
                   big_endian(from->types + TYPE_BYTES * type, 4));
    }
    return true;
}

static bool take(const char **at, char expected) {
    return **at == expected && ++*at;
}

static int take_number(const char **at) {
    int number = 0;
    for (; gs_is_digit(**at); ++*at)
        number = (number * 10 + (**at - '0')) % 1000;
    return number;
}

// An abbreviation: CET, or <+0330>.
static bool take_name(const char **at) {
    const size_t size = strcspn(*at, **at == '<' ? ">" : "0123456789+-,\n");
    *at += size;
    take(at, '>');
    return size;
}

// [+-]h[:mm[:ss]], in seconds.
static int take_duration(const char **at) {
    const int sign = !take(at, '+') && take(at, '-') ? -1 : 1;
    int seconds = take_number(at) * GS_HOUR;
    for (int unit = 60; unit && take(at, ':'); unit /= 60)
        seconds += take_number(at) * unit;
    return sign * seconds;
}

// The time on the clock at which a rule takes effect in a year. Mm.w.d is weekday d (Sunday is 0)
// in week w of month m, where 5 is the last; Jn is the n-th day without counting 29 February; and a
// bare number counts all days from 0.
static int64_t take_rule(const char **at, int year) {
    int64_t day;
    if (take(at, 'M')) {
        const int month = take_number(at), week = take(at, '.') ? take_number(at) : 1;
        const int weekday = take(at, '.') ? take_number(at) : 0;
        day = week < 5 ? gs_date_time((gs_date){year, month, 7 * week - 6})
                       : gs_date_time((gs_date){year, month + 1, 1 - 7});
        day += (int64_t)((weekday + 6 - gs_weekday(day)) % 7) * GS_DAY;
    } else if (take(at, 'J')) {
        const int number = take_number(at);
        day = gs_date_time(number < 60 ? (gs_date){year, 1, number}
                                       : (gs_date){year, 3, number - 59});
    } else {
        day = gs_date_time((gs_date){year, 1, take_number(at) + 1});
    }
    return day + (take(at, '/') ? take_duration(at) : 2 * GS_HOUR);
}

// The footer counts offsets westwards.
static bool add_footer(gs_zone *zone, const char *at) {
    if (!take(&at, '\n') || !take_name(&at))
        return true;
    const int standard = -take_duration(&at);
    if (!take_name(&at))
        return true;
    const int summer = *at == ',' ? standard + GS_HOUR : -take_duration(&at);
    for (int year = GS_FIRST_YEAR; year <= GS_LAST_YEAR; year++) {
        const char *rules = at;
        if (!take(&rules, ','))
            return false;
        const int64_t starts = take_rule(&rules, year) - standard;
        if (!take(&rules, ','))
            return false;
        const int64_t ends = take_rule(&rules, year) - summer;
        add_change(zone, gs_min(starts, ends), starts < ends ? summer : standard);
        add_change(zone, gs_max(starts, ends), starts < ends ? standard : summer);
    }
    return true;
}

bool gs_zone_parse(gs_pool *pool, const unsigned char *bytes, int64_t size, gs_zone *zone) {
    table old, found;
    if (!find_table(bytes, bytes + size, 4, &old) || !find_table(old.end, bytes + size, 8, &found))
        return false;
    const int64_t most = 1 + found.count[TIMES] + 2L * (GS_LAST_YEAR + 1 - GS_FIRST_YEAR);
    *zone = (gs_zone){.changes = GS_NEW(pool, gs_clock_change, most)};
    return add_table(zone, &found) && add_footer(zone, (const char *)found.end);
}

gs_status gs_zone_read(gs_pool *pool, const char *name, gs_zone *zone, gs_error *error) {
    GS_SCRATCH(scratch);
    if (!strcmp(name, "UTC")) {
        *zone = (gs_zone){.changes = GS_NEW(pool, gs_clock_change, 1)};
        add_change(zone, INT64_MIN, 0);
        return GS_OK;
    }
    const char *folder = getenv("TZDIR");
    const char *path = gs_format(scratch, "%s/%s", folder ? folder : "/usr/share/zoneinfo", name);
    unsigned char *bytes = GS_NEW(scratch, unsigned char, LARGEST_FILE + 1);
    FILE *file = fopen(path, "rbe");
    const size_t size = file ? fread(bytes, 1, LARGEST_FILE, file) : 0;
    if (file)
        fclose(file);
    if (gs_zone_parse(pool, bytes, (int64_t)size, zone))
        return GS_OK;
    return GS_FAIL_USAGE(error, "--time-zone: %s is no zone; name one such as Europe/Berlin", path);
}

int gs_zone_offset(const gs_zone *zone, int64_t instant) {
    int64_t first = 0;
    for (int64_t end = zone->count; end - first > 1;) {
        const int64_t middle = (first + end) / 2;
        *(zone->changes[middle].instant <= instant ? &first : &end) = middle;
    }
    return zone->changes[first].offset;
}

// No zone changes its clocks twice within two days.
gs_showings gs_zone_showings(const gs_zone *zone, int64_t time) {
    const int before = gs_zone_offset(zone, time - GS_DAY);
    const int after = gs_zone_offset(zone, time + GS_DAY);
    const bool shown_before = gs_zone_offset(zone, time - 60L * before) == before;
    const bool shown_after = gs_zone_offset(zone, time - 60L * after) == after;
    if (shown_before == shown_after)
        return (gs_showings){before, after};
    return shown_before ? (gs_showings){before, before} : (gs_showings){after, after};
}
