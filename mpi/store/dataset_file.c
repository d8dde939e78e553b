#include "mpi/store/dataset_file.h"

#include "src/base/random.h"
#include "src/base/simd.h"
#include "src/readings/seams.h"
#include "src/schema/names.h"
#include "src/text/date.h"

#include <inttypes.h>
#include <math.h>

static H5T_class_t class_of(hid_t array) {
    GS_SCRATCH(scratch);
    return H5Tget_class(gs_hdf5_own(scratch, H5Dget_type(array)));
}

static bool holds_numbers(hid_t array) {
    const H5T_class_t class = class_of(array);
    return class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM;
}

static gs_status check_length(hid_t array, const char *name, int64_t expected, const char *each,
                              gs_error *error) {
    int64_t rows, columns;
    const int dimensions = gs_hdf5_shape(array, &rows, &columns);
    if (dimensions >= 1 && dimensions <= 2 && rows == expected && columns == 1)
        return GS_OK;
    return GS_FAIL(error, "/%s must hold %" PRId64 " values, one for each %s of /readings", name,
                   expected, each);
}

static gs_status read_feature_names(gs_pool *pool, hid_t array, gs_dataset_file *file,
                                    gs_error *error) {
    GS_TRY(check_length(array, "feature_names", file->calendar.steps, "column", error));
    const char **names = gs_hdf5_read_texts(pool, array, 0, file->calendar.steps);
    if (!names)
        return GS_FAIL(error, "/feature_names must hold texts");
    // A checksum covers the names as they stand.
    for (int64_t i = 0; i < file->calendar.steps && !file->reader.has_checksum; i++)
        names[i] = gs_feature_name(pool, names[i]);
    file->calendar.kind = GS_NAMED_COLUMNS;
    file->calendar.names = names;
    return GS_OK;
}

static gs_status read_calendar(gs_pool *pool, gs_dataset_file *file, gs_error *error) {
    gs_columns *calendar = &file->calendar;
    const hid_t names = gs_hdf5_open_array(pool, &file->reader, "feature_names");
    if (names >= 0)
        return read_feature_names(pool, names, file, error);
    const char *text = gs_hdf5_get_text(pool, &file->reader, file->readings, "start");
    gs_moment start;
    if (!text || gs_parse_time(gs_cell_trim(gs_cell_of(text)), GS_YMD, &start) != GS_PARSED)
        return GS_FAIL(error, "/readings needs the attribute 'start': text such as 2014-01-31");
    calendar->start = start.time;
    double step;
    if (gs_hdf5_get_real(&file->reader, file->readings, "step_months", &step)) {
        const gs_date day = gs_time_date(start.time);
        calendar->kind = GS_STEP_MONTHS;
        calendar->start = gs_date_time((gs_date){day.year, day.month, 1});
        return step == 1 ? GS_OK : GS_FAIL(error, "the attribute 'step_months' must be 1");
    }
    if (!gs_hdf5_get_real(&file->reader, file->readings, "step_seconds", &step) ||
        step != floor(step) || step < 1 || step > 366 * GS_DAY)
        return GS_FAIL(error, "/readings needs the attribute 'step_seconds': a whole number of "
                              "seconds, up to a year");
    calendar->step_seconds = (int64_t)step;
    return GS_OK;
}

static gs_status open_meter_arrays(gs_pool *pool, gs_dataset_file *file, gs_error *error) {
    if ((file->ids = gs_hdf5_open_array(pool, &file->reader, "meter_id")) < 0)
        return GS_FAIL(error, "it has no /meter_id");
    GS_TRY(check_length(file->ids, "meter_id", file->rows, "row", error));
    for (int a = 0; a < GS_METER_ARRAYS; a++) {
        const gs_meter_array array = gs_meter_array_at(a);
        file->arrays[a] = gs_hdf5_open_array(pool, &file->reader, array.name);
        if ((file->by_name[a] = file->arrays[a] < 0 && array.by_name))
            file->arrays[a] = gs_hdf5_open_array(pool, &file->reader, array.by_name);
        if (file->arrays[a] < 0)
            continue;
        const char *name = file->by_name[a] ? array.by_name : array.name;
        GS_TRY(check_length(file->arrays[a], name, file->rows, "row", error));
        GS_TRY(gs_check_virtual_sources(&file->reader, file->arrays[a], name, error));
    }
    return GS_OK;
}

