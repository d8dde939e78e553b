#include "src/base/text_buffer.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static char *make_room(gs_text *text, int64_t size) {
    text->bytes = gs_reserve(text->pool, text->bytes, &text->capacity, text->size + size + 1, 1);
    return text->bytes + text->size;
}

void gs_text_append(gs_text *text, const char *bytes, int64_t size) {
    char *end = make_room(text, size);
    memcpy(end, bytes, (size_t)size);
    end[size] = 0;
    text->size += size;
}

void gs_text_add(gs_text *text, const char *format, ...) {
    for (int needed = 0;;) {
        char *end = make_room(text, needed);
        const int64_t room = text->capacity - text->size;
        va_list arguments;
        va_start(arguments, format);
        needed = vsnprintf(end, (size_t)room, format, arguments);
        va_end(arguments);
        if (needed < room) {
            text->size += needed;
            return;
        }
    }
}

static void add_doubling(gs_text *text, char quote, const char *bytes, int64_t size) {
    const char *end = bytes + size;
    for (const char *at; (at = memchr(bytes, quote, (size_t)(end - bytes))); bytes = at + 1) {
        gs_text_append(text, bytes, at + 1 - bytes);
        gs_text_append(text, &quote, 1);
    }
    gs_text_append(text, bytes, end - bytes);
}

void gs_text_add_quoted(gs_text *text, char quote, const char *bytes, int64_t size) {
    gs_text_append(text, &quote, 1);
    add_doubling(text, quote, bytes, size);
    gs_text_append(text, &quote, 1);
}

void gs_text_add_cell(gs_text *text, const char *cell) {
    // Spreadsheets run a cell that starts with one of these, quoted or not; an apostrophe stops it.
    const bool formula = *cell && strchr("=+-@\t\r", *cell);
    const bool quoted = cell[strcspn(cell, ",;\"\t\r\n")] != 0;
    gs_text_append(text, "\"", quoted);
    gs_text_append(text, "'", formula);
    add_doubling(text, '"', cell, (int64_t)strlen(cell));
    gs_text_append(text, "\"", quoted);
}

const char *gs_bytes_text(gs_pool *pool, double bytes) {
    return bytes < 1e9 ? gs_format(pool, "%.0f MB", bytes / 1e6)
                       : gs_format(pool, "%.1f GB", bytes / 1e9);
}
