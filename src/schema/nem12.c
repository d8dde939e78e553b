#include "src/schema/nem12.h"

#include <ctype.h>

// The first cell of the next row that is not empty, as a number; or -1.
static int64_t next_kind(gs_csv_row *row, const char **at, const char *end) {
    const char *start;
    if (!*at || !(*at = gs_split_next_row(row, *at, end, &start)) || row->count < 2)
        return -1;
    return gs_cell_whole(row->cells[0]);
}

char gs_nem12_separator(gs_cell text) {
    enum { FIRST_CELLS = 2, DATE_DIGITS = 8 };
    GS_SCRATCH(scratch);
    if (!text.size || !strchr("12\" \r\n", *text.text))
        return 0;
    for (const char *separator = ",;\t"; *separator; separator++) {
        gs_csv_row row = gs_csv_row_create(scratch, *separator, FIRST_CELLS);
        const char *at = text.text, *end = at + text.size;
        const int64_t first = next_kind(&row, &at, end);
        if ((first == 100 && gs_cell_among(row.cells[1], "NEM12") >= 0) ||
            (first == 200 && next_kind(&row, &at, end) == 300 &&
             row.cells[GS_NEM12_DATE].size == DATE_DIGITS))
            return *separator;
    }
    return 0;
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
        return "the 300 record does not hold a day of its 200 record's intervals, and then a "
               "quality";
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
