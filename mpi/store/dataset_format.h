// What the reader and the writer of data sets must agree on. docs/file-formats.md has the format.
#pragma once

#include "src/base/error.h"
#include "src/base/meter.h"
#include "src/base/register_ends.h"

#include <hdf5.h>

typedef enum {
    GS_PART_LABELS,
    GS_PART_GROUPS,
    GS_PART_AREAS,
    GS_PART_TRUTH,
    GS_PART_BILLS,
    GS_PARTS
} gs_part;

// An optional array, with one member of gs_meter for each row.
typedef struct {
    const char *name;
    const char *by_name; // of an array of texts whose hashes may stand in for it; may be null
    gs_part part;
    hid_t type;
    size_t offset, size;
} gs_meter_array;

enum { GS_METER_ARRAYS = 7 };

gs_meter_array gs_meter_array_at(int position);

// Summed over the meters, this covers what the checksum that users see leaves out. `ends` may be
// null.
uint64_t gs_extras_hash(const gs_meter *meter, const gs_register_ends *ends);

#define GS_INSPECTIONS_GROUP "inspections"
#define GS_INSPECTIONS_CHECKSUM "inspections_checksum"

// Always fails, for a data set that does not match one of its checksums.
gs_status gs_refuse_changed_content(const char *path, gs_error *error);
