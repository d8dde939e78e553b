#include "src/text/date.h"

#include "src/base/columns.h"
#include "src/base/numeric.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

typedef struct {
    const char *at, *end;
} cursor;

// A run of digits, or a month's name, which has no digits.
typedef struct {
    int64_t value;
    int digits;
} part;

// A date as it was written, before its parts have a meaning.
typedef struct {
    part parts[3];
    int count;
    bool dotted;      // 1.2.2014 has the day first wherever it is written
    bool joined;      // some parts have no separator between them
    gs_moment moment; // the time of day and the offset
} written;

static bool take(cursor *text, const char *word) {
    const size_t size = strlen(word);
    const bool found = (size_t)(text->end - text->at) >= size && !strncasecmp(text->at, word, size);
    text->at += found ? size : 0;
    return found;
}

static void skip_spaces(cursor *text) {
    for (int size; (size = gs_space_size(text->at, text->end));)
        text->at += size;
}

static part take_digits(cursor *text) {
    part number = {0};
    for (; text->at < text->end && gs_is_digit(*text->at) && number.digits < 18; number.digits++)
        number.value = number.value * 10 + (*text->at++ - '0');
    return number;
}

// The position, from 1, of the name that the next word spells or abbreviates; else 0.
static int take_name(cursor *text, const char *const *names, int count) {
    size_t size = 0;
    while (text->at + size < text->end && isalpha((unsigned char)text->at[size]))
        size++;
    for (int i = 0; i < count && size >= 3; i++)
        if (!strncasecmp(names[i], text->at, size)) {
            text->at += size;
            return i + 1;
        }
    return 0;
}

static bool take_part(cursor *text, part *found) {
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    *found = take_digits(text);
    return found->digits || (found->value = take_name(text, months, GS_COUNT(months)));
}

// Some names stand for zones far apart, as PST does in California and in the Philippines. They and
// their summer times count as local time, with no offset.
static bool take_zone_name(cursor *text, gs_moment *moment) {
    static const struct {
        const char *names;
        int hours;
    } zones[] = {{"WET", 0},   {"CET|MEZ|WEST", 1}, {"CEST|MESZ|EET", 2}, {"EEST", 3}, {"JST", 9},
                 {"AEST", 10}, {"AEDT", 11},        {"NZST", 12},         {"NZDT", 13}};
    const gs_cell name = {text->at, text->end - text->at};
    if (name.size < 3)
        return false;
    if (gs_cell_among(name, "BST|CST|CDT|EST|EDT|IST|MST|MDT|PST|PDT") >= 0) {
        text->at = text->end;
        return true;
    }
    for (int i = 0; i < GS_COUNT(zones); i++)
        if (gs_cell_among(name, zones[i].names) >= 0) {
            text->at = text->end;
            moment->offset_minutes = 60 * zones[i].hours;
            return moment->has_offset = true;
        }
    return false;
}

static bool take_offset(cursor *text, gs_moment *moment) {
    skip_spaces(text);
    if (take_zone_name(text, moment))
        return true;
    moment->has_offset = take(text, "Z") || take(text, "UTC") || take(text, "GMT");
    const int sign = take(text, "+") ? 1 : -take(text, "-");
    if (!sign)
        return true;
    const part first = take_digits(text);
    const int64_t hours = first.digits == 4 ? first.value / 100 : first.value;
    const int64_t rest =
        take(text, ":") ? take_digits(text).value : (first.digits == 4 ? first.value % 100 : 0);
    if (!first.digits || hours > 14 || rest > 59)
        return false;
    moment->has_offset = true;
    moment->offset_minutes = sign * (int)(hours * 60 + rest);
    return true;
}

static bool set_clock(gs_moment *moment, int64_t hour, int64_t minute, int64_t second) {
    if (hour > 24 || minute > 59 || second > 59)
        return false;
    moment->has_clock = true;
    moment->time = (hour * 60 + minute) * 60 + second;
    return moment->time <= GS_DAY;
}

static bool set_packed_clock(gs_moment *moment, part packed) {
    const int64_t value = packed.value * (packed.digits == 2   ? 10000
                                          : packed.digits == 4 ? 100
                                                               : 1);
    return set_clock(moment, value / 10000, value / 100 % 100, value % 100);
}

static bool take_clock(cursor *text, gs_moment *moment) {
    part hour = take_digits(text);
    if (hour.digits == 4 || hour.digits == 6)
        return set_packed_clock(moment, hour) && take_offset(text, moment);
    const char *mark = text->at < text->end && *text->at == '.' ? "." : ":";
    if (!hour.digits)
        return false;
    const bool has_minutes = take(text, mark);
    const part minute = has_minutes ? take_digits(text) : (part){0};
    const part second = take(text, mark) ? take_digits(text) : (part){0};
    if (second.digits && (take(text, ".") || take(text, ",")))
        take_digits(text);
    skip_spaces(text);
    const bool afternoon = take(text, "PM");
    const bool of_twelve = afternoon || take(text, "AM");
    if (of_twelve && hour.value <= 12)
        hour.value = hour.value % 12 + 12 * afternoon;
    return (has_minutes ? minute.digits == 2 : of_twelve) &&
           set_clock(moment, hour.value, minute.value, second.value) && take_offset(text, moment);
}

