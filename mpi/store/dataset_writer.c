#include "mpi/store/dataset_writer.h"

#include "mpi/files/output_file.h"
#include "mpi/files/table_formats.h"
#include "mpi/store/dataset_csv.h"
#include "mpi/store/dataset_format.h"
#include "mpi/store/hdf5_writer.h"
#include "mpi/store/inspection_arrays.h"
#include "src/base/numeric.h"

#include <fnmatch.h>
#include <string.h>

typedef struct {
    gs_hdf5_writer *file;
    const gs_columns *calendar;
    hid_t readings, ids, registers, arrays[GS_METER_ARRAYS];
    int64_t id_bytes, next_row;
    uint64_t extras;
    gs_census *census;
} writing;

gs_status gs_outline_block(gs_job *job, void *self, gs_block *block) {
    (void)job;
    gs_outline *outline = self;
    outline->rows += block->count;
    for (int64_t i = 0; i < block->count; i++) {
        const gs_meter *meter = &block->meters[i];
        outline->id_bytes = gs_max(outline->id_bytes, (int64_t)strlen(meter->id));
        outline->labels |= meter->label != GS_UNKNOWN;
        outline->groups |= meter->group != meter->key;
        outline->areas |= meter->area != 0;
        outline->bills |= meter->bill_days != 0;
        outline->injected_theft |= meter->attack || meter->onset || meter->stolen_kwh != 0;
    }
    return GS_OK;
}

static gs_outline agree_on_outline(gs_comm *comm, const gs_outline *own) {
    int64_t most[] = {gs_max(own->id_bytes, 1), own->labels, own->groups, own->areas,
                      own->injected_theft,      own->bills};
    gs_max_i64(comm, most, GS_COUNT(most));
    return (gs_outline){own->rows, most[0], most[1],        most[2],         most[3],
                        most[4],   most[5], own->registers, own->inspections};
}

static void write_member(const writing *out, hid_t array, const gs_block *block, size_t offset,
                         size_t size) {
    GS_SCRATCH(scratch);
    char *packed = gs_alloc(scratch, block->count, size);
    for (int64_t i = 0; i < block->count; i++)
        memcpy(packed + i * size, (const char *)&block->meters[i] + offset, size);
    gs_hdf5_write_rows(out->file, array, out->next_row, block->count, packed);
}

static gs_status write_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_WRITE);
    writing *out = self;
    gs_hdf5_write_rows(out->file, out->readings, out->next_row, block->count, block->values);
    write_member(out, out->ids, block, offsetof(gs_meter, id), (size_t)out->id_bytes);
    for (int a = 0; a < GS_METER_ARRAYS; a++)
        if (out->arrays[a] >= 0)
            write_member(out, out->arrays[a], block, gs_meter_array_at(a).offset,
                         gs_meter_array_at(a).size);
    if (out->registers >= 0)
        gs_hdf5_write_rows(out->file, out->registers, out->next_row, block->count, block->ends);
    for (int64_t i = 0; i < block->count; i++)
        out->extras +=
            gs_extras_hash(&block->meters[i], out->registers >= 0 ? &block->ends[i] : NULL);
    gs_census_add(out->census, out->calendar, block->meters, block->count);
    out->next_row += block->count;
    return GS_OK;
}

static int64_t longest_name(const gs_columns *calendar) {
    int64_t longest = 0;
    for (int64_t i = 0; calendar->kind == GS_NAMED_COLUMNS && i < calendar->steps; i++)
        longest = gs_max(longest, (int64_t)strlen(calendar->names[i]));
    return longest;
}

static void write_feature_names(gs_pool *pool, const writing *out) {
    const int64_t count = out->calendar->steps, width = gs_max(1, longest_name(out->calendar));
    char *packed = GS_NEW(pool, char, count *width + 1);
    for (int64_t i = 0; i < count; i++)
        memcpy(packed + i * width, out->calendar->names[i], strlen(out->calendar->names[i]));
    const hid_t names = gs_hdf5_add_array(pool, out->file, out->file->id, "feature_names",
                                          gs_hdf5_text_type(pool, width), count, 0);
    gs_hdf5_write_rows(out->file, names, 0, out->file->comm->rank ? 0 : count, packed);
}

