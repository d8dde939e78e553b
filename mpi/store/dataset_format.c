#include "mpi/store/dataset_format.h"

#include "src/base/random.h"
#include "src/base/vector_math.h"

#include <stddef.h>

#define MEMBER(name) offsetof(gs_meter, name), sizeof((gs_meter){0}.name)

gs_meter_array gs_meter_array_at(int position) {
    const gs_meter_array arrays[GS_METER_ARRAYS] = {
        {"label", NULL, GS_PART_LABELS, H5T_NATIVE_INT8, MEMBER(label)},
        {"group_key", "group", GS_PART_GROUPS, H5T_NATIVE_UINT64, MEMBER(group)},
        {"area_key", "area", GS_PART_AREAS, H5T_NATIVE_UINT64, MEMBER(area)},
        {"attack", NULL, GS_PART_TRUTH, H5T_NATIVE_INT8, MEMBER(attack)},
        {"onset", NULL, GS_PART_TRUTH, H5T_NATIVE_INT32, MEMBER(onset)},
        {"stolen_kwh", NULL, GS_PART_TRUTH, H5T_NATIVE_FLOAT, MEMBER(stolen_kwh)},
        {"bill_days", NULL, GS_PART_BILLS, H5T_NATIVE_INT16, MEMBER(bill_days)}};
    return arrays[position];
}

uint64_t gs_extras_hash(const gs_meter *meter, const gs_register_ends *ends) {
    const uint64_t extras[] = {meter->group, meter->area, (uint64_t)meter->attack,
                               (uint64_t)meter->onset, gs_float_bits(meter->stolen_kwh)};
    // Without bills, this is the hash of format version 1.
    const uint64_t hash = gs_hash(extras, sizeof extras, meter->key + (uint64_t)meter->bill_days);
    return ends ? gs_hash(ends, sizeof *ends, hash) : hash;
}

gs_status gs_refuse_changed_content(const char *path, gs_error *error) {
    return GS_FAIL(error,
                   "%s: its content does not match its checksum, so it is damaged; if you changed "
                   "it on purpose, delete its attribute 'checksum'",
                   path);
}
