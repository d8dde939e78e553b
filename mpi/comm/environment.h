// What a launcher tells its tasks.
#pragma once

#include <stdint.h>
#include <stdlib.h>

// 0 if the variable is not set.
static inline int64_t gs_environment_number(const char *name) {
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : 0;
}
