// Memory and handles belong to a pool, and go when it goes.
//
// Allocation never returns null: a rank that is out of memory ends the whole job with one message.
#pragma once

#include "src/base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct gs_pool gs_pool;

// A pool that goes with its parent at the latest. The parent may be null.
gs_pool *gs_pool_create(gs_pool *parent);
// Releases everything in the pool, newest first. Accepts null.
void gs_pool_destroy(gs_pool *pool);
// Calls `release(resource)` when the pool goes: for files and library handles.
void gs_pool_defer(gs_pool *pool, void (*release)(void *), void *resource);
// Closes the descriptor when the pool goes, unless it is -1. Returns it.
int gs_pool_own_descriptor(gs_pool *pool, int descriptor);

// Declares a pool that is destroyed when the enclosing block is left.
#define GS_SCRATCH(name)                                                                           \
    gs_pool *const name __attribute__((cleanup(gs_pool_leave))) = gs_pool_create(NULL)
void gs_pool_leave(gs_pool *const *pool);

// Zeroed and aligned to 64 bytes. Large blocks cost no memory until they are written.
void *gs_alloc(gs_pool *pool, int64_t count, size_t item_size) __attribute__((returns_nonnull));
// The same, but not zeroed.
void *gs_alloc_unset(gs_pool *pool, int64_t count, size_t item_size)
    __attribute__((returns_nonnull));
void *gs_copy(gs_pool *pool, const void *items, int64_t count, size_t item_size)
    __attribute__((returns_nonnull));
// Keeps the content; the added part is not zeroed. `block` may be null.
void *gs_resize(gs_pool *pool, void *block, int64_t count, size_t item_size)
    __attribute__((returns_nonnull));
// Resizes, with room to spare, if `count` items exceed `*capacity`.
void *gs_reserve(gs_pool *pool, void *block, int64_t *capacity, int64_t count, size_t item_size);
// Returns a block before its pool goes. Accepts null.
void gs_release(void *block);
char *gs_format(gs_pool *pool, const char *format, ...) GS_PRINTF(2);

#define GS_NEW(pool, type, count) ((type *)gs_alloc(pool, count, sizeof(type)))

// A malloc that never returns null, for libraries that would pass over a failure.
void *gs_malloc(size_t bytes);
// Set once at start-up. The handler must not return.
void gs_on_out_of_memory(void (*handler)(double bytes));
