#include "src/arrow/column.h"

#include "src/base/calendar.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/readings/zone.h"
#include "src/text/cell_tags.h"
#include "src/text/date.h"
#include "src/text/number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { READABLE = 8, DATE_BYTES = 10, KEPT_DAYS = 1 << 12, MOST_DECIMALS = 38 };
// The years 1000 and 9999. A time beyond them is refused like any other that is out of range.
static const int64_t EARLIEST = -30610224000, LATEST = 253402128000;

typedef enum {
    OTHER,
    NOTHING,
    FLAG,
    SIGNED,
    UNSIGNED,
    REAL,
    DECIMAL,
    TEXT,
    TEXT_VIEW,
    DATE,
    CLOCK,
    TIMESTAMP
} value_kind;

typedef struct {
    const char *format; // or its start, where it takes parameters
    value_kind kind;
    int bytes;
    int64_t ticks; // in a second; 0 for a count of days
} arrow_type;

static const arrow_type TYPES[] = {{"n", NOTHING},
                                   {"b", FLAG},
                                   {"c", SIGNED, 1},
                                   {"s", SIGNED, 2},
                                   {"i", SIGNED, 4},
                                   {"l", SIGNED, 8},
                                   {"C", UNSIGNED, 1},
                                   {"S", UNSIGNED, 2},
                                   {"I", UNSIGNED, 4},
                                   {"L", UNSIGNED, 8},
                                   {"f", REAL, 4},
                                   {"g", REAL, 8},
                                   {"d:", DECIMAL, 16},
                                   {"u", TEXT, 4},
                                   {"U", TEXT, 8},
                                   {"vu", TEXT_VIEW},
                                   {"tdD", DATE, 4},
                                   {"tdm", DATE, 8, 1000},
                                   {"tts", CLOCK, 4, 1},
                                   {"ttm", CLOCK, 4, 1000},
                                   {"ttu", CLOCK, 8, 1000000},
                                   {"ttn", CLOCK, 8, 1000000000},
                                   {"tss:", TIMESTAMP, 8, 1},
                                   {"tsm:", TIMESTAMP, 8, 1000},
                                   {"tsu:", TIMESTAMP, 8, 1000000},
                                   {"tsn:", TIMESTAMP, 8, 1000000000}};

typedef struct {
    int32_t day;
    char text[DATE_BYTES];
} kept_day;

struct gs_arrow_column {
    arrow_type type;
    uint64_t seed; // of its tags, since the same bits mean something else in another type or zone
    char mark;
    int decimals;
    gs_zone zone;                // has no changes for times on the wall clock
    kept_day *days;              // since the calendar is slow, and dates repeat
    gs_arrow_column *dictionary; // the type is then that of the positions in it
};

static gs_status read_zone(gs_pool *pool, const char *name, gs_zone *zone, gs_error *error) {
    gs_moment fixed = {0};
    const gs_cell at_offset = gs_cell_of(gs_format(pool, "2000-01-01T00:00:00%s", name));
    if (gs_cell_among(gs_cell_of(name), "UTC|Etc/UTC") < 0 &&
        gs_parse_time(at_offset, GS_YMD, &fixed) != GS_PARSED)
        return gs_zone_read(pool, name, zone, error);
    const gs_clock_change always = {INT64_MIN, fixed.offset_minutes};
    *zone = (gs_zone){gs_copy(pool, &always, 1, sizeof always), 1};
    return GS_OK;
}

// The parameters are "precision,scale" and perhaps ",bits".
static void read_decimal_type(const char *parameters, gs_arrow_column *column) {
    char *rest = strchrnul(parameters, ',');
    const long decimals = *rest ? strtol(rest + 1, &rest, 10) : -1;
    const long bits = *rest ? strtol(rest + 1, NULL, 10) : 128;
    column->decimals = (int)decimals;
    column->type.bytes = (int)(bits / 8);
    if (decimals < 0 || decimals > MOST_DECIMALS || bits > 128)
        column->type.kind = OTHER;
}

gs_status gs_arrow_column_open(gs_pool *pool, const struct ArrowSchema *type, const char *zone,
                               char mark, gs_arrow_column **opened, gs_error *error) {
    gs_arrow_column *column = *opened = GS_NEW(pool, gs_arrow_column, 1);
    column->mark = mark;
    column->seed = gs_draw(gs_hash_text(type->format), gs_hash_text(zone ? zone : ""));
    const char *parameters = "";
    for (const arrow_type *known = TYPES; known < TYPES + GS_COUNT(TYPES); known++)
        if (!strncmp(type->format, known->format, strlen(known->format))) {
            column->type = *known;
            parameters = type->format + strlen(known->format);
        }
    if (column->type.kind == DECIMAL)
        read_decimal_type(parameters, column);
    if (column->type.kind == DATE || column->type.kind == TIMESTAMP)
        column->days = GS_NEW(pool, kept_day, KEPT_DAYS);
    if (column->type.kind == TIMESTAMP && *parameters)
        return read_zone(pool, zone ? zone : parameters, &column->zone, error);
    if (type->dictionary && type->dictionary->dictionary) {
        column->type.kind = OTHER;
        return GS_OK;
    }
    return type->dictionary ? gs_arrow_column_open(pool, type->dictionary, zone, mark,
                                                   &column->dictionary, error)
                            : GS_OK;
}

