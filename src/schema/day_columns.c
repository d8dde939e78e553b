#include "src/schema/day_columns.h"

#include "src/base/columns.h"
#include "src/base/numeric.h"
#include "src/base/order.h"

#include <stdlib.h>

enum { HOURS = 24, MINUTE = 60, HOUR = 3600 };

// A column's name, as a word and then a number or a time of day.
typedef struct {
    int64_t place; // the number, or the time in seconds; they are sorted by it
    int64_t column, word_size;
    bool clock;
} numbered;

static bool read_name(const char *name, numbered *found) {
    found->word_size = (int64_t)strcspn(name, "0123456789");
    char *rest;
    found->place = strtoll(name + found->word_size, &rest, 10);
    if (!name[found->word_size] || found->place > GS_DAY)
        return false;
    found->clock = *rest == ':';
    if (found->clock)
        found->place = found->place * HOUR + gs_clamp(strtoll(rest + 1, NULL, 10), 0, 59) * MINUTE;
    return true;
}

// Keeps those with the same word as the middle one, which drops a stray "address2".
static int64_t keep_alike(const gs_header *header, numbered *names, int64_t count) {
    const numbered middle = names[count / 2];
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (names[i].word_size == middle.word_size && names[i].clock == middle.clock &&
            !memcmp(header->columns[names[i].column].name, header->columns[middle.column].name,
                    (size_t)middle.word_size))
            names[kept++] = names[i];
    return kept;
}

static bool cover_a_day(const numbered *names, int64_t count) {
    if (count % HOURS || GS_DAY % count)
        return false;
    const int64_t unit = names->clock ? GS_DAY / count : 1;
    for (int64_t i = 0; i < count; i++)
        if (names[i].place != names->place + i * unit)
            return false;
    return names->place == 0 || names->place == unit;
}

int64_t gs_find_day_columns(gs_pool *pool, const gs_header *header, int64_t **columns,
                            int64_t *first_time) {
    GS_SCRATCH(scratch);
    numbered *names = GS_NEW(scratch, numbered, header->count);
    int64_t count = 0;
    for (int64_t i = 0; i < header->count; i++) {
        names[count].column = i;
        count += read_name(header->columns[i].name, &names[count]);
    }
    if (!count)
        return 0;
    count = keep_alike(header, names, count);
    // A 00:00 that comes last is the midnight that ends the day.
    if (names->clock && !names[count - 1].place)
        names[count - 1].place = GS_DAY;
    qsort(names, (size_t)count, sizeof *names, gs_rising_i64);
    if (!cover_a_day(names, count))
        return 0;
    *columns = GS_NEW(pool, int64_t, count);
    for (int64_t i = 0; i < count; i++)
        (*columns)[i] = names[i].column;
    *first_time = names->clock ? names->place : 0;
    return count;
}
