#include "src/base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#endif

enum { ALIGNMENT = 64, PAGE = 4096, HUGE_BLOCK = 4 << 20 };

// Lies just before each block, and links it into its pool's ring.
typedef struct header {
    struct header *newer, *older;
    char *origin;
    size_t bytes;
    void (*finish)(void *block);
} header;

struct gs_pool {
    header ring;
};

typedef struct {
    void (*release)(void *);
    void *resource;
} deferred;

static void (*out_of_memory_handler)(double bytes);

void gs_on_out_of_memory(void (*handler)(double bytes)) {
    out_of_memory_handler = handler;
}

static _Noreturn void out_of_memory(double bytes) {
    if (out_of_memory_handler)
        out_of_memory_handler(bytes);
    abort();
}

static size_t checked_bytes(int64_t count, size_t item_size) {
    int64_t bytes;
    if (count < 0 || __builtin_mul_overflow(count, item_size, &bytes) || bytes > INT64_MAX / 2)
        out_of_memory((double)count * (double)item_size);
    return (size_t)bytes;
}

static size_t padded(size_t bytes) {
    return bytes + sizeof(header) + ALIGNMENT;
}

static char *block_within(char *origin) {
    char *earliest = origin + sizeof(header);
    return earliest + (-(uintptr_t)earliest & (ALIGNMENT - 1));
}

static header *header_of(void *block) {
    return (header *)block - 1;
}

// Writes the block's header and points its neighbours at it.
static void *settle(char *origin, size_t bytes, header *newer, header *older) {
    char *block = block_within(origin);
    header *head = header_of(block);
    *head = (header){newer ? newer : head, older ? older : head, origin, bytes, NULL};
    head->newer->older = head->older->newer = head;
    // Advising the whole mapping keeps it in one piece, which lets realloc move it without a copy.
    const size_t lead = (uintptr_t)origin % PAGE;
    if (bytes >= HUGE_BLOCK)
        madvise(origin - lead, lead + padded(bytes), MADV_HUGEPAGE);
    ASAN_POISON_MEMORY_REGION(block + bytes, (size_t)(origin + padded(bytes) - block) - bytes);
    return block;
}

static void *or_end(void *memory, size_t bytes) {
    if (!memory)
        out_of_memory((double)bytes);
    return memory;
}

void *gs_malloc(size_t bytes) {
    return or_end(malloc(bytes), bytes);
}

static void *adopt(gs_pool *pool, char *origin, size_t bytes) {
    return settle(origin, bytes, pool ? &pool->ring : NULL, pool ? pool->ring.older : NULL);
}

void *gs_alloc(gs_pool *pool, int64_t count, size_t item_size) {
    const size_t bytes = checked_bytes(count, item_size);
    return adopt(pool, or_end(calloc(1, padded(bytes)), bytes), bytes);
}

void *gs_alloc_unset(gs_pool *pool, int64_t count, size_t item_size) {
    const size_t bytes = checked_bytes(count, item_size);
    return adopt(pool, gs_malloc(padded(bytes)), bytes);
}

void *gs_copy(gs_pool *pool, const void *items, int64_t count, size_t item_size) {
    void *block = gs_alloc_unset(pool, count, item_size);
    return count ? memcpy(block, items, (size_t)count * item_size) : block;
}

void *gs_resize(gs_pool *pool, void *block, int64_t count, size_t item_size) {
    if (!block)
        return gs_alloc(pool, count, item_size);
    const size_t bytes = checked_bytes(count, item_size);
    const header old = *header_of(block);
    const ptrdiff_t old_offset = (char *)block - old.origin;
    char *origin = or_end(realloc(old.origin, padded(bytes)), bytes);
    if (block_within(origin) != origin + old_offset)
        memmove(block_within(origin), origin + old_offset, bytes < old.bytes ? bytes : old.bytes);
    return settle(origin, bytes, old.newer, old.older);
}

void *gs_reserve(gs_pool *pool, void *block, int64_t *capacity, int64_t count, size_t item_size) {
    if (block && count <= *capacity)
        return block;
    *capacity = count + count / 2 + 8;
    return gs_resize(pool, block, *capacity, item_size);
}

void gs_release(void *block) {
    if (!block)
        return;
    header *head = header_of(block);
    if (head->finish)
        head->finish(block);
    head->newer->older = head->older;
    head->older->newer = head->newer;
    free(head->origin);
}

char *gs_format(gs_pool *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = GS_NEW(pool, char, length + 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

static void empty_pool(void *block) {
    header *ring = &((gs_pool *)block)->ring;
    for (header *head = ring->older, *older; head != ring; head = older) {
        older = head->older;
        gs_release(head + 1);
    }
}

gs_pool *gs_pool_create(gs_pool *parent) {
    gs_pool *pool = GS_NEW(parent, gs_pool, 1);
    pool->ring.newer = pool->ring.older = &pool->ring;
    header_of(pool)->finish = empty_pool;
    return pool;
}

void gs_pool_destroy(gs_pool *pool) {
    gs_release(pool);
}

void gs_pool_leave(gs_pool *const *pool) {
    gs_pool_destroy(*pool);
}

static void run_deferred(void *block) {
    const deferred *task = block;
    task->release(task->resource);
}

void gs_pool_defer(gs_pool *pool, void (*release)(void *), void *resource) {
    deferred *task = GS_NEW(pool, deferred, 1);
    *task = (deferred){release, resource};
    header_of(task)->finish = run_deferred;
}

static void close_descriptor(void *descriptor) {
    close(*(int *)descriptor);
}

int gs_pool_own_descriptor(gs_pool *pool, int descriptor) {
    if (descriptor >= 0)
        gs_pool_defer(pool, close_descriptor, gs_copy(pool, &descriptor, 1, sizeof descriptor));
    return descriptor;
}
