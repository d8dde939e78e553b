// Tells an earlier output, which a new one may replace, from a user's own file. Not collective.
#pragma once

#include <stdbool.h>

// `maker` is the command and the option that names the file, as in "score --output".
bool gs_is_earlier_output(const char *path, const char *maker);
// For outputs whose text does not show where they came from, such as readings as CSV.
void gs_mark_as_output(const char *path, const char *maker);
