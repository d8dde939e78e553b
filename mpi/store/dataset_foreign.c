#include "mpi/store/dataset_foreign.h"

#include "src/base/numeric.h"
#include "src/schema/doubtful_units.h"
#include "src/schema/names.h"

#include <libgen.h>
#include <math.h>

static bool is_group(hid_t file, const char *name) {
    GS_SCRATCH(scratch);
    return H5Lexists(file, name, H5P_DEFAULT) > 0 &&
           gs_hdf5_own(scratch, H5Gopen2(file, name, H5P_DEFAULT)) >= 0;
}

gs_status gs_refuse_other_layouts(const gs_hdf5_reader *reader, gs_error *error) {
    const bool has_array =
        H5Lexists(reader->id, "readings", H5P_DEFAULT) > 0 && !is_group(reader->id, "readings");
    if (has_array || reader->has_checksum)
        return GS_OK;
    if (is_group(reader->id, "building1"))
        return GS_FAIL(
            error,
            "it is a data set of NILMTK, which gridsift does not read; export its houses as CSV");
    if (is_group(reader->id, "readings") || H5Aexists(reader->id, "PYTABLES_FORMAT_VERSION") > 0)
        return GS_FAIL(error,
                       "it holds groups, as pandas' to_hdf writes them, and no array /readings; "
                       "save the table with to_csv");
    return GS_OK;
}

// HDF5 looks for a source beside the file, and then in the working folder.
static bool source_exists(const gs_hdf5_reader *reader, const char *file, const char *array) {
    GS_SCRATCH(scratch);
    const char *beside =
        gs_format(scratch, "%s/%s", dirname(gs_format(scratch, "%s", reader->path)),
                  *file == '/' ? strrchr(file, '/') + 1 : file);
    const char *const places[] = {strcmp(file, ".") ? beside : reader->path, file};
    for (int i = 0; i < GS_COUNT(places); i++) {
        gs_hdf5_reader source;
        if (gs_hdf5_open(scratch, places[i], &source, &(gs_error){{0}}) == GS_OK &&
            gs_hdf5_own(scratch, H5Dopen2(source.id, array, H5P_DEFAULT)) >= 0)
            return true;
    }
    return false;
}

gs_status gs_check_virtual_sources(const gs_hdf5_reader *reader, hid_t array, const char *name,
                                   gs_error *error) {
    enum { LONGEST_NAME = 4096 };
    GS_SCRATCH(scratch);
    const hid_t layout = gs_hdf5_own(scratch, H5Dget_create_plist(array));
    size_t count;
    if (H5Pget_layout(layout) != H5D_VIRTUAL || H5Pget_virtual_count(layout, &count) < 0)
        return GS_OK;
    for (size_t i = 0; i < count; i++) {
        char file[LONGEST_NAME] = "", source[LONGEST_NAME] = "";
        H5Pget_virtual_filename(layout, i, file, sizeof file);
        H5Pget_virtual_dsetname(layout, i, source, sizeof source);
        // A name with %b stands for as many sources as there are.
        if (!strstr(file, "%b") && !strstr(source, "%b") && !source_exists(reader, file, source))
            return GS_FAIL(error,
                           "/%s is a virtual array, and its source '%s' in %s cannot be read", name,
                           source, file);
    }
    return GS_OK;
}

static gs_status read_unit(gs_hdf5_reader *reader, hid_t array, const gs_columns *calendar,
                           double *kwh, gs_error *error) {
    GS_SCRATCH(scratch);
    const char *text = gs_hdf5_get_text(scratch, reader, array, "units");
    *kwh = 1;
    if (!text || calendar->kind == GS_NAMED_COLUMNS)
        return GS_OK;
    const gs_unit unit = gs_unit_in_name(text);
    const bool of_power = unit && gs_units[unit].energy != unit;
    if (gs_names_other_unit(text) || gs_writes_milli_or_mega(text) || gs_writes_scale(text) ||
        (of_power && calendar->kind == GS_STEP_MONTHS))
        return GS_FAIL(error, "the 'units' of /readings are '%.40s'; convert the readings to kWh",
                       text);
    *kwh = gs_units[unit].kwh * (of_power ? (double)calendar->step_seconds / 3600 : 1);
    return GS_OK;
}

static gs_status read_number(gs_hdf5_reader *reader, hid_t array, const char *name, double *value,
                             gs_error *error) {
    if (H5Aexists(array, name) <= 0 || gs_hdf5_get_real(reader, array, name, value))
        return GS_OK;
    return GS_FAIL(error, "the attribute '%s' of /readings must be one number", name);
}

gs_status gs_read_packing(gs_hdf5_reader *reader, hid_t array, const gs_columns *calendar,
                          gs_packing *packing, gs_error *error) {
    GS_SCRATCH(scratch);
    *packing = (gs_packing){.fill = NAN, .missing = NAN, .scale = 1};
    if (reader->has_checksum)
        return GS_OK;
    double kwh;
    GS_TRY(read_unit(reader, array, calendar, &kwh, error));
    GS_TRY(read_number(reader, array, "_FillValue", &packing->fill, error));
    GS_TRY(read_number(reader, array, "missing_value", &packing->missing, error));
    GS_TRY(read_number(reader, array, "scale_factor", &packing->scale, error));
    GS_TRY(read_number(reader, array, "add_offset", &packing->offset, error));
    const hid_t type = gs_hdf5_own(scratch, H5Dget_type(array));
    packing->of_floats = H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == sizeof(float);
    packing->scale *= kwh;
    packing->offset *= kwh;
    packing->applies = !isnan(packing->fill) || !isnan(packing->missing) || packing->scale != 1 ||
                       packing->offset != 0;
    return GS_OK;
}

// The attribute may be a double, such as -999.9, beside an array of floats.
static bool is_mark(const gs_packing *packing, double stored, double mark) {
    return packing->of_floats ? (float)stored == (float)mark : stored == mark;
}

bool gs_read_unpacked(hid_t array, const gs_packing *packing, int64_t first, int64_t count,
                      int64_t width, float *values) {
    if (!packing->applies)
        return gs_hdf5_read_rows(array, H5T_NATIVE_FLOAT, first, count, values);
    GS_SCRATCH(scratch);
    double *stored = gs_alloc_unset(scratch, count * width, sizeof *stored);
    if (!gs_hdf5_read_rows(array, H5T_NATIVE_DOUBLE, first, count, stored))
        return false;
    for (int64_t i = 0; i < count * width; i++)
        values[i] = is_mark(packing, stored[i], packing->fill) ||
                            is_mark(packing, stored[i], packing->missing)
                        ? NAN
                        : (float)(stored[i] * packing->scale + packing->offset);
    return true;
}