static void write_calendar(gs_pool *pool, const writing *out) {
    const gs_columns *calendar = out->calendar;
    if (calendar->kind == GS_NAMED_COLUMNS) {
        write_feature_names(pool, out);
        return;
    }
    gs_hdf5_set_text(out->file, out->readings, "start", gs_format_time(calendar->start, true).text);
    if (calendar->kind == GS_STEP_MONTHS)
        gs_hdf5_set_int(out->file, out->readings, "step_months", 1);
    else
        gs_hdf5_set_int(out->file, out->readings, "step_seconds", calendar->step_seconds);
}

static gs_status write_arrays(gs_job *job, const gs_source *source, const gs_outline *outline,
                              int64_t rows, writing *out) {
    GS_SCRATCH(open);
    const gs_hdf5_writer *file = out->file;
    const bool wanted[GS_PARTS] = {outline->labels, outline->groups, outline->areas,
                                   outline->injected_theft, outline->bills};
    out->readings =
        gs_hdf5_add_array(open, file, file->id, "readings", H5T_NATIVE_FLOAT, rows, source->width);
    out->ids = gs_hdf5_add_array(open, file, file->id, "meter_id",
                                 gs_hdf5_text_type(open, out->id_bytes), rows, 0);
    for (int a = 0; a < GS_METER_ARRAYS; a++) {
        const gs_meter_array array = gs_meter_array_at(a);
        out->arrays[a] = wanted[array.part] ? gs_hdf5_add_array(open, file, file->id, array.name,
                                                                array.type, rows, 0)
                                            : H5I_INVALID_HID;
    }
    out->registers = outline->registers
                         ? gs_hdf5_add_array(open, file, file->id, "registers", H5T_NATIVE_DOUBLE,
                                             rows, GS_REGISTER_NUMBERS)
                         : H5I_INVALID_HID;
    write_calendar(open, out);
    if (outline->inspections)
        gs_inspection_arrays_write(file, outline->inspections);
    return gs_source_scan(job, source, write_block, out);
}

static gs_status write_hdf5(gs_job *job, const char *path, const gs_source *source,
                            const gs_outline *outline, gs_census *census) {
    enum { MOST_EXTRA_BYTES = 32 };
    GS_SCRATCH(scratch);
    const int64_t rows = gs_total(job->comm, outline->rows);
    const int64_t first = gs_total_before(job->comm, outline->rows);
    const int64_t inspections =
        gs_total(job->comm, outline->inspections ? outline->inspections->count : 0);
    const int64_t bytes = rows * (source->width * 4 + outline->id_bytes + MOST_EXTRA_BYTES +
                                  outline->registers * (int64_t)sizeof(gs_register_ends)) +
                          source->width * longest_name(&source->calendar) +
                          inspections * GS_INSPECTION_BYTES;
    writing out = {.calendar = &source->calendar,
                   .id_bytes = outline->id_bytes,
                   .next_row = first,
                   .census = census};
    GS_TRY(gs_hdf5_create(job, scratch, path, "data set", GS_FORMAT_VERSION, bytes, &out.file));
    GS_TRY(write_arrays(job, source, outline, rows, &out));
    if (gs_any(job->comm, out.next_row != first + outline->rows))
        return GS_FAIL(&job->error, "%s: it changed while it was being read", source->name);
    gs_census_finish(job->comm, census, &source->calendar);
    gs_sum_u64(job->comm, &out.extras, 1);
    gs_hdf5_set_checksum(out.file, "extras_checksum", out.extras);
    return gs_hdf5_commit(job, out.file, census->checksum);
}

bool gs_is_table_name(const char *path) {
    return gs_is_standard_output(path) || gs_table_format_of(path) ||
           fnmatch("*.csv?(.gz)", path, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

gs_status gs_dataset_write(gs_job *job, const char *path, const gs_source *source,
                           const gs_outline *outline, gs_census *census) {
    GS_TIMED(job, GS_PHASE_WRITE);
    gs_outline own = outline ? *outline : (gs_outline){0};
    if (!outline)
        GS_TRY(gs_source_scan(job, source, gs_outline_block, &own));
    const gs_outline agreed = agree_on_outline(job->comm, &own);
    *census = (gs_census){0};
    if (gs_is_table_name(path))
        return gs_dataset_write_csv(job, path, source, &agreed, census);
    return write_hdf5(job, path, source, &agreed, census);
}
