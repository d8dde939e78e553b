#include "mpi/grid/record_book.h"

#include "mpi/csv/side_table.h"
#include "mpi/input/labels.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/schema/names.h"

#include <ctype.h>
#include <stdlib.h>

enum { ID, DATE, TYPE };

typedef struct {
    gs_record_book *book;
    const gs_columns *period;
    bool alarms;
    const char *wanted; // the types of alarm that count; null for all
    int64_t counts[2];
} event_reader;

// So that "Move in" and "move-in" are both move_in.
static gs_cell spell_type(gs_cell text, char plain[2 * GS_NAME_BYTES]) {
    const int64_t size = gs_min(text.size, 2 * GS_NAME_BYTES);
    for (int64_t i = 0; i < size; i++) {
        const unsigned char byte = (unsigned char)text.text[i];
        plain[i] = (char)(byte >= 0x80 ? byte : isalnum(byte) ? tolower(byte) : '_');
    }
    return (gs_cell){plain, size};
}

static gs_status add_event(void *self, const gs_field_value *values, gs_error *error) {
    (void)error;
    event_reader *reader = self;
    const int64_t step = gs_step_at(reader->period, values[DATE].time);
    reader->counts[0]++;
    reader->counts[1] += step >= 0 && step < reader->period->steps;
    if (step >= reader->period->steps ||
        (reader->wanted && !gs_name_is_listed(values[TYPE].text, reader->wanted)))
        return GS_OK;
    char plain[2 * GS_NAME_BYTES];
    const gs_cell type = spell_type(reader->alarms         ? gs_cell_of("alarm")
                                    : values[TYPE].present ? values[TYPE].text
                                                           : gs_cell_of("other"),
                                    plain);
    const int meaning = gs_cell_among(type, GS_EVENT_TYPES);
    gs_record record = {values[ID].key, values[DATE].time, gs_hash(type.text, (size_t)type.size, 0),
                        GS_MOVE_IN + meaning};
    if (meaning < 0) {
        gs_named_count *count = gs_named_count_of(&reader->book->types, type.text, type.size);
        count->counts[0] += step >= 0;
        record.type = count->hash;
        record.kind = GS_OTHER_EVENT;
    }
    *(gs_record *)gs_directory_add(&reader->book->records, record.key) = record;
    reader->book->events++;
    return GS_OK;
}

gs_status gs_check_table_period(gs_job *job, const gs_options *options, const char *path,
                                const gs_columns *period, int64_t counts[2]) {
    GS_SCRATCH(scratch);
    gs_sum_i64(job->comm, counts, 2);
    if (!counts[0] || counts[1] || options->input.from || options->input.to)
        return GS_OK;
    return GS_FAIL(&job->error,
                   "%s: none of its dates lies in the readings' %s; give the table of that period",
                   path, gs_columns_describe(scratch, period));
}

static gs_status read_events(gs_job *job, const gs_options *options, bool alarms,
                             event_reader *reader) {
    const char *path = alarms ? options->grid.alarms : options->grid.events;
    if (!path)
        return GS_OK;
    reader->alarms = alarms;
    reader->wanted = alarms ? options->clean.alarm_types : NULL;
    reader->counts[0] = reader->counts[1] = 0;
    const gs_field fields[] = {
        [ID] = {"meter ID", GS_FIELD_ID, GS_ID_NAMES, .chosen = options->input.id_column},
        [DATE] = {"date", GS_FIELD_TIME, GS_EVENT_TIME_NAMES},
        [TYPE] = {"type of event", GS_FIELD_TEXT, GS_EVENT_TYPE_NAMES, alarms && !reader->wanted}};
    GS_TRY(gs_side_table_read(job, &options->input, path, fields, GS_COUNT(fields), add_event,
                              reader));
    return gs_check_table_period(job, options, path, reader->period, reader->counts);
}

static gs_status read_inspections(gs_job *job, const gs_options *options, gs_record_book *book) {
    GS_SCRATCH(scratch);
    gs_directory labels = {0};
    if (options->input.labels)
        GS_TRY(gs_labels_read(job, scratch, options, &labels));
    const gs_label_row *rows = labels.records;
    for (int64_t i = 0; i < labels.count; i++)
        if (rows[i].inspected && rows[i].label != GS_UNKNOWN) {
            // An inspection counts by its day, whatever its hour.
            *(gs_record *)gs_directory_add(&book->records, rows[i].key) = (gs_record){
                .key = rows[i].key,
                .time = gs_floor_div(rows[i].time, GS_DAY) * GS_DAY,
                .kind = rows[i].label == GS_THIEF ? GS_THEFT_INSPECTION : GS_CLEAN_INSPECTION,
                .drawn_by_lot = rows[i].drawn_by_lot};
            book->inspections++;
        }
    return GS_OK;
}

static int by_meter_and_time(const void *left, const void *right) {
    const gs_record *a = left, *b = right;
    int order = GS_ORDER(a->key, b->key);
    order = order ? order : GS_ORDER(a->time, b->time);
    order = order ? order : GS_ORDER(a->kind, b->kind);
    return order ? order : memcmp(a, b, sizeof *a);
}

gs_status gs_record_book_read(gs_job *job, gs_pool *pool, const gs_options *options,
                              const gs_columns *period, gs_record_book *book) {
    *book = (gs_record_book){.records = {pool, sizeof(gs_record)},
                             .types = gs_named_counts_create(pool)};
    event_reader reader = {.book = book, .period = period};
    GS_TRY(read_inspections(job, options, book));
    for (int alarms = 0; period && alarms < 2; alarms++)
        GS_TRY(read_events(job, options, alarms, &reader));
    gs_directory_settle(job->comm, &book->records);
    qsort(book->records.records, (size_t)book->records.count, sizeof(gs_record), by_meter_and_time);
    book->inspections = gs_total(job->comm, book->inspections);
    book->events = gs_total(job->comm, book->events);
    gs_named_counts_sum(job->comm, &book->types);
    if (book->types.too_many)
        return GS_FAIL(&job->error,
                       "%s: it has over %d types of event; give short codes, and not free text",
                       options->grid.events, GS_MOST_NAMES);
    return GS_OK;
}

gs_records *gs_records_of(gs_pool *pool, gs_comm *comm, const gs_record_book *book,
                          const uint64_t *keys, int64_t count) {
    gs_records *records = GS_NEW(pool, gs_records, count);
    if (!book->inspections && !book->events)
        return records;
    int64_t *counts = GS_NEW(pool, int64_t, count);
    const gs_record *next =
        gs_directory_look_up_all(pool, comm, &book->records, keys, count, counts);
    for (int64_t i = 0; i < count; next += counts[i++])
        records[i] = (gs_records){next, counts[i]};
    return records;
}
