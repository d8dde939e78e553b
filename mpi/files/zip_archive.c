#include "mpi/files/zip_archive.h"

#include "src/base/numeric.h"
#include "src/schema/formats.h"

#include <fcntl.h>
#include <unistd.h>

// Reads from the file's end if `offset` is negative, and then as much as the file has.
static ssize_t read_part(const char *path, off_t offset, void *bytes, size_t size) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const ssize_t got = pread(file, bytes, size,
                              offset < 0 ? gs_max(0, lseek(file, 0, SEEK_END) + offset) : offset);
    close(file);
    return got;
}

bool gs_is_zip(const char *path) {
    char start[4];
    return read_part(path, 0, start, sizeof start) == sizeof start && !memcmp(start, "PK\3\4", 4);
}

static void close_archive(void *archive) {
    zip_discard(archive);
}

static gs_status open_archive(gs_pool *pool, const char *path, zip_t **archive, gs_error *error) {
    int code;
    if ((*archive = zip_open(path, ZIP_RDONLY, &code))) {
        gs_pool_defer(pool, close_archive, *archive);
        return GS_OK;
    }
    zip_error_t cause;
    zip_error_init_with_code(&cause, code);
    // The file began as an archive does, so any cause but the system's lies in the rest of it.
    const bool damaged = zip_error_system_type(&cause) != ZIP_ET_SYS && code != ZIP_ER_MEMORY &&
                         code != ZIP_ER_MULTIDISK;
    gs_error_set(error, "%s: cannot read the zip archive: %s", path,
                 damaged ? "it is truncated or damaged" : zip_error_strerror(&cause));
    zip_error_fini(&cause);
    return GS_FAILED;
}

static int64_t little_endian(const unsigned char *at, int size) {
    return size ? *at | little_endian(at + 1, size - 1) << 8 : 0;
}

// An archive ends with a record of 22 bytes and a comment. Readers search for that record, and so
// would pass over rows that were appended.
static bool ends_with_its_record(const char *path) {
    enum { RECORD_BYTES = 22, LONGEST_END = RECORD_BYTES + UINT16_MAX };
    GS_SCRATCH(scratch);
    unsigned char *tail = GS_NEW(scratch, unsigned char, LONGEST_END);
    const int64_t size = read_part(path, -LONGEST_END, tail, LONGEST_END);
    int records = 0;
    bool at_the_end = false;
    for (int64_t at = 0; at + RECORD_BYTES <= size; at++)
        if (!memcmp(tail + at, "PK\5\6\0\0\0\0", 8)) {
            records++;
            at_the_end = at + RECORD_BYTES + little_endian(tail + at + 20, 2) == size;
        }
    return at_the_end && records == 1;
}

gs_status gs_zip_open_checked(gs_pool *pool, const char *path, zip_t **archive, gs_error *error) {
    GS_TRY(open_archive(pool, path, archive, error));
    if (zip_name_locate(*archive, "[Content_Types].xml", 0) >= 0 ||
        zip_name_locate(*archive, "mimetype", 0) >= 0)
        return GS_FAIL(error, "%s: " GS_WORKBOOK_COMPLAINT, path);
    if (!ends_with_its_record(path))
        return GS_FAIL(error,
                       "%s: something was appended to the zip archive, or packed into it "
                       "that is itself an archive; unpack it",
                       path);
    return GS_OK;
}

static void close_member(void *member) {
    zip_fclose(member);
}

gs_status gs_zip_open_member(gs_pool *pool, const char *path, zip_file_t **member,
                             gs_error *error) {
    char *outer = gs_format(pool, "%s", path);
    for (char *slash; access(outer, F_OK) != 0 && (slash = strrchr(outer, '/'));)
        *slash = 0;
    zip_t *archive;
    GS_TRY(open_archive(pool, outer, &archive, error));
    if (!(*member = zip_fopen(archive, path + gs_min(strlen(outer) + 1, strlen(path)), 0)))
        return GS_FAIL(error, "%s: cannot read it: %s", path, zip_strerror(archive));
    gs_pool_defer(pool, close_member, *member);
    return GS_OK;
}
