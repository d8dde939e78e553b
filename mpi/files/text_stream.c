#include "mpi/files/text_stream.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/text/rows.h"

#include <errno.h>
#include <inttypes.h>

enum { CHUNK = 128 << 10 };

typedef enum { READ_WELL, UNREADABLE, NOT_IN_ENCODING } read_result;

static void close_stream(void *resource) {
    const gs_text_stream *stream = resource;
    if (stream->file)
        gzclose(stream->file);
    iconv_close(stream->converter);
}

// Zlib keeps the first problem, and words that of a system call as "PATH: CAUSE".
static gs_status refuse_unreadable(const gs_text_stream *stream, gs_error *error) {
    int problem;
    const char *wording = gzerror(stream->file, &problem), *cause = strrchr(wording, ':');
    if (problem == Z_BUF_ERROR || problem == Z_DATA_ERROR)
        return GS_FAIL(error, "%s: cannot read it to the end: it is truncated or damaged",
                       stream->path);
    return GS_FAIL(error, "%s: cannot read it: %s", stream->path, cause ? cause + 2 : wording);
}

static gs_status refuse_marked_utf8(const gs_text_stream *stream, gs_error *error) {
    char mark[4] = {0};
    gzread(stream->file, mark, 3);
    gzrewind(stream->file);
    if (strcmp(mark, "\ufeff") != 0 || !strncasecmp(stream->encoding, "UTF", 3))
        return GS_OK;
    return GS_FAIL(error,
                   "%s: it is UTF-8, but --encoding applies to every file; save the others "
                   "as UTF-8 too, and drop the option",
                   stream->path);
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
    gs_pool_defer(pool, close_stream, text);
    if (!(text->file = gzopen(path, "rb")))
        return GS_FAIL(error, "%s: cannot read it: %s", path, strerror(errno));
    text->splittable = gzdirect(text->file) && !encoding;
    int problem;
    gzerror(text->file, &problem);
    if (problem != Z_OK)
        return refuse_unreadable(text, error);
    return encoding ? refuse_marked_utf8(text, error) : GS_OK;
}

void gs_text_stream_seek(gs_text_stream *stream, int64_t offset) {
    stream->within_line = offset > 0;
    stream->offset = offset - stream->within_line;
    stream->size = stream->held = 0;
    stream->ended = false;
    stream->seek_errno = gzseek(stream->file, stream->offset, SEEK_SET) < 0 ? errno : 0;
}

// False if the file cannot be read, is damaged or is cut short.
static bool read_bytes(gs_text_stream *stream, char *to, size_t room, size_t *got) {
    const int count = gzread(stream->file, to, (unsigned)room);
    int problem;
    gzerror(stream->file, &problem);
    *got = (size_t)gs_max(count, 0);
    stream->ended = *got < room;
    return problem == Z_OK;
}

static read_result read_converted(gs_text_stream *stream, size_t room) {
    char *from = stream->unconverted, *to = stream->bytes + stream->held;
    size_t left = stream->unconverted_size, got;
    if (!read_bytes(stream, from + left, CHUNK - left, &got))
        return UNREADABLE;
    left += got;
    const bool stopped = iconv(stream->converter, &from, &left, &to, &room) == (size_t)-1;
    const bool valid = !stopped || (errno == EINVAL && !stream->ended);
    stream->held = to - stream->bytes;
    memmove(stream->unconverted, from, stream->unconverted_size = left);
    return valid ? READ_WELL : NOT_IN_ENCODING;
}

static read_result read_more(gs_text_stream *stream) {
    // Reading more as a row grows keeps the time linear. Conversion makes up to 4 bytes of one.
    const int64_t room = stream->encoding ? 4 * CHUNK : gs_clamp(stream->held, CHUNK, 32 * CHUNK);
    stream->bytes = gs_reserve(stream->pool, stream->bytes, &stream->capacity,
                               stream->held + room + 1 + GS_TEXT_PADDING, 1);
    if (stream->encoding)
        return read_converted(stream, (size_t)room);
    size_t got;
    const bool intact = read_bytes(stream, stream->bytes + stream->held, (size_t)room, &got);
    stream->held += (int64_t)got;
    return intact ? READ_WELL : UNREADABLE;
}

static void drop(gs_text_stream *stream, int64_t count) {
    memmove(stream->bytes, stream->bytes + count, (size_t)(stream->held -= count));
    stream->offset += count;
    stream->size = gs_max(0, stream->size - count);
}

const char *gs_text_place(gs_pool *pool, const char *path, const char *encoding, int64_t offset) {
    GS_SCRATCH(scratch);
    gs_text_stream *stream;
    if (gs_text_stream_open(scratch, path, encoding, &stream, &(gs_error){{0}}) != GS_OK)
        return path;
    int64_t line = 1;
    char before = 0;
    for (bool more = true; more && stream->offset < offset; drop(stream, stream->held)) {
        more = read_more(stream) == READ_WELL && !stream->ended;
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

static bool is_workbook(const gs_text_stream *stream) {
    return stream->offset == 0 && stream->held >= 4 &&
           (!memcmp(stream->bytes, "PK\3\4", 4) || !memcmp(stream->bytes, "\xd0\xcf\x11\xe0", 4));
}

// Reads until a line ends, and returns the size of the whole lines in `lines`.
static gs_status read_lines(gs_text_stream *stream, int64_t *lines, gs_error *error) {
    for (int64_t searched = stream->held;; searched = stream->held) {
        // The lines that are held begin the row, unless they are few beside the unfinished one.
        if (stream->held > GS_LONGEST_ROW)
            return refuse(stream, 2 * stream->size < stream->held ? stream->size : 0,
                          "the row passes the limit of 32 MB, or a quote is never closed", error);
        const read_result result = read_more(stream);
        if (is_workbook(stream))
            return GS_FAIL(error, "%s: it is an Excel workbook (.xlsx, .xls) or a zip archive; %s",
                           stream->path, "save the sheet as CSV UTF-8, or unpack the archive");
        if (result == UNREADABLE)
            return refuse_unreadable(stream, error);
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
    if (stream->seek_errno)
        return GS_FAIL(error, "%s: cannot read it: %s", stream->path, strerror(stream->seek_errno));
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
