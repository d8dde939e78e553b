// Finds the header at the start of a CSV file.
#pragma once

#include "src/schema/header.h"

// All but the first may be left out.
typedef struct {
    const char *expected; // names that the header is likely to hold
    int64_t row;          // the header's line, from 1
    const char *names;    // for the columns, joined by commas. Without `row`, there is no header
    bool is_nem12;
    bool spaces_separate, names_may_be_numbers;
} gs_header_hints;

// `sample` is the start of the file, in whole lines (see src/text/rows.h). Unless the hints say
// otherwise, the header is the row that looks most like one, which passes over titles.
gs_status gs_header_read(gs_pool *pool, gs_cell sample, const gs_header_hints *hints,
                         gs_header *header, gs_error *error);

// A short cut for a file whose text up to the data is that of a known one. It takes that header,
// columns and all, with its own decimal mark. False if the text differs.
bool gs_header_read_like(const gs_header *known, gs_cell sample, gs_header *header);
