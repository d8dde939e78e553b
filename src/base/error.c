#include "src/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void gs_error_set(gs_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

gs_status gs_error_within(gs_error *error, gs_status status, const char *context) {
    if (status != GS_OK) {
        const gs_error cause = *error;
        gs_error_set(error, "%s: %s", context, cause.message);
    }
    return status;
}
