// A file as UTF-8 text, a few whole lines at a time, whether or not it is compressed. Not
// collective.
#pragma once

#include "mpi/files/byte_stream.h"
#include "src/text/cell.h"

#include <iconv.h>

enum { GS_LONGEST_ROW = 32 << 20 };

// Offsets count the bytes of the text, after any decompression and conversion.
typedef struct {
    char *bytes;     // whole lines, as src/text/rows.h wants them
    int64_t size;    // of those lines
    int64_t offset;  // of bytes[0]
    bool ended;      // no lines follow these
    bool splittable; // the offsets are the file's own, so reading can start anywhere

    gs_pool *pool;
    const char *path, *encoding;
    gs_byte_stream *file;
    iconv_t converter;
    int64_t held, capacity; // the lines, and the start of the next one
    char *unconverted;
    size_t unconverted_size;
    bool within_line; // the bytes up to the first line end are someone else's
} gs_text_stream;

// `encoding` is null for UTF-8. There are no lines until the first gs_text_stream_advance.
gs_status gs_text_stream_open(gs_pool *pool, const char *path, const char *encoding,
                              gs_text_stream **stream, gs_error *error);
// For a splittable stream: goes to the first line that starts at the offset or after it.
gs_status gs_text_stream_seek(gs_text_stream *stream, int64_t offset, gs_error *error);
// Drops the first `used` bytes, and adds at least one line unless the stream ends.
gs_status gs_text_stream_advance(gs_text_stream *stream, int64_t used, gs_error *error);

// "PATH, line N". Counting the lines reads the file up to the offset, so it is for messages only.
const char *gs_text_place(gs_pool *pool, const char *path, const char *encoding, int64_t offset);