// In a file of the first version, an array of that name is the user's own.
static gs_status open_registers(gs_pool *pool, gs_dataset_file *file, gs_error *error) {
    file->registers = H5I_INVALID_HID;
    if (file->reader.version == GS_FIRST_FORMAT_VERSION ||
        file->calendar.kind == GS_NAMED_COLUMNS ||
        (file->registers = gs_hdf5_open_array(pool, &file->reader, "registers")) < 0)
        return GS_OK;
    int64_t rows, columns;
    if (gs_hdf5_shape(file->registers, &rows, &columns) == 2 && rows == file->rows &&
        columns == GS_REGISTER_NUMBERS)
        return GS_OK;
    return GS_FAIL(error, "/registers must hold %d numbers for each row of /readings",
                   GS_REGISTER_NUMBERS);
}

static gs_status open_parts(gs_pool *pool, gs_dataset_file *file, gs_error *error) {
    if (file->reader.kind && strcmp(file->reader.kind, "data set") != 0 &&
        file->reader.has_checksum)
        return GS_FAIL(error, "it is a %s, and not a data set", file->reader.kind);
    GS_TRY(gs_refuse_other_layouts(&file->reader, error));
    if ((file->readings = gs_hdf5_open_array(pool, &file->reader, "readings")) < 0)
        return GS_FAIL(error, "it has no /readings, so it is damaged or not a data set");
    if (gs_hdf5_shape(file->readings, &file->rows, &file->calendar.steps) != 2 ||
        !holds_numbers(file->readings))
        return GS_FAIL(error, "/readings must hold numbers, in a row a meter and a column a step");
    if (file->calendar.steps < 1 || file->calendar.steps > GS_MOST_STEPS)
        return GS_FAIL(error, "/readings has %" PRId64 " columns, and must have 1 to %d",
                       file->calendar.steps, GS_MOST_STEPS);
    if (file->rows >> GS_ROW_BITS)
        return GS_FAIL(error, "/readings has %" PRId64 " rows, so it is damaged", file->rows);
    file->has_extras_checksum =
        gs_hdf5_get_checksum(&file->reader, "extras_checksum", &file->extras_checksum);
    GS_TRY(read_calendar(pool, file, error));
    GS_TRY(gs_check_virtual_sources(&file->reader, file->readings, "readings", error));
    GS_TRY(gs_read_packing(&file->reader, file->readings, &file->calendar, &file->packing, error));
    file->slab = gs_slab_of(pool, file->readings);
    GS_TRY(open_registers(pool, file, error));
    return open_meter_arrays(pool, file, error);
}

gs_status gs_dataset_file_open(gs_pool *pool, const char *path, gs_dataset_file *file,
                               gs_error *error) {
    *file = (gs_dataset_file){0};
    GS_TRY(gs_hdf5_open(pool, path, &file->reader, error));
    return gs_hdf5_conclude(&file->reader, open_parts(pool, file, error), error);
}

static gs_status unreadable(const char *name, const char *content, gs_error *error) {
    return GS_FAIL(error,
                   "cannot read /%s: it is damaged, does not hold %s, or has a compression "
                   "other than gzip",
                   name, content);
}

static gs_status read_ids(const gs_dataset_file *file, int64_t first, int64_t count,
                          gs_meter *meters, gs_error *error) {
    GS_SCRATCH(scratch);
    const char **ids = gs_hdf5_read_texts(scratch, file->ids, first, count);
    if (!ids)
        return unreadable("meter_id", "texts or whole numbers", error);
    for (int64_t i = 0; i < count; i++) {
        const gs_cell id = gs_cell_trim(gs_cell_of(ids[i]));
        if (!id.size || id.size >= GS_ID_BYTES)
            return GS_FAIL(error, "/meter_id[%" PRId64 "] must have 1 to %d bytes", first + i,
                           GS_ID_BYTES - 1);
        char text[GS_ID_BYTES] = {0};
        meters[i] = gs_meter_named(memcpy(text, id.text, (size_t)id.size));
        meters[i].origin = (uint64_t)(first + i);
    }
    return GS_OK;
}

// As numbers, so that no conversion hides a label such as 0.5 or NaN.
static gs_status read_labels(hid_t array, int64_t first, int64_t count, gs_meter *meters,
                             gs_error *error) {
    GS_SCRATCH(scratch);
    double *labels = GS_NEW(scratch, double, count);
    if (!holds_numbers(array) || !gs_hdf5_read_rows(array, H5T_NATIVE_DOUBLE, first, count, labels))
        return unreadable("label", "numbers", error);
    for (int64_t i = 0; i < count; i++) {
        const double label = isnan(labels[i]) ? GS_UNKNOWN : labels[i];
        if (label != GS_UNKNOWN && label != GS_HONEST && label != GS_THIEF)
            return GS_FAIL(error,
                           "/label[%" PRId64 "] is %g; write 1 for theft, 0 for honest and "
                           "-1 for unknown",
                           first + i, label);
        meters[i].label = (int8_t)label;
    }
    return GS_OK;
}

