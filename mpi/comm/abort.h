// For failures that the ranks cannot agree on: one message, and the whole job ends with status 1.
#pragma once

#include "base/error.h"

// Not collective.
_Noreturn void gs_abort(const char *format, ...) GS_PRINTF(1);