GS_INLINE int64_t signed_at(const void *values, int bytes, int64_t i) {
    return bytes == 4   ? ((const int32_t *)values)[i]
           : bytes == 8 ? ((const int64_t *)values)[i]
           : bytes == 2 ? ((const int16_t *)values)[i]
                        : ((const int8_t *)values)[i];
}

GS_INLINE uint64_t unsigned_at(const void *values, int bytes, int64_t i) {
    return (uint64_t)signed_at(values, bytes, i) & UINT64_MAX >> (64 - 8 * bytes);
}

// Like those of src/text/number.h, these write up to `end`, and return where they began.

static char *spell_signed(char *end, int64_t value, int decimals) {
    return gs_spell_decimal(end, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value,
                            decimals);
}

// Without zeros at the end of the fraction, of which Spark's decimals have many.
static char *spell_arrow_decimal(char *end, const gs_arrow_column *column, const char *values,
                                 int64_t i) {
    __extension__ __int128 value;
    if (column->type.bytes == sizeof value)
        memcpy(&value, values + i * (int64_t)sizeof value, sizeof value);
    else
        value = signed_at(values, column->type.bytes, i);
    int decimals = column->decimals;
    for (; decimals && value % 10 == 0; decimals--)
        value /= 10;
    for (; value != (int64_t)value; value /= 10) {
        *--end = (char)('0' + abs((int)(value % 10)));
        if (decimals && !--decimals)
            *--end = '.';
    }
    return spell_signed(end, (int64_t)value, decimals);
}

GS_INLINE char *spell_part(char *end, char before, unsigned number) {
    end[-3] = before;
    end[-2] = (char)('0' + number / 10);
    end[-1] = (char)('0' + number % 10);
    return end - 3;
}

// With a T before it.
GS_INLINE char *spell_clock(char *end, unsigned seconds) {
    end = spell_part(spell_part(end, ':', seconds % 60), ':', seconds / 60 % 60);
    return spell_part(end, 'T', seconds / 3600);
}

GS_INLINE char *spell_date(char *end, const gs_arrow_column *column, int64_t day) {
    kept_day *kept = &column->days[day & (KEPT_DAYS - 1)];
    if (kept->day != day || !*kept->text) {
        kept->day = (int32_t)day;
        memcpy(kept->text, gs_format_time(day * GS_DAY, false).text, DATE_BYTES);
    }
    return memcpy(end - DATE_BYTES, kept->text, DATE_BYTES);
}

GS_INLINE char *spell_time(char *end, const gs_arrow_column *column, int64_t ticks) {
    const arrow_type *type = &column->type;
    int64_t time =
        gs_clamp(type->ticks ? gs_floor_div(ticks, type->ticks) : ticks * GS_DAY, EARLIEST, LATEST);
    if (type->kind == CLOCK)
        return spell_clock(end, (unsigned)gs_clamp(time, 0, GS_DAY)) + 1;
    if (column->zone.count) {
        const int minutes = gs_zone_offset(&column->zone, time);
        end = spell_part(end, ':', (unsigned)abs(minutes) % 60);
        end = spell_part(end, minutes < 0 ? '-' : '+', (unsigned)abs(minutes) / 60);
        time += 60L * minutes;
    }
    const int64_t day = gs_floor_div(time, GS_DAY);
    if (type->kind == TIMESTAMP)
        end = spell_clock(end, (unsigned)(time - day * GS_DAY));
    return spell_date(end, column, day);
}

// Only a short text at the very end of the buffer is copied.
GS_INLINE gs_cell text_at(const struct ArrowArray *array, int bytes, int64_t i, char *room) {
    const int64_t start = signed_at(array->buffers[1], bytes, i);
    const int64_t size = signed_at(array->buffers[1], bytes, i + 1) - start;
    if (!size)
        return (gs_cell){room, 0};
    const char *text = (const char *)array->buffers[2] + start;
    const int64_t end = signed_at(array->buffers[1], bytes, array->offset + array->length);
    return (gs_cell){start + READABLE <= end ? text : memcpy(room, text, (size_t)size), size};
}

