#include "mpi/files/output_file.h"

#include "src/base/random.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

gs_status gs_cannot_write(const char *path, gs_error *error) {
    return GS_FAIL(error, "%s: cannot write it: %s", path, strerror(errno));
}

bool gs_is_standard_output(const char *path) {
    return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

bool gs_is_stream(const char *path) {
    struct stat kind;
    return gs_is_standard_output(path) ||
           (stat(path, &kind) == 0 && (S_ISCHR(kind.st_mode) || S_ISFIFO(kind.st_mode)));
}

bool gs_output_is_stream(gs_job *job, const char *path) {
    return gs_any(job->comm, job->comm->rank == 0 && gs_is_stream(path));
}

static void let_go(gs_output_file *file) {
    close(file->claim);
    file->claim = -1;
}

static void discard(void *resource) {
    gs_output_file *file = resource;
    if (file->claim < 0)
        return;
    unlink(file->temporary);
    let_go(file);
}

// A living writer locks one byte of its temporary file, far past any that MPI-IO locks.
static bool lock_mark(int descriptor, int command, short kind) {
    const struct flock mark = {.l_type = kind, .l_start = (off_t)1 << 62, .l_len = 1};
    return fcntl(descriptor, command, &mark) == 0;
}

void gs_output_unlock(const gs_output_file *file) {
    lock_mark(file->claim, F_OFD_SETLK, F_UNLCK);
}

// Removes what killed writers left. A file system without locks cannot tell them from the living,
// so there it removes nothing.
static void clear_abandoned(const char *folder, const char *prefix) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0)
            continue;
        const int found = openat(dirfd(listing), entry->d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
        if (found < 0)
            continue;
        if (lock_mark(found, F_OFD_SETLK, F_RDLCK))
            unlinkat(dirfd(listing), entry->d_name, 0);
        close(found);
    }
    closedir(listing);
}

// Tries again if the name is taken, or if another run cleared the new file before it was locked.
static int claim_new_file(const char *folder, const char *prefix, mode_t mode, char *path) {
    for (;;) {
        uint32_t suffix;
        if (getentropy(&suffix, sizeof suffix) != 0)
            return -1;
        snprintf(path, PATH_MAX, "%s/%s%08" PRIx32, folder, prefix, suffix);
        const int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor < 0 && errno == EEXIST)
            continue;
        if (descriptor < 0 || !lock_mark(descriptor, F_OFD_SETLKW, F_WRLCK) ||
            access(path, F_OK) == 0)
            return descriptor;
        close(descriptor);
    }
}

// Leaves `old` zeroed if there is no file yet.
static gs_status check_replaceable(const gs_output_file *file, struct stat *old, gs_error *error) {
    if (gs_is_standard_output(file->path))
        return GS_FAIL(error, "%s: only text can go to standard output; name a file", file->path);
    if (stat(file->target, old) != 0)
        return errno == ENOENT ? GS_OK : gs_cannot_write(file->path, error);
    if (!S_ISREG(old->st_mode) || gs_is_stream(file->path))
        return GS_FAIL(error, "%s: cannot write it: it is %s", file->path,
                       S_ISDIR(old->st_mode) ? "a folder" : "not a regular file");
    return access(file->target, W_OK) == 0 ? GS_OK : gs_cannot_write(file->path, error);
}

// A file that is replaced keeps its permissions, since lists of suspects are often private. If its
// group cannot be kept, the new group gets nothing.
static void keep_permissions(int descriptor, const struct stat *old) {
    mode_t mode = old->st_mode & 0777;
    if (fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG;
    fchmod(descriptor, mode | S_IRUSR | S_IWUSR);
}

static gs_status create_temporary(gs_pool *pool, gs_output_file *file, char *temporary,
                                  gs_error *error) {
    char *resolved = GS_NEW(pool, char, PATH_MAX);
    file->target = realpath(file->path, resolved) ? resolved : file->path;
    struct stat old = {0};
    GS_TRY(check_replaceable(file, &old, error));
    const char *folder = dirname(gs_format(pool, "%s", file->target));
    const uint64_t name = gs_hash_text(basename(gs_format(pool, "%s", file->target)));
    const char *prefix = gs_format(pool, ".gridsift-%016" PRIx64 "-", name);
    clear_abandoned(folder, prefix);
    file->claim = claim_new_file(folder, prefix, old.st_mode ? 0600 : 0666, temporary);
    if (file->claim < 0)
        return gs_cannot_write(file->path, error);
    if (old.st_mode)
        keep_permissions(file->claim, &old);
    return GS_OK;
}

gs_status gs_output_begin(gs_job *job, gs_pool *pool, const char *path, gs_output_file **file) {
    char *temporary = GS_NEW(pool, char, PATH_MAX);
    *file = GS_NEW(pool, gs_output_file, 1);
    **file = (gs_output_file){.path = path, .target = path, .temporary = temporary, .claim = -1};
    gs_pool_defer(pool, discard, *file);
    GS_TRY(gs_job_agree(
        job, job->comm->rank ? GS_OK : create_temporary(pool, *file, temporary, &job->error)));
    gs_broadcast(job->comm, temporary, PATH_MAX, 0);
    return GS_OK;
}

static bool sync_path(const char *path) {
    const int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return false;
    const bool synced = fsync(descriptor) == 0;
    return close(descriptor) == 0 && synced;
}

static gs_status put_in_place(gs_output_file *file, gs_error *error) {
    GS_SCRATCH(scratch);
    if (rename(file->temporary, file->target) != 0)
        return gs_cannot_write(file->path, error);
    let_go(file);
    // Not every file system can sync a folder, and the file is whole either way.
    sync_path(dirname(gs_format(scratch, "%s", file->target)));
    return GS_OK;
}

gs_status gs_output_commit(gs_job *job, gs_output_file *file) {
    // Each node has a cache of its own, so every rank syncs.
    GS_TRY(gs_job_agree(
        job, sync_path(file->temporary) ? GS_OK : gs_cannot_write(file->path, &job->error)));
    return gs_job_agree(job, job->comm->rank ? GS_OK : put_in_place(file, &job->error));
}

static gs_status refuse_input(const char *path, const char *const *inputs, int count,
                              gs_error *error) {
    struct stat output, input;
    for (int i = 0; i < count; i++)
        if (stat(path, &output) == 0 && stat(inputs[i], &input) == 0 &&
            output.st_dev == input.st_dev && output.st_ino == input.st_ino)
            return GS_FAIL_USAGE(error, "%s: it is also an input; name another output", path);
    return GS_OK;
}

gs_status gs_output_check(gs_job *job, const char *path, const char *const *inputs,
                          int input_count) {
    if (gs_output_is_stream(job, path))
        return GS_OK;
    GS_SCRATCH(scratch);
    GS_TRY(gs_job_agree(job, refuse_input(path, inputs, input_count, &job->error)));
    gs_output_file *file;
    GS_TRY(gs_output_begin(job, scratch, path, &file));
    if (gs_any(job->comm, access(file->temporary, W_OK) != 0))
        return GS_FAIL(&job->error, "%s: not every rank can write there; use a shared file system",
                       path);
    return GS_OK;
}
