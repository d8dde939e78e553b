// GRIDSIFT_LOG_WRITES=1 logs which rows of each array a rank writes, and how, in .writes.RANK.
#include "tests/faults/probe.h"

#include <hdf5.h>
#include <stdbool.h>
#include <stdio.h>

static void log_write(hid_t array, hid_t file_space, hid_t transfer) {
    char name[256];
    snprintf(name, sizeof name, ".writes.%ld", own_rank());
    FILE *log = fopen(name, "a");
    H5D_mpio_actual_io_mode_t mode;
    hsize_t first[2] = {0}, last[2] = {0};
    H5Iget_name(array, name, sizeof name);
    H5Pget_mpio_actual_io_mode(transfer, &mode);
    const bool any =
        H5Sget_select_npoints(file_space) > 0 && H5Sget_select_bounds(file_space, first, last) >= 0;
    fprintf(log, "{\"array\": \"%s\", \"collective\": %s, \"first\": %llu, \"end\": %llu}\n", name,
            mode == H5D_MPIO_NO_COLLECTIVE ? "false" : "true", (unsigned long long)first[0],
            (unsigned long long)last[0] + any);
    fclose(log);
}

PROBE(herr_t, H5Dwrite,
      (hid_t array, hid_t type, hid_t memory, hid_t file, hid_t how, const void *data)) {
    const herr_t result = real_H5Dwrite(array, type, memory, file, how, data);
    if (getenv("GRIDSIFT_LOG_WRITES"))
        log_write(array, file, how);
    return result;
}
