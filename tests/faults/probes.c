// Linked into a second build of the program, around its calls into the C library and HDF5.
//
//   GRIDSIFT_FAULT="KIND N"  fails the Nth allocation, read or write on the last rank
//   GRIDSIFT_PROBE_LOG=PATH  each rank logs its HDF5 writes, and at the end its counts, in
//   PATH.RANK
#include "probe.h"

#include <errno.h>
#include <hdf5.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ALLOCATION, READ, WRITE, KINDS };
static const char *const kind_names[KINDS] = {"allocation", "read", "write"};
static long calls[KINDS];

static long launcher_number(const char *name, long alone) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : alone;
}

static long own_rank(void) {
    return launcher_number("OMPI_COMM_WORLD_RANK", 0);
}

static bool is_to_fail(int kind) {
    const char *fault = getenv("GRIDSIFT_FAULT");
    const size_t length = strlen(kind_names[kind]);
    calls[kind]++;
    if (!fault || strncmp(fault, kind_names[kind], length) != 0 ||
        calls[kind] != strtol(fault + length, NULL, 10) ||
        own_rank() + 1 != launcher_number("OMPI_COMM_WORLD_SIZE", 1))
        return false;
    errno = kind == ALLOCATION ? ENOMEM : EIO;
    return true;
}

static FILE *open_log(void) {
    const char *stem = getenv("GRIDSIFT_PROBE_LOG");
    char path[4096];
    snprintf(path, sizeof path, "%s.%ld", stem ? stem : "", own_rank());
    return stem ? fopen(path, "a") : NULL;
}

__attribute__((destructor)) static void log_counts(void) {
    FILE *log = open_log();
    if (!log)
        return;
    for (int kind = 0; kind < KINDS; kind++)
        fprintf(log, "{\"calls\": \"%s\", \"count\": %ld}\n", kind_names[kind], calls[kind]);
    fclose(log);
}

static void log_write(hid_t array, hid_t file_space, hid_t transfer) {
    FILE *log = open_log();
    if (!log)
        return;
    char name[256];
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

PROBE(void *, calloc, (size_t count, size_t size)) {
    return is_to_fail(ALLOCATION) ? NULL : real_calloc(count, size);
}

PROBE(void *, realloc, (void *block, size_t size)) {
    return is_to_fail(ALLOCATION) ? NULL : real_realloc(block, size);
}

// zlib calls read itself, out of the linker's reach, so this takes the C library's place.
ssize_t probe_read(int file, void *bytes, size_t size) __asm__("read");
ssize_t probe_read(int file, void *bytes, size_t size) {
    char link[32], path[4096] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    const bool from_table = readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".csv");
    return from_table && is_to_fail(READ) ? -1 : syscall(SYS_read, file, bytes, size);
}

PROBE(herr_t, H5Dread, (hid_t array, hid_t type, hid_t memory, hid_t file, hid_t how, void *data)) {
    return is_to_fail(READ) ? -1 : real_H5Dread(array, type, memory, file, how, data);
}

PROBE(ssize_t, write, (int file, const void *bytes, size_t size)) {
    return is_to_fail(WRITE) ? -1 : real_write(file, bytes, size);
}

PROBE(int, fsync, (int file)) {
    return is_to_fail(WRITE) ? -1 : real_fsync(file);
}

PROBE(herr_t, H5Dwrite,
      (hid_t array, hid_t type, hid_t memory, hid_t file, hid_t how, const void *data)) {
    if (is_to_fail(WRITE))
        return -1;
    const herr_t result = real_H5Dwrite(array, type, memory, file, how, data);
    log_write(array, file, how);
    return result;
}
