// What must hold of the parsers for any bytes. The seeded tests and the fuzzer share these checks.
// Each returns the property that was broken, or null.
#pragma once

#include "src/text/cell.h"

// Of numbers, dates and labels.
const char *broken_cell_property(gs_cell cell);
// Of splitting the text into rows, from its start and from the start of any later line.
const char *broken_row_property(gs_cell text, char separator);
// Of finding the header and the roles of its columns.
const char *broken_header_property(gs_cell text);
const char *broken_nem12_property(gs_cell text);