GS_INLINE gs_cell text_in_view(const struct ArrowArray *array, int64_t i) {
    const gs_arrow_view *view = (const gs_arrow_view *)array->buffers[1] + i;
    return (gs_cell){view->size <= GS_LONGEST_IN_VIEW
                         ? (const char *)view + sizeof view->size
                         : (const char *)array->buffers[2 + view->buffer] + view->offset,
                     view->size};
}

// Trimming may move a short text's start too near the end of its buffer, so it is then copied.
GS_INLINE gs_cell trimmed(gs_cell cell, char *room) {
    if (!cell.size ||
        ((signed char)cell.text[0] > ' ' && (signed char)cell.text[cell.size - 1] > ' '))
        return cell;
    cell = gs_cell_trim(cell);
    if (cell.size < READABLE)
        cell.text = memmove(room, cell.text, (size_t)cell.size);
    return cell;
}

GS_INLINE bool is_null(const gs_arrow_column *column, const struct ArrowArray *array, int64_t i) {
    return column->type.kind == NOTHING ||
           (column->type.kind != OTHER && array->null_count && array->buffers[0] &&
            !gs_arrow_bit(array->buffers[0], i));
}

GS_INLINE gs_cell cell_at(const gs_arrow_column *column, const struct ArrowArray *array, int64_t i,
                          char *room) {
    const int bytes = column->type.bytes;
    if (column->type.kind == OTHER)
        return gs_cell_of("<a list, bytes or other such type>");
    const void *values = array->buffers[1];
    char *end = room + GS_CELL_ROOM - READABLE, *start;
    switch (column->type.kind) {
    case TEXT:
        return trimmed(text_at(array, bytes, i, room), room);
    case TEXT_VIEW:
        return trimmed(text_in_view(array, i), room);
    case FLAG:
        start = gs_spell_decimal(end, false, gs_arrow_bit(values, i), 0);
        break;
    case SIGNED:
        start = spell_signed(end, signed_at(values, bytes, i), 0);
        break;
    case UNSIGNED:
        start = gs_spell_decimal(end, false, unsigned_at(values, bytes, i), 0);
        break;
    case REAL:
        start = bytes == sizeof(float) ? gs_spell_float(end, ((const float *)values)[i])
                                       : gs_spell_double(end, ((const double *)values)[i]);
        break;
    case DECIMAL:
        start = spell_arrow_decimal(end, column, values, i);
        break;
    default:
        start = spell_time(end, column, signed_at(values, bytes, i));
    }
    for (char *at = start; column->mark != '.' && at < end; at++)
        *at = *at == '.' ? column->mark : *at;
    return (gs_cell){start, end - start};
}

typedef struct {
    const struct ArrowArray *array;
    int64_t first, count, stride;
    gs_cell *cells;
    char (*room)[GS_CELL_ROOM];
} cell_run;

// It works on copies, since for all that the compiler knows, writing a text may change anything.
GS_INLINE void fill_cells(gs_arrow_column column, arrow_type type, cell_run run) {
    const struct ArrowArray array = *run.array;
    column.type = type;
    for (int64_t row = 0, i = array.offset + run.first; row < run.count; row++, i++)
        run.cells[row * run.stride] = is_null(&column, &array, i)
                                          ? (gs_cell){run.room[row], 0}
                                          : cell_at(&column, &array, i, run.room[row]);
}

GS_INLINE bool fill_if(const gs_arrow_column *column, value_kind kind, int bytes, int64_t ticks,
                       cell_run run) {
    const bool matches =
        column->type.kind == kind && column->type.bytes == bytes && column->type.ticks == ticks;
    if (matches)
        fill_cells(*column, (arrow_type){NULL, kind, bytes, ticks}, run);
    return matches;
}

// The usual types get loops of their own, in which the type is a constant.
static void fill_plain_cells(const gs_arrow_column *column, cell_run run) {
    if (!fill_if(column, TEXT_VIEW, 0, 0, run) && !fill_if(column, TEXT, 4, 0, run) &&
        !fill_if(column, TEXT, 8, 0, run) && !fill_if(column, REAL, 4, 0, run) &&
        !fill_if(column, REAL, 8, 0, run) && !fill_if(column, DATE, 4, 0, run) &&
        !fill_if(column, TIMESTAMP, 8, 1000000, run))
        fill_cells(*column, column->type, run);
}

