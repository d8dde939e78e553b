#include "mpi/store/inspection_arrays.h"

#include "mpi/store/dataset_format.h"
#include "mpi/store/hdf5_reader.h"
#include "src/base/calendar.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/text/date.h"

#include <inttypes.h>
#include <string.h>

enum { ID, TIME, LABEL, KIND, ARRAYS };
enum { UNDATED, ONSET, INSPECTION, RANDOM_INSPECTION };

static const char *const NAMES[ARRAYS] = {
    GS_INSPECTIONS_GROUP "/meter_id", GS_INSPECTIONS_GROUP "/time", GS_INSPECTIONS_GROUP "/label",
    GS_INSPECTIONS_GROUP "/kind"};

static int8_t kind_of(const gs_label_row *row) {
    if (row->inspected)
        return row->drawn_by_lot ? RANDOM_INSPECTION : INSPECTION;
    return row->dated ? ONSET : UNDATED;
}

// A sum, so that it does not depend on which rank holds a row.
static uint64_t checksum_of(gs_comm *comm, const gs_directory *table, int64_t first) {
    const gs_label_row *rows = table->records;
    uint64_t sum = 0;
    for (int64_t i = first; i < table->count; i++) {
        const int64_t fields[] = {rows[i].time, rows[i].label, kind_of(&rows[i])};
        sum += gs_hash(fields, sizeof fields, rows[i].key);
    }
    gs_sum_u64(comm, &sum, 1);
    return sum;
}

void gs_inspection_arrays_write(const gs_hdf5_writer *file, const gs_directory *rows) {
    GS_SCRATCH(open);
    const gs_label_row *row = rows->records;
    int64_t id_bytes = 1;
    for (int64_t i = 0; i < rows->count; i++)
        id_bytes = gs_max(id_bytes, (int64_t)strlen(row[i].id));
    id_bytes = gs_largest(file->comm, id_bytes);
    char *ids = gs_alloc(open, rows->count, (size_t)id_bytes);
    int64_t *times = GS_NEW(open, int64_t, rows->count);
    int8_t *labels = GS_NEW(open, int8_t, rows->count), *kinds = GS_NEW(open, int8_t, rows->count);
    for (int64_t i = 0; i < rows->count; i++) {
        memcpy(ids + i * id_bytes, row[i].id, (size_t)id_bytes);
        times[i] = row[i].time;
        labels[i] = row[i].label;
        kinds[i] = kind_of(&row[i]);
    }
    const void *const columns[ARRAYS] = {ids, times, labels, kinds};
    const hid_t types[ARRAYS] = {gs_hdf5_text_type(open, id_bytes), H5T_NATIVE_INT64,
                                 H5T_NATIVE_INT8, H5T_NATIVE_INT8};
    const int64_t first = gs_total_before(file->comm, rows->count);
    const int64_t total = gs_total(file->comm, rows->count);
    gs_hdf5_add_group(open, file, file->id, GS_INSPECTIONS_GROUP);
    for (int a = 0; a < ARRAYS; a++)
        gs_hdf5_write_rows(file,
                           gs_hdf5_add_array(open, file, file->id, NAMES[a], types[a], total, 0),
                           first, rows->count, columns[a]);
    gs_hdf5_set_checksum(file, GS_INSPECTIONS_CHECKSUM, checksum_of(file->comm, rows, 0));
}

static gs_status open_arrays(gs_pool *pool, gs_hdf5_reader *reader, hid_t *arrays, int64_t *total,
                             gs_error *error) {
    for (int a = 0; a < ARRAYS; a++) {
        int64_t rows, columns;
        arrays[a] = gs_hdf5_open_array(pool, reader, NAMES[a]);
        if (arrays[a] < 0 || gs_hdf5_shape(arrays[a], &rows, &columns) != 1 ||
            (a && rows != *total))
            return GS_FAIL(error, "/%s must hold one value for each inspection", NAMES[a]);
        *total = rows;
    }
    return GS_OK;
}

static gs_status read_rows(const hid_t *arrays, int64_t first, int64_t count, gs_directory *rows,
                           gs_error *error) {
    GS_SCRATCH(scratch);
    const char **ids = gs_hdf5_read_texts(scratch, arrays[ID], first, count);
    int64_t *numbers[ARRAYS];
    bool readable = ids != NULL;
    for (int a = TIME; a < ARRAYS; a++) {
        numbers[a] = GS_NEW(scratch, int64_t, count);
        readable &= gs_hdf5_read_rows(arrays[a], H5T_NATIVE_INT64, first, count, numbers[a]);
    }
    if (!readable)
        return GS_FAIL(error, "cannot read /" GS_INSPECTIONS_GROUP ", so it is damaged");
    const int64_t end_of_time = gs_date_time((gs_date){GS_LAST_YEAR + 1, 1, 1});
    for (int64_t i = 0; i < count; i++) {
        const int64_t time = numbers[TIME][i], label = numbers[LABEL][i], kind = numbers[KIND][i];
        const size_t length = strlen(ids[i]);
        if (!length || length >= GS_ID_BYTES || time < 0 || time >= end_of_time ||
            label < GS_UNKNOWN || label > GS_THIEF || kind < UNDATED || kind > RANDOM_INSPECTION)
            return GS_FAIL(error, "row %" PRId64 " of /" GS_INSPECTIONS_GROUP " is out of range",
                           first + i);
        gs_label_row *row = gs_directory_add(rows, gs_hash_text(ids[i]));
        memcpy(row->id, ids[i], length);
        row->time = time;
        row->label = (int8_t)label;
        row->dated = kind != UNDATED;
        row->inspected = kind >= INSPECTION;
        row->drawn_by_lot = kind == RANDOM_INSPECTION;
    }
    return GS_OK;
}

// In blocks, so that a damaged length is found out before it can claim the memory.
static gs_status read_share(const gs_comm *comm, gs_hdf5_reader *reader, gs_directory *rows,
                            gs_error *error) {
    enum { BLOCK = 1 << 14 };
    GS_SCRATCH(open);
    hid_t arrays[ARRAYS];
    int64_t total = 0;
    GS_TRY(open_arrays(open, reader, arrays, &total, error));
    const int64_t end = gs_even_start(total, comm->size, comm->rank + 1);
    for (int64_t first = gs_even_start(total, comm->size, comm->rank); first < end; first += BLOCK)
        GS_TRY(read_rows(arrays, first, gs_min(BLOCK, end - first), rows, error));
    return GS_OK;
}

gs_status gs_inspection_arrays_read(gs_job *job, const char *path, gs_directory *rows) {
    GS_SCRATCH(open);
    gs_error *error = &job->error;
    gs_hdf5_reader reader;
    GS_TRY(gs_job_agree(job, gs_hdf5_open(open, path, &reader, error)));
    uint64_t expected = 0;
    gs_hdf5_get_checksum(&reader, GS_INSPECTIONS_CHECKSUM, &expected);
    const int64_t before = rows->count;
    const gs_status status = read_share(job->comm, &reader, rows, error);
    GS_TRY(gs_job_agree(job, gs_hdf5_conclude(&reader, status, error)));
    const uint64_t found = checksum_of(job->comm, rows, before);
    return gs_any(job->comm, reader.has_checksum && found != expected)
               ? gs_refuse_changed_content(path, error)
               : GS_OK;
}
