// How a function reports failure: a status, and one message for the user.
#pragma once

// The values are the program's exit statuses.
typedef enum { GS_OK = 0, GS_FAILED = 1, GS_USAGE = 2, GS_STOPPED = 75 } gs_status;

typedef struct {
    char message[2048];
} gs_error;

#define GS_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void gs_error_set(gs_error *error, const char *format, ...) GS_PRINTF(2);

// Puts "context: " before the message of a failed status, and returns the status.
gs_status gs_error_within(gs_error *error, gs_status status, const char *context);

#define GS_FAIL(error, ...) (gs_error_set(error, __VA_ARGS__), GS_FAILED)
#define GS_FAIL_USAGE(error, ...) (gs_error_set(error, __VA_ARGS__), GS_USAGE)

// Returns early on failure. Pools do the clean-up, so nothing is skipped.
#define GS_TRY(call)                                                                               \
    do {                                                                                           \
        const gs_status tried_ = (call);                                                           \
        if (tried_ != GS_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)
