// File formats that are not tables in text, so that each is refused by its name.
#pragma once

#include "src/text/cell.h"

#define GS_WORKBOOK_COMPLAINT "it is a workbook (.xlsx, .xls, .ods); save the sheet as CSV UTF-8"

// What to tell the user of a file that starts with these bytes; null if it may be a table.
const char *gs_format_complaint(gs_cell start);
