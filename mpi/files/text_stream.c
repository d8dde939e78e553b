#include "mpi/files/text_stream.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/schema/formats.h"
#include "src/text/rows.h"

#include <errno.h>
#include <inttypes.h>

enum { CHUNK = 128 << 10 };

typedef enum { READ_WELL, UNREADABLE, NOT_IN_ENCODING } read_result;

static void close_converter(void *stream) {
    iconv_close(((gs_text_stream *)stream)->converter);
}

gs_status gs_text_stream_open(gs_pool *pool, const char *path, const char *encoding,
                              gs_text_stream **stream, gs_error *error) {
    iconv_t converter = iconv_open("UTF-8", encoding ? encoding : "UTF-8");
    if ((intptr_t)converter == -1)
        return GS_FAIL_USAGE(error, "--encoding: '%s' is unknown; `iconv --list` has the names",
                             encoding ? encoding : "UTF-8");
    gs_text_stream *text = *stream = GS_NEW(pool, gs_text_stream, 1);
    *text = (gs_text_stream){.pool = pool,
                             .path = path,
                             .encoding = encoding,
                             .converter = converter,
                             .bytes = GS_NEW(pool, char, GS_TEXT_PADDING),
                             .unconverted = encoding ? GS_NEW(pool, char, CHUNK) : NULL};
    gs_pool_defer(pool, close_converter, text);
    GS_TRY(gs_byte_stream_open(pool, path, &text->file, error));
    text->splittable = gs_byte_stream_is_plain(text->file) && !encoding;
    return GS_OK;
}

gs_status gs_text_stream_seek(gs_text_stream *stream, int64_t offset, gs_error *error) {
    stream->within_line = offset > 0;
    stream->offset = offset - stream->within_line;
    stream->size = stream->held = 0;
    stream->ended = false;
    return gs_byte_stream_seek(stream->file, stream->offset, error);
}

static gs_status read_bytes(gs_text_stream *stream, char *to, size_t room, size_t *got,
                            gs_error *error) {
    GS_TRY(gs_byte_stream_read(stream->file, to, room, got, error));
    stream->ended = *got < room;
    const char *complaint =
        stream->offset || stream->held ? NULL : gs_format_complaint((gs_cell){to, (int64_t)*got});
    return complaint ? GS_FAIL(error, "%s: %s", stream->path, complaint) : GS_OK;
}

static read_result read_converted(gs_text_stream *stream, size_t room, gs_error *error) {
    char *from = stream->unconverted, *to = stream->bytes + stream->held;
    size_t left = stream->unconverted_size, got;
    if (read_bytes(stream, from + left, CHUNK - left, &got, error) != GS_OK)
        return UNREADABLE;
    left += got;
    const bool stopped = iconv(stream->converter, &from, &left, &to, &room) == (size_t)-1;
    const bool valid = !stopped || (errno == EINVAL && !stream->ended);
    stream->held = to - stream->bytes;
    memmove(stream->unconverted, from, stream->unconverted_size = left);
    return valid ? READ_WELL : NOT_IN_ENCODING;
}

// Sets the error only if the file is unreadable.
static read_result read_more(gs_text_stream *stream, gs_error *error) {
    // Reading more as a row grows keeps the time linear. Conversion makes up to 4 bytes of one.
    const int64_t room = stream->encoding ? 4 * CHUNK : gs_clamp(stream->held, CHUNK, 32 * CHUNK);
    stream->bytes = gs_reserve(stream->pool, stream->bytes, &stream->capacity,
                               stream->held + room + 1 + GS_TEXT_PADDING, 1);
    if (stream->encoding)
        return read_converted(stream, (size_t)room, error);
    size_t got;
    if (read_bytes(stream, stream->bytes + stream->held, (size_t)room, &got, error) != GS_OK)
        return UNREADABLE;
    stream->held += (int64_t)got;
    return READ_WELL;
}

static void drop(gs_text_stream *stream, int64_t count) {
    memmove(stream->bytes, stream->bytes + count, (size_t)(stream->held -= count));
    stream->offset += count;
    stream->size = gs_max(0, stream->size - count);
}

