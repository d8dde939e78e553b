#include "src/base/spill_file.h"

#include "src/base/numeric.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WRITE_BYTES = 1 << 20 };

// /tmp often lies in memory.
const char *gs_scratch_folder(const char *given) {
    const char *usual = getenv("TMPDIR");
    return given ? given : usual && *usual ? usual : "/var/tmp";
}

// Network file systems have no files without a name, so there it has one for a moment.
static int open_nameless(gs_pool *pool, const char *folder) {
    const int nameless = open(folder, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (nameless >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
        return nameless;
    char *path = gs_format(pool, "%s/.gridsift-scratch-XXXXXX", folder);
    const int named = mkostemp(path, O_CLOEXEC);
    if (named >= 0)
        unlink(path);
    return named;
}

void gs_spill_file_open(gs_spill_file *file) {
    file->waiting = gs_alloc_unset(file->pool, WRITE_BYTES, 1);
    file->descriptor = open_nameless(file->pool, file->folder);
    file->cause = file->descriptor < 0 ? errno : 0;
    gs_pool_own_descriptor(file->pool, file->descriptor);
}

// The bytes that a read or a write moved.
static int64_t moved(gs_spill_file *file, ssize_t result) {
    if (!result || (result < 0 && errno != EINTR))
        file->cause = result ? errno : EIO;
    return gs_max(result, 0);
}

void gs_spill_file_flush(gs_spill_file *file) {
    for (int64_t done = 0; done < file->waiting_size && !file->cause;)
        done += moved(file, write(file->descriptor, file->waiting + done,
                                  (size_t)(file->waiting_size - done)));
    file->waiting_size = 0;
}

void gs_spill_file_add(gs_spill_file *file, const void *bytes, int64_t size) {
    if (!file->waiting)
        gs_spill_file_open(file);
    file->size += size;
    for (int64_t done = 0, part; done < size; done += part) {
        part = gs_min(size - done, WRITE_BYTES - file->waiting_size);
        memcpy(file->waiting + file->waiting_size, (const char *)bytes + done, (size_t)part);
        if ((file->waiting_size += part) == WRITE_BYTES)
            gs_spill_file_flush(file);
    }
}

bool gs_spill_file_read(gs_spill_file *file, int64_t offset, int64_t size, void *to) {
    for (int64_t done = 0; done < size && !file->cause;)
        done += moved(
            file, pread(file->descriptor, (char *)to + done, (size_t)(size - done), offset + done));
    return !file->cause;
}

gs_status gs_spill_file_status(const gs_spill_file *file, gs_error *error) {
    return file->cause ? GS_FAIL(error,
                                 "%s: cannot keep scratch data there: %s; name another folder with "
                                 "--scratch",
                                 file->folder, strerror(file->cause))
                       : GS_OK;
}
