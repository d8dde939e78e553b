// The bytes of a file, which may be compressed or lie in a zip archive. Not collective.
#pragma once

#include "src/base/pool.h"

#include <stdbool.h>

typedef struct gs_byte_stream gs_byte_stream;

gs_status gs_byte_stream_open(gs_pool *pool, const char *path, gs_byte_stream **stream,
                              gs_error *error);
// Gets fewer bytes than `room` only at the end. A damaged or trailing part is refused.
gs_status gs_byte_stream_read(gs_byte_stream *stream, char *bytes, size_t room, size_t *got,
                              gs_error *error);

// Whether the bytes are the file's own. Only then can the stream seek.
bool gs_byte_stream_is_plain(const gs_byte_stream *stream);
gs_status gs_byte_stream_seek(gs_byte_stream *stream, int64_t offset, gs_error *error);
// How much of the file's listed size has been used.
int64_t gs_byte_stream_progress(const gs_byte_stream *stream);
