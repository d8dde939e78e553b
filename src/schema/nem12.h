// NEM12, Australia's format for interval data. Each row is a record, whose first cell says its
// kind: 200 names a meter's channel, each 300 after it holds a day of that channel, and 400 gives
// the quality of a part of that day. Portals often leave out the 100 and 900 that open and close a
// file.
#pragma once

#include "src/schema/names.h"
#include "src/text/rows.h"

// Of a 200 record. The quality is not in it, but --missing-where can name it like a column.
#define GS_NEM12_COLUMNS                                                                           \
    "record,nmi,configuration,register,suffix,stream,serial,unit,minutes,quality"
enum {
    GS_NEM12_METER = 1,
    GS_NEM12_SUFFIX = 4,
    GS_NEM12_UNIT = 7,
    GS_NEM12_MINUTES,
    GS_NEM12_QUALITY
};
// Of a 300 record.
enum { GS_NEM12_DATE = 1, GS_NEM12_FIRST_VALUE, GS_NEM12_MOST_VALUES = 24 * 60 };

typedef enum { GS_NEM12_OTHER, GS_NEM12_CHANNEL, GS_NEM12_DAY, GS_NEM12_PART } gs_nem12_kind;

typedef struct {
    gs_nem12_kind kind;
    // Of the latest channel; `values` is 0 before the first.
    int64_t values; // in a day
    gs_unit unit;   // GS_NO_UNIT if it is not energy or power
    uint8_t channel;
    bool is_consumption;
    // Of a day or a part.
    int64_t first, end;
    gs_cell quality;
} gs_nem12_record;

// The separator of a text in whole lines that starts as NEM12 does; else 0. It is a comma, unless a
// spreadsheet saved the file.
char gs_nem12_separator(gs_cell text);

// Updates `record` by the next row. Returns what is wrong with the row, or null.
const char *gs_nem12_read(const gs_csv_row *row, gs_nem12_record *record);
