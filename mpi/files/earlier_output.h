// Tells an earlier output, which a new one may replace, from a user's own file. Not collective.
#pragma once

#include "src/base/error.h"

#include <stdbool.h>

// A maker is the command and the option that names the file, as in "score --output".

// Fails only if the file cannot be read.
gs_status gs_find_earlier_output(const char *path, const char *maker, bool *found, gs_error *error);
// Notes in an extended attribute that gridsift wrote the file, since its content may not show that.
// With a null `only_maker`, any output may replace it.
void gs_mark_as_output(const char *path, const char *only_maker);
