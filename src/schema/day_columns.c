#include "src/schema/day_columns.h"

#include "src/base/calendar.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/random.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { HOURS = 24, MINUTE = 60, HOUR = 3600 };

// A column's name, as words around a number or a time of day.
typedef struct {
    uint64_t words; // their hash
    int64_t place;  // the number, or the time in seconds
    int64_t column;
    bool clock, range;
} numbered;

// Of the letters, so that the ranges 00:00-00:30 and 00:30-01:00 have the same.
static uint64_t hash_letters(const char *at, const char *end, uint64_t hash) {
    for (; at < end; at++)
        if (!strncasecmp(at, "am", 2) || !strncasecmp(at, "pm", 2))
            at++;
        else if (isalpha((unsigned char)*at) || *at == '+' || *at & 0x80)
            hash = gs_draw(hash, (uint64_t)*at);
    return hash;
}

// 'a' or 'p' if am or pm follows the digits of a time, and else 0.
static int half_of_day(const char *rest) {
    rest += strspn(rest, ":0 ");
    const bool named = !strncasecmp(rest, "am", 2) || !strncasecmp(rest, "pm", 2);
    return named && !isalpha((unsigned char)rest[2]) ? tolower((unsigned char)*rest) : 0;
}

static bool read_name(const char *name, numbered *found) {
    const char *digits = name + strcspn(name, "0123456789");
    char *rest;
    // A digit that belongs to the words, as in T1_00:30 or E1_48.
    const char *last_word = strrchr(digits, '_');
    digits = last_word && gs_is_digit(last_word[1]) && digits > name &&
                     isalpha((unsigned char)digits[-1])
                 ? last_word + 1
                 : digits;
    int64_t hour = strtoll(digits, &rest, 10), minute = 0;
    if (!*digits || hour > GS_DAY)
        return false;
    const bool packed = rest - digits == 4 && *rest != ':';
    found->clock = packed || *rest == ':' || half_of_day(rest);
    if (found->clock) {
        if (*rest == ':')
            minute = gs_clamp(strtoll(rest + 1, &rest, 10), 0, 59);
        minute = packed ? hour % 100 : minute;
        hour = packed ? hour / 100 : hour;
        if (half_of_day(rest))
            hour = hour % 12 + (half_of_day(rest) == 'p' ? 12 : 0);
    }
    found->place = found->clock ? hour * HOUR + minute * MINUTE : hour;
    found->range = found->clock && strpbrk(rest, "-~") && strpbrk(rest, "0123456789");
    found->words = hash_letters(rest, rest + strlen(rest),
                                gs_hash(name, (size_t)(digits - name), found->clock));
    return true;
}

static int by_place(const void *left, const void *right) {
    return GS_ORDER(((const numbered *)left)->place, ((const numbered *)right)->place);
}

static uint64_t words_of(const void *name) {
    return ((const numbered *)name)->words;
}

// `names` are in the order of the file.
static bool make_block(gs_pool *pool, numbered *names, int64_t count, gs_day_block *block) {
    // A 00:00 that comes last is the midnight that ends the day.
    if (names->clock && !names[count - 1].place)
        names[count - 1].place = GS_DAY;
    qsort(names, (size_t)count, sizeof *names, by_place);
    const bool extra_hour = !names->clock && count % HOURS && count % (HOURS + 1) == 0;
    const int64_t parts = extra_hour ? count / (HOURS + 1) * HOURS : count;
    if (parts % HOURS || GS_DAY % parts)
        return false;
    const int64_t unit = names->clock ? GS_DAY / parts : 1;
    for (int64_t i = 0; i < count; i++)
        if (names[i].place != names->place + i * unit)
            return false;
    *block = (gs_day_block){.columns = GS_NEW(pool, int64_t, count),
                            .count = count,
                            .parts = parts,
                            .first_time = names->clock ? names->place : 0,
                            .numbered = !names->clock,
                            .ranges = names->range};
    for (int64_t i = 0; i < count; i++)
        block->columns[i] = names[i].column;
    return names->place == 0 || names->place == unit;
}

int64_t gs_find_day_blocks(gs_pool *pool, const gs_header *header, const int64_t *columns,
                           int64_t count, gs_day_block **blocks) {
    GS_SCRATCH(scratch);
    numbered *names = GS_NEW(scratch, numbered, count), *end = names;
    for (int64_t i = 0; i < count; i++) {
        end->column = columns[i];
        end += read_name(header->columns[columns[i]].name, end);
    }
    gs_sort_by(names, end - names, sizeof *names, (gs_order){.key = words_of});
    *blocks = GS_NEW(pool, gs_day_block, count / HOURS + 1);
    int64_t found = 0;
    for (numbered *first = names, *next; first < end; first = next) {
        for (next = first + 1; next < end && next->words == first->words;)
            next++;
        found += make_block(pool, first, next - first, *blocks + found);
    }
    return found;
}
