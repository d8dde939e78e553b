// Text that grows as it is written.
#pragma once

#include "src/base/pool.h"

// Start with `gs_text text = {.pool = pool}`. Once written to, `bytes` ends in a zero.
typedef struct {
    gs_pool *pool;
    char *bytes;
    int64_t size, capacity;
} gs_text;

void gs_text_append(gs_text *text, const char *bytes, int64_t size);
void gs_text_add(gs_text *text, const char *format, ...) GS_PRINTF(2);
// Between two quotes, with each quote within it doubled.
void gs_text_add_quoted(gs_text *text, char quote, const char *bytes, int64_t size);
// A CSV cell of a user's text: quoted where needed, and never a formula to a spreadsheet.
void gs_text_add_cell(gs_text *text, const char *cell);

// Such as "35 MB" or "1.2 GB".
const char *gs_bytes_text(gs_pool *pool, double bytes);
