#include "mpi/files/byte_stream.h"

#include "mpi/files/codecs.h"
#include "mpi/files/zip_archive.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { SIGNATURE_BYTES = 8, PACKED_BYTES = 32 << 10 };

struct gs_byte_stream {
    gs_pool *pool;
    const char *path;
    int descriptor;
    zip_file_t *in_zip;
    int64_t progress;

    const gs_codec *codec;
    gs_pool *member; // null between the members of a compressed file
    void *decoder;
    char *packed;
    gs_byte_range unused; // of `packed`
};

static gs_status cannot_read(const gs_byte_stream *stream, gs_error *error) {
    return GS_FAIL(error, "%s: cannot read it: %s", stream->path, strerror(errno));
}

static gs_status read_stored(gs_byte_stream *stream, char *bytes, size_t room, size_t *got,
                             gs_error *error) {
    *got = 0;
    for (int64_t count = 1; count && *got < room; *got += (size_t)count) {
        count = stream->in_zip ? zip_fread(stream->in_zip, bytes + *got, room - *got)
                               : read(stream->descriptor, bytes + *got, room - *got);
        if (count < 0 && stream->in_zip)
            return GS_FAIL(error, "%s: cannot read it to the end: %s", stream->path,
                           zip_file_strerror(stream->in_zip));
        if (count < 0)
            return cannot_read(stream, error);
    }
    stream->progress += (int64_t)*got;
    return GS_OK;
}

static void close_file(void *stream) {
    close(((gs_byte_stream *)stream)->descriptor);
}

gs_status gs_byte_stream_open(gs_pool *pool, const char *path, gs_byte_stream **stream,
                              gs_error *error) {
    gs_byte_stream *self = *stream = GS_NEW(pool, gs_byte_stream, 1);
    *self = (gs_byte_stream){
        .pool = pool, .path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    if (self->descriptor < 0)
        return errno == ENOTDIR ? gs_zip_open_member(pool, path, &self->in_zip, error)
                                : cannot_read(self, error);
    gs_pool_defer(pool, close_file, self);
    char signature[SIGNATURE_BYTES];
    size_t got;
    GS_TRY(read_stored(self, signature, sizeof signature, &got, error));
    if ((self->codec = gs_codec_of((gs_byte_range){signature, got})))
        self->packed = gs_alloc_unset(pool, PACKED_BYTES, 1);
    return gs_byte_stream_seek(self, 0, error);
}

// Tapes and xz pad members with zeros. Anything else must be another member.
static gs_status begin_member(gs_byte_stream *stream, gs_error *error) {
    while (stream->unused.left && !*stream->unused.at)
        stream->unused = (gs_byte_range){stream->unused.at + 1, stream->unused.left - 1};
    if (!stream->unused.left)
        return GS_OK;
    stream->member = gs_pool_create(stream->pool);
    stream->decoder = stream->codec->begin(stream->member);
    return stream->decoder ? GS_OK
                           : GS_FAIL(error, "%s: out of memory while unpacking it", stream->path);
}

static gs_status read_decoded(gs_byte_stream *stream, gs_byte_range *to, gs_error *error) {
    while (to->left) {
        if (!stream->unused.left) {
            stream->unused.at = stream->packed;
            GS_TRY(read_stored(stream, stream->packed, PACKED_BYTES, &stream->unused.left, error));
        }
        const size_t packed = stream->unused.left, room = to->left;
        if (!stream->member && !packed)
            break;
        if (!stream->member) {
            GS_TRY(begin_member(stream, error));
            continue;
        }
        const gs_member_state state = stream->codec->decode(stream->decoder, &stream->unused, to);
        if (state == GS_MEMBER_ENDED) {
            gs_pool_destroy(stream->member);
            stream->member = NULL;
        } else if (state == GS_MEMBER_DAMAGED || (!packed && to->left == room)) {
            return GS_FAIL(error,
                           "%s: cannot read it to the end: its %s data is truncated or damaged, or "
                           "something was appended to it",
                           stream->path, stream->codec->name);
        }
    }
    return GS_OK;
}

gs_status gs_byte_stream_read(gs_byte_stream *stream, char *bytes, size_t room, size_t *got,
                              gs_error *error) {
    if (!stream->codec)
        return read_stored(stream, bytes, room, got, error);
    gs_byte_range to = {bytes, room};
    const gs_status status = read_decoded(stream, &to, error);
    *got = room - to.left;
    return status;
}

bool gs_byte_stream_is_plain(const gs_byte_stream *stream) {
    return !stream->codec && !stream->in_zip;
}

gs_status gs_byte_stream_seek(gs_byte_stream *stream, int64_t offset, gs_error *error) {
    stream->progress = offset;
    return lseek(stream->descriptor, offset, SEEK_SET) < 0 ? cannot_read(stream, error) : GS_OK;
}

int64_t gs_byte_stream_progress(const gs_byte_stream *stream) {
    return stream->progress - (int64_t)stream->unused.left;
}
