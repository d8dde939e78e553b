// The rows of one or more CSV files, shared out among the ranks.
//
// Laid end to end, the files are cut into even ranges of bytes, and a rank reads the rows that
// start in its range. A file that is compressed or converted cannot be cut, and goes to one rank.
// So does one in NEM12, whose rows depend on those before them.
//
// A Parquet file, or a table in memory, is read through here too. Its offsets count rows.
#pragma once

#include "mpi/csv/typed_rows.h"
#include "mpi/files/file_list.h"
#include "mpi/files/text_stream.h"
#include "src/options/input.h"
#include "src/readings/zone.h"
#include "src/schema/header_search.h"
#include "src/text/date.h"
#include "src/text/rows.h"

enum { GS_RUN_ROWS = 256 };

typedef struct {
    const char *path;
    gs_header header; // of the first file, and of those in this rank's share
    gs_pool *pool;    // holds the header; null if its columns are another file's
    int64_t keys[2];  // the columns of a row's meter and time, as far as it has them
    int key_count;
    unsigned date_orders; // that the file's dates may have
    int64_t begin, end;   // this rank's rows start at these offsets, or between them
    int64_t size;         // as it is stored
    bool begins_in_quote; // so the first lines end a row of the rank before

    const gs_typed_table *table; // null for text; known as the header is, or if it is in memory
    int64_t rows_before;         // on other ranks, in a table of which each has its own share
    bool *used;                  // see gs_csv_use_column; null if all are
} gs_csv_file;

typedef struct {
    gs_pool *pool;
    const gs_input_options *options;
    gs_csv_file *files;
    int64_t file_count;
    int64_t first_own, end_own; // the files in this rank's share
    int64_t bytes;              // of all files, as they are stored
    bool to_utc;                // times with an offset are converted, because their clocks differ
    const gs_zone *zone;        // of --time-zone, or null
    bool first_is_pattern;      // files whose text before the data equals its own take its header
    double rows_a_byte;         // at the start of the first file

    // What the rows that were read so far showed.
    struct {
        int64_t cut_file;   // the first whose last row ends in a digit, without a line end
        int64_t total_file; // the first with a row of totals, or a remark
        uint16_t short_months[GS_LAST_YEAR + 1 - GS_FIRST_YEAR]; // a bit for each date like Jan-24
        bool in_utc, elsewhere;                                  // times of day
    } seen;

    // See gs_csv_skim.
    struct {
        int64_t leap, stretch_end; // 0 to read every row
        int64_t leaps, skipped;    // so far; the second in bytes
    } skim;

    // The row that was read last.
    int64_t current; // its file
    int64_t offset;
    gs_csv_row row; // has a cell for every column of the header

    gs_pool *open; // holds the current file's stream
    gs_text_stream *stream;
    gs_typed_rows *typed; // in its place
    gs_csv_row ahead;     // holds a run's cells
    int64_t last_run;
    int64_t used; // of the stream's lines, or of the table's rows
} gs_csv;

// Collective. `expected` lists names that the header is likely to hold.
gs_status gs_csv_open(gs_job *job, gs_pool *pool, const gs_input_options *options,
                      const gs_listed_file *files, int64_t file_count, const char *expected,
                      gs_csv **csv);

// Is shown each header as soon as it is read, and may call gs_csv_share_columns or set
// `first_is_pattern`.
typedef struct {
    gs_status (*take)(void *self, gs_csv *csv, int64_t file, gs_error *error);
    void *self;
} gs_header_taker;

// The same for readings, of whose header the options may say more.
gs_status gs_csv_open_hinted(gs_job *job, gs_pool *pool, const gs_input_options *options,
                             const gs_listed_file *files, int64_t file_count,
                             const gs_header_hints *hints, gs_header_taker taker, gs_csv **csv);

// The rest is not collective.

// If a file's columns are read just as those of the file before it, it takes those, and its own
// pool goes. So a folder of many files holds one header. Returns whether it did.
bool gs_csv_share_columns(gs_csv *csv, int64_t file);

static inline bool gs_csv_has_columns_before(const gs_csv *csv, int64_t file) {
    return file && csv->files[file].header.columns == csv->files[file - 1].header.columns;
}

// Once a file has such columns, its others may come as empty cells. A column of -1 is passed over.
void gs_csv_use_column(gs_csv *csv, int64_t file, int64_t column);

// Whether a row of the current file is blank, a total, a remark or a repeat of the header.
bool gs_csv_is_filler(gs_csv *csv, const gs_csv_row *row);
// Passes over filler rows. `found` is false after the last row.
gs_status gs_csv_next(gs_csv *csv, bool *found, gs_error *error);
// Makes the next row the first of this rank's share, from the given file on.
void gs_csv_restart(gs_csv *csv, int64_t file);

// From now on, large plain files give only the rows of short stretches, which lie evenly from their
// start to their end. A stretch that starts within a quoted cell may give an error.
void gs_csv_skim(gs_csv *csv, int ranks);

enum { GS_OFFSET_BITS = 43 };

// Where the current row is, for gs_csv_locate.
static inline uint64_t gs_csv_origin(const gs_csv *csv) {
    return (uint64_t)csv->current << GS_OFFSET_BITS | (uint64_t)csv->offset;
}

// "PATH, line N" or "PATH, row N", on any rank. It reads the file, so it is for messages only.
const char *gs_csv_locate(gs_pool *pool, void *csv, uint64_t origin);
// The same for a file's header.
const char *gs_csv_locate_header(gs_csv *csv, int64_t file);