bool gs_parse_clock(gs_cell cell, gs_moment *moment) {
    cursor text = {cell.text, cell.text + cell.size};
    *moment = (gs_moment){0};
    return take_clock(&text, moment) && text.at == text.end;
}

bool gs_is_clock(gs_cell cell) {
    const bool in_words = cell.size && (cell.text[cell.size - 1] | ' ') == 'm';
    return (in_words || memchr(cell.text, ':', (size_t)cell.size)) &&
           gs_parse_clock(cell, &(gs_moment){0});
}

bool gs_split_range(gs_cell cell, gs_cell *from, gs_cell *until) {
    static const char *const dashes[] = {"/", " - ", " to ", "\u2013", "~", "-"};
    // Only ISO 8601 parts its ranges with a slash.
    const bool is_iso = cell.size > 20 && cell.text[4] == '-' && gs_is_digit(*cell.text);
    for (int i = !is_iso; i < GS_COUNT(dashes); i++) {
        const int64_t size = (int64_t)strlen(dashes[i]);
        int64_t at = cell.size - size;
        while (at > 0 && memcmp(cell.text + at, dashes[i], (size_t)size) != 0)
            at--;
        if (at <= 0)
            continue;
        *from = gs_cell_trim((gs_cell){cell.text, at});
        *until = gs_cell_trim((gs_cell){cell.text + at + size, cell.size - at - size});
        if (gs_is_clock(*until))
            return memchr(from->text, ':', (size_t)from->size) &&
                   (gs_is_clock(*from) || gs_date_orders(*from));
        return *dashes[i] != '-' && gs_date_orders(*from) && gs_date_orders(*until);
    }
    return false;
}

static void set_date(written *date, int64_t year, int64_t month, int64_t day) {
    date->parts[0] = (part){year, 4};
    date->parts[1] = (part){month, 2};
    date->parts[2] = (part){day, 2};
    date->count = 3;
}

static bool set_seconds_since_1970(written *date, int64_t seconds) {
    const gs_date day = gs_time_date(seconds);
    set_date(date, day.year, day.month, day.day);
    date->moment = (gs_moment){.time = seconds % GS_DAY, .has_clock = seconds % GS_DAY != 0};
    return true;
}

// A spreadsheet counts days from the end of 1899, and the time of day as a fraction.
static bool take_serial_day(cursor *text, int64_t days, written *date) {
    enum { DAYS_BEFORE_1970 = 25569 };
    const part fraction = take(text, ".") || take(text, ",") ? take_digits(text) : (part){0};
    const int64_t minutes = llround((double)fraction.value / pow(10, fraction.digits) * 24 * 60);
    return days >= DAYS_BEFORE_1970 &&
           set_seconds_since_1970(date, (days - DAYS_BEFORE_1970) * GS_DAY + minutes * 60);
}

// One run of digits: YYYYMM[DD[hh[mm[ss]]]], a spreadsheet's day, or a Unix time.
static bool take_packed(cursor *text, part packed, written *date) {
    const int64_t value = packed.value;
    if (packed.digits == 5)
        return take_serial_day(text, value, date);
    if (packed.digits == 13 || packed.digits == 16 || packed.digits == 18 ||
        (packed.digits == 10 && value / 1000000 < GS_FIRST_YEAR)) {
        // Nanoseconds have one more digit than a part holds, and seconds may have a fraction.
        const bool goes_on = packed.digits == 18 || (packed.digits == 10 && take(text, "."));
        const int more_digits = goes_on ? take_digits(text).digits : 0;
        if (packed.digits == 18 && more_digits != 1)
            return false;
        set_seconds_since_1970(date, value / llround(pow(10, packed.digits - 10)));
        date->moment.has_offset = date->moment.has_clock = true;
        return true;
    }
    if (packed.digits % 2 || packed.digits > 14)
        return false;
    const int clock_digits = (int)gs_max(0, packed.digits - 8);
    const int64_t scale = llround(pow(10, clock_digits));
    const int64_t day = packed.digits == 6 ? value * 100 + 1 : value / scale;
    set_date(date, day / 10000, day / 100 % 100, day % 100);
    date->moment.whole_month = packed.digits == 6;
    return !clock_digits || set_packed_clock(&date->moment, (part){value % scale, clock_digits});
}

// ISO 8601's week 1 holds 4 January. A week stands for its Monday.
static bool take_week(cursor *text, int64_t year, written *date) {
    const part week = take_digits(text);
    if (week.digits != 2 || week.value < 1 || week.value > 53 || year < GS_FIRST_YEAR)
        return false;
    const int64_t fourth = gs_date_time((gs_date){(int)year, 1, 4});
    return set_seconds_since_1970(date,
                                  fourth + (7 * (week.value - 1) - gs_weekday(fourth)) * GS_DAY);
}