const char *gs_text_place(gs_pool *pool, const char *path, const char *encoding, int64_t offset) {
    GS_SCRATCH(scratch);
    gs_text_stream *stream;
    gs_error ignored;
    if (gs_text_stream_open(scratch, path, encoding, &stream, &ignored) != GS_OK)
        return path;
    int64_t line = 1;
    char before = 0;
    for (bool more = true; more && stream->offset < offset; drop(stream, stream->held)) {
        more = read_more(stream, &ignored) == READ_WELL && !stream->ended;
        const char *end = stream->bytes + gs_min(stream->held, offset - stream->offset);
        for (const char *at = stream->bytes; at < end; before = *at++)
            line += *at == '\r' || (*at == '\n' && before != '\r');
    }
    return gs_format(pool, "%s, line %" PRId64, path, line);
}

static gs_status refuse(const gs_text_stream *stream, int64_t at, const char *cause,
                        gs_error *error) {
    return GS_FAIL(error, "%s: %s",
                   gs_text_place(stream->pool, stream->path, stream->encoding, stream->offset + at),
                   cause);
}

static gs_status refuse_encoding(const gs_text_stream *stream, int64_t at, gs_error *error) {
    const char *cause = gs_format(
        stream->pool,
        "the text is not %s; save it as UTF-8 or, if all files are saved alike, name their "
        "encoding with --encoding (GB18030, CP1252, UTF-16...)",
        stream->encoding ? stream->encoding : "UTF-8");
    const bool zero = at < stream->held && !stream->bytes[at];
    return refuse(stream, at,
                  zero ? gs_format(stream->pool,
                                   "a zero byte shows that the file is damaged, or that %s", cause)
                       : cause,
                  error);
}

GS_VECTORISED static bool is_plain_ascii(const char *bytes, int64_t size) {
    signed char least = 1;
    for (int64_t i = 0; i < size; i++)
        least = (signed char)bytes[i] < least ? (signed char)bytes[i] : least;
    return least > 0;
}

// The first byte that is zero or not part of a character, or else `end`.
static const char *end_of_valid_text(const gs_text_stream *stream, char *at, char *end) {
    if (is_plain_ascii(at, end - at))
        return end;
    char *zero = memchr(at, 0, (size_t)(end - at));
    end = zero ? zero : end;
    if (stream->encoding)
        return end;
    for (size_t left = (size_t)(end - at); left;) {
        char discarded[4096], *to = discarded;
        size_t room = sizeof discarded;
        if (iconv(stream->converter, &at, &left, &to, &room) == (size_t)-1 && errno != E2BIG)
            break;
    }
    return at;
}

// Reads until a line ends, and returns the size of the whole lines in `lines`.
static gs_status read_lines(gs_text_stream *stream, int64_t *lines, gs_error *error) {
    for (int64_t searched = stream->held;; searched = stream->held) {
        // The lines that are held begin the row, unless they are few beside the unfinished one.
        if (stream->held > GS_LONGEST_ROW)
            return refuse(stream, 2 * stream->size < stream->held ? stream->size : 0,
                          "the row passes the limit of 32 MB, or a quote is never closed", error);
        const read_result result = read_more(stream, error);
        if (result == UNREADABLE)
            return GS_FAILED;
        if (result == NOT_IN_ENCODING)
            return refuse_encoding(stream, stream->held, error);
        if (stream->ended)
            stream->bytes[stream->held++] = '\n';
        for (*lines = stream->held; *lines > searched; --*lines)
            if (gs_ends_line(stream->bytes[*lines - 1]))
                return GS_OK;
    }
}

gs_status gs_text_stream_advance(gs_text_stream *stream, int64_t used, gs_error *error) {
    drop(stream, used);
    for (const int64_t had = stream->size; stream->size == had && !stream->ended;) {
        int64_t lines = 0;
        GS_TRY(read_lines(stream, &lines, error));
        if (stream->within_line) {
            const int64_t skipped = gs_next_line(stream->bytes) - stream->bytes;
            drop(stream, skipped);
            lines -= skipped;
            stream->within_line = false;
        }
        const char *valid = end_of_valid_text(stream, stream->bytes + had, stream->bytes + lines);
        if (valid < stream->bytes + lines)
            return refuse_encoding(stream, valid - stream->bytes, error);
        stream->size = lines;
    }
    return GS_OK;
}
