#include "src/schema/nem12.h"

#include <ctype.h>

static bool starts_with(gs_cell text, const char *start) {
    return text.size >= (int64_t)strlen(start) && !memcmp(text.text, start, strlen(start));
}

bool gs_starts_as_nem12(gs_cell text) {
    const gs_cell all = gs_cell_trim(text);
    if (starts_with(all, "100,NEM12"))
        return true;
    if (!starts_with(all, "200,"))
        return false;
    const char *second = gs_next_line(all.text);
    const gs_cell rest = gs_cell_trim((gs_cell){second, text.text + text.size - second});
    return starts_with(rest, "300,") && rest.size > 12 &&
           gs_cell_whole((gs_cell){rest.text + 4, 8}) >= 0;
}

// A suffix is a letter for the quantity, where E is energy taken from the grid, and a digit or
// letter that counts the meter's elements.
static const char *read_channel(const gs_csv_row *row, gs_nem12_record *record) {
    if (row->count <= GS_NEM12_MINUTES)
        return "a 200 record needs 9 cells, up to the length of its intervals";
    const gs_cell suffix = row->cells[GS_NEM12_SUFFIX];
    const int64_t minutes = gs_cell_whole(row->cells[GS_NEM12_MINUTES]);
    if (minutes < 1 || GS_NEM12_MOST_VALUES % minutes)
        return "the length of the intervals is not a number of minutes that divides a day";
    if (suffix.size != 2)
        return "the suffix of the channel is not two characters, such as E1";
    const int quantity = toupper((unsigned char)suffix.text[0]);
    *record = (gs_nem12_record){.kind = GS_NEM12_CHANNEL,
                                .values = GS_NEM12_MOST_VALUES / minutes,
                                .unit = gs_unit_in_cell(row->cells[GS_NEM12_UNIT]),
                                .channel = (uint8_t)(suffix.text[1] + 43 * quantity),
                                .is_consumption = quantity == 'E'};
    return NULL;
}

static const char *read_day(const gs_csv_row *row, gs_nem12_record *record) {
    if (!record->values)
        return "a 300 record comes before any 200 record";
    const int64_t quality = GS_NEM12_FIRST_VALUE + record->values;
    if (row->count <= quality || quality >= row->capacity || !row->cells[quality].size ||
        !isalpha((unsigned char)*row->cells[quality].text))
        return "the 300 record does not hold a day of its 200 record's intervals, and then a quality";
    record->kind = GS_NEM12_DAY;
    record->first = 0;
    record->end = record->values;
    record->quality = row->cells[quality];
    return NULL;
}

static const char *read_part(const gs_csv_row *row, gs_nem12_record *record) {
    if (record->kind != GS_NEM12_DAY && record->kind != GS_NEM12_PART)
        return "a 400 record follows no 300 record";
    const int64_t first = row->count > 3 ? gs_cell_whole(row->cells[1]) : -1;
    const int64_t last = row->count > 3 ? gs_cell_whole(row->cells[2]) : -1;
    if (first < 1 || last < first || last > record->values)
        return "the 400 record does not name intervals of its day, and then a quality";
    record->kind = GS_NEM12_PART;
    record->first = first - 1;
    record->end = last;
    record->quality = row->cells[3];
    return NULL;
}

const char *gs_nem12_read(const gs_csv_row *row, gs_nem12_record *record) {
    switch (gs_cell_whole(row->cells[0])) {
    case 200:
        return read_channel(row, record);
    case 300:
        return read_day(row, record);
    case 400:
        return read_part(row, record);
    case 250:
        return "it is a record of NEM13, which gridsift does not read";
    case 100:
    case 900:
        *record = (gs_nem12_record){0};
        return NULL;
    case 500:
        record->kind = GS_NEM12_OTHER;
        return NULL;
    default:
        return "it is no record of NEM12, which start with 100, 200, 300, 400, 500 or 900";
    }
}