void gs_arrow_cells(const gs_arrow_column *column, const struct ArrowArray *array, int64_t first,
                    int64_t count, gs_cell *cells, int64_t stride, char (*room)[GS_CELL_ROOM]) {
    if (!column->dictionary) {
        fill_plain_cells(column, (cell_run){array, first, count, stride, cells, room});
        return;
    }
    const struct ArrowArray *values = array->dictionary;
    for (int64_t row = 0, i = array->offset + first; row < count; row++, i++) {
        const int64_t at =
            values->offset + (int64_t)unsigned_at(array->buffers[1], column->type.bytes, i);
        cells[row * stride] = is_null(column, array, i) || is_null(column->dictionary, values, at)
                                  ? (gs_cell){room[row], 0}
                                  : cell_at(column->dictionary, values, at, room[row]);
    }
}

static bool has_nulls(const struct ArrowArray *array) {
    return array->null_count && array->buffers[0];
}

GS_INLINE void tag_values(const gs_arrow_column *column, int bytes, const struct ArrowArray *array,
                          int64_t first, int64_t count, uint64_t *restrict tags) {
    const void *values = array->buffers[1];
    const uint8_t *present = has_nulls(array) ? array->buffers[0] : NULL;
    const uint64_t seed = column->seed;
    for (int64_t row = 0, i = array->offset + first; row < count; row++, i++)
        tags[row] = present && !gs_arrow_bit(present, i)
                        ? gs_tag_words(0, ~seed, tags[row])
                        : gs_tag_words((uint64_t)signed_at(values, bytes, i), seed, tags[row]);
}

// Texts need no trimming here: two tags may well stand for one thing.
GS_INLINE void tag_texts(int bytes, const struct ArrowArray *array, int64_t first, int64_t count,
                         uint64_t *restrict tags) {
    const struct ArrowArray texts = *array;
    const uint8_t *present = has_nulls(array) ? array->buffers[0] : NULL;
    char room[READABLE] = {0};
    for (int64_t row = 0, i = texts.offset + first; row < count; row++, i++)
        tags[row] = gs_tag_cell(present && !gs_arrow_bit(present, i) ? (gs_cell){room, 0}
                                : bytes ? text_at(&texts, bytes, i, room)
                                        : text_in_view(&texts, i),
                                tags[row]);
}

bool gs_arrow_tags(const gs_arrow_column *column, const struct ArrowArray *array, int64_t first,
                   int64_t count, uint64_t *tags) {
    const int bytes = column->type.bytes;
    if (column->dictionary || column->type.kind == OTHER)
        return false;
    if (column->type.kind == TEXT_VIEW)
        tag_texts(0, array, first, count, tags);
    else if (column->type.kind == TEXT && bytes == 4)
        tag_texts(4, array, first, count, tags);
    else if (column->type.kind == TEXT)
        tag_texts(8, array, first, count, tags);
    else if (bytes == 4)
        tag_values(column, 4, array, first, count, tags);
    else if (bytes == 8)
        tag_values(column, 8, array, first, count, tags);
    else
        return false;
    return true;
}

// A float32 stands for the decimal that it prints as. False unless that has up to three decimals.
GS_VECTORISED static bool widen_floats(const float *values, int64_t count,
                                       double *restrict numbers) {
    int32_t others = 0;
    for (int64_t i = 0; i < count; i++) {
        const float usual = values[i] >= 0 && values[i] < 8192 ? values[i] : 0;
        numbers[i] = isnan(values[i]) ? NAN : (int32_t)(usual * 1e3 + 0.5) / 1e3;
        others |= ((float)numbers[i] != values[i]) & !isnan(values[i]);
    }
    return !others;
}

GS_VECTORISED static int64_t count_too_large(const double *numbers, int64_t count) {
    int64_t large = 0;
    for (int64_t i = 0; i < count; i++)
        large += fabs(numbers[i]) > FLT_MAX;
    return large;
}

int64_t gs_arrow_numbers(const gs_arrow_column *column, const struct ArrowArray *array,
                         int64_t first, int64_t count, double *numbers) {
    const arrow_type type = column->type;
    if (column->dictionary || (type.kind != REAL && type.kind != SIGNED))
        return -1;
    const void *values = array->buffers[1];
    first += array->offset;
    if (type.kind == SIGNED)
        for (int64_t row = 0; row < count; row++)
            numbers[row] = (double)signed_at(values, type.bytes, first + row);
    else if (type.bytes == sizeof(double))
        memcpy(numbers, (const double *)values + first, (size_t)count * sizeof *numbers);
    else if (!widen_floats((const float *)values + first, count, numbers))
        return -1;
    for (int64_t row = 0; has_nulls(array) && row < count; row++)
        numbers[row] = gs_arrow_bit(array->buffers[0], first + row) ? numbers[row] : NAN;
    int64_t good = count_too_large(numbers, count) ? 0 : count;
    while (good < count && !(fabs(numbers[good]) > FLT_MAX))
        good++;
    return good;
}
