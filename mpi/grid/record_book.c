#include "mpi/grid/record_book.h"

#include "mpi/grid/event_table.h"
#include "mpi/input/labels.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/schema/names.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    gs_record_book *book;
    const gs_columns *period;
} event_reader;

// So that "Cover opened" and "cover-opened" are both cover_opened.
static gs_cell spell_type(gs_cell text, char plain[2 * GS_NAME_BYTES]) {
    const int64_t size = gs_min(text.size, 2 * GS_NAME_BYTES);
    for (int64_t i = 0; i < size; i++) {
        const unsigned char byte = (unsigned char)text.text[i];
        plain[i] = (char)(byte >= 0x80 ? byte : isalnum(byte) ? tolower(byte) : '_');
    }
    return (gs_cell){plain, size};
}

static void add_event(void *self, const gs_event_row *row) {
    const event_reader *reader = self;
    const int64_t step = gs_step_at(reader->period, row->time);
    if (step >= reader->period->steps)
        return;
    gs_record record = {.key = row->key, .time = row->time, .kind = gs_kind_of_event(row->type)};
    if (record.kind == GS_OTHER_EVENT) {
        char plain[2 * GS_NAME_BYTES];
        const gs_cell type = spell_type(row->type.size ? row->type : gs_cell_of("other"), plain);
        gs_named_count *count = gs_named_count_of(&reader->book->types, type.text, type.size);
        count->counts[0] += step >= 0;
        record.type = count->hash;
    } else {
        record.type = gs_hash_text(gs_record_name(record.kind));
    }
    *(gs_record *)gs_directory_add(&reader->book->records, record.key) = record;
}

static void add_alarm(void *self, const gs_event_row *row) {
    add_event(self, &(gs_event_row){row->key, row->time, gs_cell_of("alarm")});
}

static gs_status read_inspections(gs_job *job, const gs_options *options, gs_record_book *book) {
    GS_SCRATCH(scratch);
    gs_directory labels;
    GS_TRY(gs_labels_read(job, scratch, &options->input, &labels));
    const gs_label_row *rows = labels.records;
    for (int64_t i = 0; i < labels.count; i++)
        if (rows[i].inspected && rows[i].label != GS_UNKNOWN) {
            // An inspection counts by its day, whatever its hour.
            *(gs_record *)gs_directory_add(&book->records, rows[i].key) = (gs_record){
                .key = rows[i].key,
                .time = gs_floor_div(rows[i].time, GS_DAY) * GS_DAY,
                .kind = rows[i].label == GS_THIEF ? GS_THEFT_INSPECTION : GS_CLEAN_INSPECTION,
                .drawn_by_lot = rows[i].drawn_by_lot};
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

// Exports that overlap repeat their rows. Only an event without a meaning of its own, such as an
// alarm, can really happen twice at one time. This also counts what is left.
static void drop_repeats(gs_record_book *book) {
    gs_record *records = book->records.records;
    int64_t kept = 0;
    for (int64_t i = 0; i < book->records.count; i++) {
        gs_record *last = kept ? &records[kept - 1] : NULL;
        if (last && records[i].kind != GS_OTHER_EVENT && records[i].kind == last->kind &&
            records[i].key == last->key && records[i].time == last->time) {
            last->drawn_by_lot |= records[i].drawn_by_lot;
            continue;
        }
        records[kept++] = records[i];
        ++*(gs_is_inspection(&records[i]) ? &book->inspections : &book->events);
    }
    book->records.count = kept;
}

gs_status gs_record_book_read(gs_job *job, gs_pool *pool, const gs_options *options,
                              const gs_columns *period, gs_record_book *book) {
    *book = (gs_record_book){.records = {pool, sizeof(gs_record)},
                             .types = gs_named_counts_create(pool)};
    event_reader reader = {.book = book, .period = period};
    GS_TRY(read_inspections(job, options, book));
    if (period && options->grid.events)
        GS_TRY(gs_event_table_read(job, options, false, period, add_event, &reader));
    if (period && options->grid.alarms)
        GS_TRY(gs_event_table_read(job, options, true, period, add_alarm, &reader));
    gs_directory_settle(job->comm, &book->records);
    qsort(book->records.records, (size_t)book->records.count, sizeof(gs_record), by_meter_and_time);
    drop_repeats(book);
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
