// What other programs put into HDF5 files, and a data set's reader must not pass over. Not
// collective.
#pragma once

#include "mpi/store/hdf5_reader.h"
#include "src/base/columns.h"

// Refuses the files of pandas and NILMTK by their names.
gs_status gs_refuse_other_layouts(const gs_hdf5_reader *reader, gs_error *error);

// HDF5 reads zeros where a virtual array's source is gone. This refuses such an array.
gs_status gs_check_virtual_sources(const gs_hdf5_reader *reader, hid_t array, const char *name,
                                   gs_error *error);

// How netCDF's attributes turn the stored numbers into kWh.
typedef struct {
    bool applies, of_floats;
    double fill, missing; // as stored; NaN if there is none
    double scale, offset;
} gs_packing;

gs_status gs_read_packing(gs_hdf5_reader *reader, hid_t array, const gs_columns *calendar,
                          gs_packing *packing, gs_error *error);
// As gs_hdf5_read_rows, for rows of `width` floats.
bool gs_read_unpacked(hid_t array, const gs_packing *packing, int64_t first, int64_t count,
                      int64_t width, float *values);
