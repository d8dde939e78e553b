#include "mpi/files/text_file.h"

#include "mpi/files/earlier_output.h"
#include "mpi/files/output_file.h"
#include "mpi/files/table_formats.h"
#include "src/base/numeric.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

struct gs_text_file {
    const char *path;
    gs_output_file *output; // null for a stream, which only rank 0 has open
    int descriptor;
    int64_t end; // of all that is claimed

    // If the text is only a draft of the table.
    const gs_table_format *format;
    gs_output_file *converted;
    const char *kinds;
};

static bool write_all(int descriptor, const char *bytes, int64_t size) {
    for (ssize_t written; size > 0; bytes += written, size -= written)
        if ((written = write(descriptor, bytes, (size_t)size)) < 0)
            return false;
    return true;
}

static void close_if_open(void *resource) {
    const gs_text_file *file = resource;
    if (file->descriptor >= 0)
        close(file->descriptor);
}

gs_status gs_text_file_begin(gs_job *job, gs_pool *pool, const char *path, gs_text_file **file) {
    gs_text_file *text = *file = GS_NEW(pool, gs_text_file, 1);
    *text = (gs_text_file){.path = path, .descriptor = -1, .kinds = "t"};
    if (!gs_output_is_stream(job, path))
        GS_TRY(gs_output_begin(job, pool, path, &text->output));
    else if (job->comm->rank)
        return gs_job_agree(job, GS_OK);
    if (text->output && (text->format = gs_table_format_of(path)))
        GS_TRY(gs_output_begin(job, pool, path, &text->converted));
    text->descriptor = text->output                  ? open(text->output->temporary, O_WRONLY)
                       : gs_is_standard_output(path) ? dup(STDOUT_FILENO)
                                                     : open(path, O_WRONLY);
    gs_pool_defer(pool, close_if_open, text);
    return gs_job_agree(job, text->descriptor < 0 ? gs_cannot_write(path, &job->error) : GS_OK);
}

void gs_text_file_set_kinds(gs_text_file *file, const char *kinds) {
    file->kinds = kinds;
}

void gs_text_file_claim(gs_job *job, gs_text_file *file, int64_t size) {
    lseek(file->descriptor, file->end + gs_total_before(job->comm, size), SEEK_SET);
    file->end += gs_total(job->comm, size);
}

gs_status gs_text_file_put(gs_job *job, gs_text_file *file, gs_text *text) {
    GS_TIMED(job, GS_PHASE_WRITE);
    // Unless it holds a lock, an NFS client writes whole pages, and so over its neighbours' bytes.
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_CUR, .l_len = text->size};
    if (text->size)
        fcntl(file->descriptor, F_OFD_SETLK, &range);
    const gs_status status = write_all(file->descriptor, text->bytes, text->size)
                                 ? GS_OK
                                 : gs_cannot_write(file->path, &job->error);
    fcntl(file->descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    text->size = 0;
    return gs_job_agree(job, status);
}

bool gs_is_gzip_name(const char *path) {
    return fnmatch("*.gz", path, FNM_CASEFOLD) == 0;
}

static bool add_gzip_member(gs_text *packed, char *bytes, int64_t size) {
    enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };
    GS_SCRATCH(scratch);
    z_stream stream = {.next_in = (Bytef *)bytes, .avail_in = (uInt)size};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    char *member = gs_alloc_unset(scratch, stream.avail_out, 1);
    stream.next_out = (Bytef *)member;
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    gs_text_append(packed, member, (int64_t)stream.total_out);
    return true;
}

// A gzip file may be several members, one after another, so each rank compresses on its own.
static gs_status compress_text(gs_text *text, gs_error *error) {
    enum { MEMBER_BYTES = 64 << 20 };
    GS_SCRATCH(scratch);
    gs_text packed = {.pool = scratch};
    for (int64_t done = 0; done < text->size; done += MEMBER_BYTES)
        if (!add_gzip_member(&packed, text->bytes + done, gs_min(text->size - done, MEMBER_BYTES)))
            return GS_FAIL(error, "out of memory while compressing");
    text->size = 0;
    if (packed.size)
        gs_text_append(text, packed.bytes, packed.size);
    return GS_OK;
}

// The ranks hand their text to rank 0 in turn.
static gs_status append_to_stream(gs_job *job, const gs_text_file *file, gs_text *text) {
    gs_comm *comm = job->comm;
    const bool first = comm->rank == 0;
    gs_status status = GS_OK;
    for (int rank = 0; rank < comm->size; rank++) {
        GS_SCRATCH(scratch);
        const int64_t size = gs_total(comm, rank == comm->rank ? text->size : 0);
        char *bytes = first && rank ? gs_alloc_unset(scratch, size, 1) : text->bytes;
        gs_pass(comm, bytes, size, rank, 0);
        if (first && status == GS_OK && !write_all(file->descriptor, bytes, size))
            status = gs_cannot_write(file->path, &job->error);
    }
    text->size = 0;
    return gs_job_agree(job, status);
}

gs_status gs_text_file_append(gs_job *job, gs_text_file *file, gs_text *text) {
    if (!file->output)
        return append_to_stream(job, file, text);
    if (gs_is_gzip_name(file->path))
        GS_TRY(gs_job_agree(job, compress_text(text, &job->error)));
    gs_text_file_claim(job, file, text->size);
    return gs_text_file_put(job, file, text);
}

static gs_status convert_draft(const gs_text_file *file, gs_error *error) {
    if (file->format->locks_its_file)
        gs_output_unlock(file->converted);
    const gs_status status = file->format->convert(file->output->temporary, file->kinds,
                                                   file->converted->temporary, error);
    return gs_error_within(error, gs_error_within(error, status, "cannot write it"), file->path);
}

gs_status gs_text_file_commit(gs_job *job, gs_text_file *file) {
    GS_TIMED(job, GS_PHASE_WRITE);
    if (!file->output)
        return GS_OK;
    const bool closed = close(file->descriptor) == 0;
    file->descriptor = -1;
    GS_TRY(gs_job_agree(job, closed ? GS_OK : gs_cannot_write(file->path, &job->error)));
    if (file->format)
        GS_TRY(gs_job_agree(job, job->comm->rank ? GS_OK : convert_draft(file, &job->error)));
    gs_output_file *finished = file->format ? file->converted : file->output;
    // Before it gets its name, so that a run which fails or is killed later can be repeated.
    if (job->comm->rank == 0)
        gs_mark_as_output(finished->temporary, NULL);
    return gs_output_commit(job, finished);
}

gs_status gs_write_text(gs_job *job, const char *path, gs_text *text) {
    GS_SCRATCH(scratch);
    gs_text_file *file;
    GS_TRY(gs_text_file_begin(job, scratch, path, &file));
    GS_TRY(gs_text_file_append(job, file, text));
    return gs_text_file_commit(job, file);
}