// A signed key keeps its bits, since converting it would make every negative one 0. Only -1 is
// none.
static bool read_numbers(hid_t array, const gs_meter_array *member, int64_t first, int64_t count,
                         void *packed) {
    GS_SCRATCH(scratch);
    const bool signed_keys = member->by_name && class_of(array) == H5T_INTEGER &&
                             H5Tget_sign(gs_hdf5_own(scratch, H5Dget_type(array))) != H5T_SGN_NONE;
    if (!gs_hdf5_read_rows(array, signed_keys ? H5T_NATIVE_INT64 : member->type, first, count,
                           packed))
        return false;
    for (int64_t *key = packed; signed_keys && key < (int64_t *)packed + count; key++)
        *key = *key == -1 ? 0 : *key;
    return true;
}

static gs_status read_member(const gs_dataset_file *file, int a, int64_t first, int64_t count,
                             gs_meter *meters, gs_error *error) {
    GS_SCRATCH(scratch);
    const gs_meter_array array = gs_meter_array_at(a);
    if (array.part == GS_PART_LABELS)
        return read_labels(file->arrays[a], first, count, meters, error);
    void *packed = gs_alloc(scratch, count, array.size);
    if (file->by_name[a]) {
        const char **names = gs_hdf5_read_texts(scratch, file->arrays[a], first, count);
        if (!names)
            return unreadable(array.by_name, "texts", error);
        for (int64_t i = 0; i < count; i++)
            ((uint64_t *)packed)[i] = gs_cell_key(gs_cell_trim(gs_cell_of(names[i])));
    } else if (!read_numbers(file->arrays[a], &array, first, count, packed)) {
        return unreadable(array.name, "numbers", error);
    }
    for (int64_t i = 0; i < count; i++)
        memcpy((char *)&meters[i] + array.offset, (char *)packed + i * array.size, array.size);
    return GS_OK;
}

GS_VECTORISED static bool any_infinite(const float *values, int64_t count) {
    int infinite = 0;
    for (int64_t i = 0; i < count; i++)
        infinite |= fabsf(values[i]) == INFINITY;
    return infinite;
}

static gs_status finish_meter(gs_meter *meter, float *values, int64_t steps, gs_error *error) {
    if (any_infinite(values, steps))
        return GS_FAIL(error,
                       "/readings[%" PRIu64 "] (meter '%s') holds an infinite value; write "
                       "NaN for a missing reading",
                       meter->origin, meter->id);
    if (meter->attack < 0 || meter->attack > 6 || meter->onset < 0 || meter->onset > steps)
        return GS_FAIL(error, "/attack or /onset is out of range for meter '%s'", meter->id);
    if (meter->bill_days < 0 || meter->bill_days > 366)
        return GS_FAIL(error, "/bill_days is out of range for meter '%s'", meter->id);
    meter->group = meter->group ? meter->group : meter->key;
    gs_meter_fingerprint(meter, values, steps);
    return GS_OK;
}

static gs_status read_registers(hid_t array, int64_t first, const gs_block *block,
                                gs_error *error) {
    if (!gs_hdf5_read_rows(array, H5T_NATIVE_DOUBLE, first, block->count, block->ends))
        return unreadable("registers", "numbers", error);
    for (int64_t i = 0; i < block->count; i++)
        if (!gs_ends_are_sound(&block->ends[i]))
            return GS_FAIL(error, "/registers[%" PRId64 "] holds a time that is out of range",
                           first + i);
    return GS_OK;
}

static gs_status read_rows(gs_dataset_file *file, int64_t first, int64_t end, const gs_block *block,
                           gs_error *error) {
    const int64_t count = block->count, steps = file->calendar.steps;
    GS_TRY(read_ids(file, first, count, block->meters, error));
    for (int a = 0; a < GS_METER_ARRAYS; a++)
        if (file->arrays[a] >= 0)
            GS_TRY(read_member(file, a, first, count, block->meters, error));
    if (!gs_slab_read(&file->slab, &file->packing, first, count, end, block->values))
        return unreadable("readings", "numbers", error);
    for (int64_t i = 0; i < count; i++)
        GS_TRY(finish_meter(&block->meters[i], block->values + i * steps, steps, error));
    return block->ends ? read_registers(file->registers, first, block, error) : GS_OK;
}

gs_status gs_dataset_file_read(gs_dataset_file *file, int64_t first, int64_t end,
                               const gs_block *block, gs_error *error) {
    return gs_hdf5_conclude(&file->reader, read_rows(file, first, end, block, error), error);
}
