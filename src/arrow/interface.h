// The three structures of Arrow's C data interface. Its specification fixes their layout and these
// guards, so that a program needs no Arrow library to share a table.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE
struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE
struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

// An item of an array of the format "vu". A short text lies within it, from its fifth byte on.
typedef struct {
    int32_t size, start_of_text, buffer, offset;
} gs_arrow_view;

enum { GS_LONGEST_IN_VIEW = 12 };

static inline bool gs_arrow_bit(const uint8_t *bits, int64_t i) {
    return bits[i >> 3] >> (i & 7) & 1;
}

// For gs_pool_defer. Both accept one that is empty, or already released.
static inline void gs_release_arrow_schema(void *resource) {
    struct ArrowSchema *schema = resource;
    if (schema->release)
        schema->release(schema);
}

static inline void gs_release_arrow_array(void *resource) {
    struct ArrowArray *array = resource;
    if (array->release)
        array->release(array);
}