static bool take_separator(cursor *text, written *date) {
    const char *start = text->at;
    if (take(text, "."))
        date->dotted = true;
    else
        (void)(take(text, "-") || take(text, "/") || take(text, ",") || take(text, "年") ||
               take(text, "月"));
    skip_spaces(text);
    take(text, "'");
    return text->at > start;
}

static bool take_date(cursor *text, written *date) {
    static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday"};
    if (take_name(text, weekdays, GS_COUNT(weekdays)))
        take_separator(text, date);
    if (!take_part(text, &date->parts[date->count++]))
        return false;
    if (date->parts[0].digits > 4 && (text->at == text->end || !strchr("-/", *text->at)))
        return take_packed(text, date->parts[0], date);
    if (date->parts[0].digits == 4 && take(text, "-W"))
        return take_week(text, date->parts[0].value, date);
    // Beside a month's name, as in 31JAN2014, the parts need no separator.
    for (; date->count < 3; date->count++) {
        date->joined |= !take_separator(text, date) && text->at < text->end;
        if (!take_part(text, &date->parts[date->count]))
            break;
    }
    take(text, "日");
    return date->count > 1;
}

static int64_t full_year(part year) {
    return year.value + (year.digits != 2 ? 0 : year.value < 70 ? 2000 : 1900);
}

// Gives a month without a day its first day.
static bool arrange_month(written *date) {
    const part first = date->parts[0], second = date->parts[1];
    const bool named = !first.digits != !second.digits;
    const bool year_first = named ? first.digits : first.digits == 4;
    const part year = year_first ? first : second, month = year_first ? second : first;
    date->moment.whole_month = true;
    date->moment.short_month = named && year.digits == 2 && !date->joined;
    set_date(date, date->moment.short_month ? full_year(year) : year.value, month.value, 1);
    // With a dot, 2014.1 is a number.
    return date->moment.short_month || (year.digits == 4 && (named || !date->dotted));
}

// Puts a named month in the middle.
static bool arrange(written *date) {
    const part first = date->parts[0], second = date->parts[1], third = date->parts[2];
    if (date->count == 2)
        return arrange_month(date);
    if (!first.digits || (!second.digits && first.digits <= 2)) {
        const part day = first.digits ? first : second;
        set_date(date, full_year(third), first.digits ? second.value : first.value, day.value);
        return day.digits && third.digits;
    }
    return third.digits;
}

static bool read_written(gs_cell cell, written *date) {
    cursor text = {cell.text, cell.text + cell.size};
    *date = (written){0};
    if (!take_date(&text, date) || !arrange(date))
        return false;
    if (text.at == text.end)
        return true;
    (void)(take(&text, "T") || take(&text, ",") || take(&text, "_") || take(&text, ":"));
    skip_spaces(&text);
    return take_clock(&text, &date->moment) && text.at == text.end;
}

static bool needs_order(const written *date) {
    return date->parts[0].digits <= 2;
}

// False if there is no such day.
static bool day_in_order(const written *date, unsigned order, gs_date *found) {
    static const int lengths[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    order = needs_order(date) ? order : GS_YMD;
    const int64_t year = full_year(date->parts[order == GS_YMD ? 0 : 2]);
    const int64_t month = date->parts[order == GS_MDY ? 0 : 1].value;
    const int64_t day = date->parts[order == GS_YMD ? 2 : order == GS_MDY].value;
    if (year < GS_FIRST_YEAR || year > GS_LAST_YEAR || month < 1 || month > 12)
        return false;
    *found = (gs_date){(int)year, (int)month, (int)day};
    // Within these years, every fourth is a leap year.
    return day >= 1 && day <= lengths[month - 1] - (month == 2 && year % 4);
}

static unsigned possible_orders(const written *date) {
    unsigned orders = 0;
    gs_date day;
    for (unsigned order = GS_YMD; order <= GS_DMY; order *= 2)
        orders |= day_in_order(date, order, &day) ? order : 0;
    return orders;
}

unsigned gs_date_orders(gs_cell cell) {
    written date;
    return read_written(cell, &date) ? possible_orders(&date) : 0;
}

bool gs_date_needs_order(gs_cell cell) {
    written date;
    return read_written(cell, &date) && needs_order(&date);
}

gs_parse_result gs_parse_time(gs_cell cell, unsigned orders, gs_moment *moment) {
    written date;
    if (!read_written(cell, &date))
        return GS_MALFORMED;
    orders &= possible_orders(&date);
    if (date.dotted && orders & GS_DMY)
        orders = GS_DMY;
    gs_date day = {0}, other;
    for (unsigned order = GS_YMD; order <= GS_DMY; order *= 2)
        if (orders & order && day_in_order(&date, order, &other)) {
            if (day.year && memcmp(&day, &other, sizeof day) != 0)
                return GS_AMBIGUOUS;
            day = other;
        }
    if (!day.year)
        return GS_OUT_OF_RANGE;
    *moment = date.moment;
    moment->time += gs_date_time(day);
    return GS_PARSED;
}
