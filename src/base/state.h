// A tree of named, typed arrays. Models and checkpoints are such trees; only the store writes them.
#pragma once

#include "src/base/pool.h"

#include <stdbool.h>

typedef enum { GS_GROUP, GS_CHAR, GS_U8, GS_I16, GS_I32, GS_I64, GS_U64, GS_F32, GS_F64 } gs_type;

typedef struct gs_state {
    char *name;
    gs_type type;
    int64_t rows, columns;
    void *data;
    bool sharded; // each rank holds a consecutive run of the rows, not all of them
    struct gs_state *first_child, *next; // in order of name
    gs_pool *pool;                       // goes with this node
} gs_state;

size_t gs_type_size(gs_type type);

gs_state *gs_state_create(gs_pool *pool);
// Null if absent. Accepts a null parent.
gs_state *gs_state_find(const gs_state *parent, const char *name);
// Finds or adds a group.
gs_state *gs_state_group(gs_state *parent, const char *name);
// The group named by a number, as in a list of folds or layers.
gs_state *gs_state_item(gs_state *parent, int64_t number);
gs_state *gs_state_find_item(const gs_state *parent, int64_t number);
void gs_state_remove(gs_state *parent, const char *name);
// Deep copy of `source` as parent's `name`.
gs_state *gs_state_copy(gs_state *parent, const char *name, const gs_state *source);

// Adds or replaces an array: a copy of `data`, or zeros if that is null.
gs_state *gs_state_put(gs_state *parent, const char *name, gs_type type, int64_t rows,
                       int64_t columns, const void *data);
// Adds rows to an array, which it starts if need be. Earlier pointers to its data go stale.
gs_state *gs_state_append(gs_state *parent, const char *name, gs_type type, int64_t rows,
                          int64_t columns, const void *data);
void gs_state_put_int(gs_state *parent, const char *name, int64_t value);
void gs_state_put_real(gs_state *parent, const char *name, double value);
void gs_state_put_text(gs_state *parent, const char *name, const char *text);
// One padded row a text.
void gs_state_put_texts(gs_state *parent, const char *name, const char *const *texts,
                        int64_t count);

// State may come from a damaged or foreign file, so every reader checks type and shape.
enum { GS_ANY = -1 };

gs_status gs_state_get(const gs_state *parent, const char *name, gs_type type, int64_t rows,
                       int64_t columns, const gs_state **found, gs_error *error);
// The same for GS_F32 or GS_F64, and refuses values that are not finite.
gs_status gs_state_get_finite(const gs_state *parent, const char *name, gs_type type, int64_t rows,
                              int64_t columns, const gs_state **found, gs_error *error);
gs_status gs_state_get_int(const gs_state *parent, const char *name, int64_t least, int64_t most,
                           int64_t *value, gs_error *error);
// Refuses values that are not finite.
gs_status gs_state_get_real(const gs_state *parent, const char *name, double *value,
                            gs_error *error);
gs_status gs_state_get_text(const gs_state *parent, const char *name, const char **text,
                            gs_error *error);
gs_status gs_state_get_texts(gs_pool *pool, const gs_state *parent, const char *name, int64_t count,
                             const char *const **texts, gs_error *error);

// Of names, shapes and content. It passes over sharded arrays, which no single rank can hash.
uint64_t gs_state_hash(const gs_state *state);
