#include "src/base/state.h"

#include "src/base/numeric.h"
#include "src/base/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char text[24];
} item_name;

size_t gs_type_size(gs_type type) {
    static const size_t sizes[] = {
        [GS_GROUP] = 0, [GS_CHAR] = 1, [GS_U8] = 1,  [GS_I16] = 2, [GS_I32] = 4,
        [GS_I64] = 8,   [GS_U64] = 8,  [GS_F32] = 4, [GS_F64] = 8};
    return sizes[type];
}

static size_t row_bytes(const gs_state *array) {
    return (size_t)array->columns * gs_type_size(array->type);
}

static gs_state *new_node(gs_pool *parent_pool, const char *name) {
    gs_pool *pool = gs_pool_create(parent_pool);
    gs_state *node = GS_NEW(pool, gs_state, 1);
    node->pool = pool;
    node->name = gs_format(pool, "%s", name);
    return node;
}

// The link that points at `name`, or at what would follow it.
static gs_state **link_to(gs_state *parent, const char *name) {
    gs_state **link = &parent->first_child;
    while (*link && strcmp((*link)->name, name) < 0)
        link = &(*link)->next;
    return link;
}

static gs_state *attach(gs_state *parent, gs_state *node) {
    gs_state_remove(parent, node->name);
    gs_state **link = link_to(parent, node->name);
    node->next = *link;
    return *link = node;
}

gs_state *gs_state_create(gs_pool *pool) {
    return new_node(pool, "");
}

gs_state *gs_state_find(const gs_state *parent, const char *name) {
    for (gs_state *child = parent ? parent->first_child : NULL; child; child = child->next)
        if (!strcmp(child->name, name))
            return child;
    return NULL;
}

gs_state *gs_state_group(gs_state *parent, const char *name) {
    gs_state *found = gs_state_find(parent, name);
    return found && found->type == GS_GROUP ? found : attach(parent, new_node(parent->pool, name));
}

static item_name name_item(int64_t number) {
    item_name name;
    snprintf(name.text, sizeof name.text, "%" PRId64, number);
    return name;
}

gs_state *gs_state_item(gs_state *parent, int64_t number) {
    return gs_state_group(parent, name_item(number).text);
}

gs_state *gs_state_find_item(const gs_state *parent, int64_t number) {
    return gs_state_find(parent, name_item(number).text);
}

void gs_state_remove(gs_state *parent, const char *name) {
    gs_state **link = link_to(parent, name);
    gs_state *node = *link;
    if (node && !strcmp(node->name, name)) {
        *link = node->next;
        gs_pool_destroy(node->pool);
    }
}

static gs_state *new_array(gs_pool *pool, const char *name, gs_type type, int64_t rows,
                           int64_t columns, const void *data) {
    gs_state *array = new_node(pool, name);
    array->type = type;
    array->rows = rows;
    array->columns = columns;
    array->data = data ? gs_copy(array->pool, data, rows, row_bytes(array))
                       : gs_alloc(array->pool, rows, row_bytes(array));
    return array;
}

gs_state *gs_state_copy(gs_state *parent, const char *name, const gs_state *source) {
    gs_state *copy =
        new_array(parent->pool, name, source->type, source->rows, source->columns, source->data);
    copy->sharded = source->sharded;
    for (const gs_state *child = source->first_child; child; child = child->next)
        gs_state_copy(copy, child->name, child);
    return attach(parent, copy);
}

gs_state *gs_state_put(gs_state *parent, const char *name, gs_type type, int64_t rows,
                       int64_t columns, const void *data) {
    return attach(parent, new_array(parent->pool, name, type, rows, columns, data));
}

gs_state *gs_state_append(gs_state *parent, const char *name, gs_type type, int64_t rows,
                          int64_t columns, const void *data) {
    gs_state *array = gs_state_find(parent, name);
    if (!array || array->type != type || array->columns != columns)
        return gs_state_put(parent, name, type, rows, columns, data);
    const size_t bytes = row_bytes(array);
    array->data = gs_resize(array->pool, array->data, array->rows + rows, bytes);
    if (rows)
        memcpy((char *)array->data + array->rows * bytes, data, rows * bytes);
    array->rows += rows;
    return array;
}

void gs_state_put_int(gs_state *parent, const char *name, int64_t value) {
    gs_state_put(parent, name, GS_I64, 1, 1, &value);
}

void gs_state_put_real(gs_state *parent, const char *name, double value) {
    gs_state_put(parent, name, GS_F64, 1, 1, &value);
}

void gs_state_put_text(gs_state *parent, const char *name, const char *text) {
    gs_state_put(parent, name, GS_CHAR, 1, (int64_t)strlen(text) + 1, text);
}

void gs_state_put_texts(gs_state *parent, const char *name, const char *const *texts,
                        int64_t count) {
    int64_t width = 1;
    for (int64_t i = 0; i < count; i++)
        width = gs_max(width, (int64_t)strlen(texts[i]) + 1);
    char *rows = gs_state_put(parent, name, GS_CHAR, count, width, NULL)->data;
    for (int64_t i = 0; i < count; i++)
        memcpy(rows + i * width, texts[i], strlen(texts[i]) + 1);
}

gs_status gs_state_get(const gs_state *parent, const char *name, gs_type type, int64_t rows,
                       int64_t columns, const gs_state **found, gs_error *error) {
    const gs_state *node = *found = gs_state_find(parent, name);
    if (!node)
        return GS_FAIL(error, "the part '%s' is missing", name);
    if (node->type != type || (rows != GS_ANY && node->rows != rows) ||
        (columns != GS_ANY && node->columns != columns))
        return GS_FAIL(error, "the part '%s' has the wrong type or shape", name);
    return GS_OK;
}

gs_status gs_state_get_finite(const gs_state *parent, const char *name, gs_type type, int64_t rows,
                              int64_t columns, const gs_state **found, gs_error *error) {
    GS_TRY(gs_state_get(parent, name, type, rows, columns, found, error));
    const void *data = (*found)->data;
    for (int64_t i = 0; i < (*found)->rows * (*found)->columns; i++)
        if (!isfinite(type == GS_F32 ? ((const float *)data)[i] : ((const double *)data)[i]))
            return GS_FAIL(error, "the part '%s' holds a value that is not a number", name);
    return GS_OK;
}

gs_status gs_state_get_int(const gs_state *parent, const char *name, int64_t least, int64_t most,
                           int64_t *value, gs_error *error) {
    const gs_state *array;
    GS_TRY(gs_state_get(parent, name, GS_I64, 1, 1, &array, error));
    *value = *(const int64_t *)array->data;
    if (*value < least || *value > most)
        return GS_FAIL(error, "the part '%s' is out of range (%" PRId64 ")", name, *value);
    return GS_OK;
}

gs_status gs_state_get_real(const gs_state *parent, const char *name, double *value,
                            gs_error *error) {
    const gs_state *array;
    GS_TRY(gs_state_get_finite(parent, name, GS_F64, 1, 1, &array, error));
    *value = *(const double *)array->data;
    return GS_OK;
}

static gs_status get_text_rows(const gs_state *parent, const char *name, int64_t count,
                               const gs_state **array, gs_error *error) {
    GS_TRY(gs_state_get(parent, name, GS_CHAR, count, GS_ANY, array, error));
    const int64_t width = (*array)->columns;
    for (int64_t i = 0; i < count; i++)
        if (!memchr((const char *)(*array)->data + i * width, 0, (size_t)width))
            return GS_FAIL(error, "the part '%s' is not text", name);
    return GS_OK;
}

gs_status gs_state_get_text(const gs_state *parent, const char *name, const char **text,
                            gs_error *error) {
    const gs_state *array;
    GS_TRY(get_text_rows(parent, name, 1, &array, error));
    *text = array->data;
    return GS_OK;
}

gs_status gs_state_get_texts(gs_pool *pool, const gs_state *parent, const char *name, int64_t count,
                             const char *const **texts, gs_error *error) {
    const gs_state *array;
    GS_TRY(get_text_rows(parent, name, count, &array, error));
    const char **rows = GS_NEW(pool, const char *, count);
    for (int64_t i = 0; i < count; i++)
        rows[i] = (const char *)array->data + i * array->columns;
    *texts = rows;
    return GS_OK;
}

uint64_t gs_state_hash(const gs_state *state) {
    const int64_t shape[] = {state->type, state->sharded ? 0 : state->rows, state->columns};
    uint64_t hash = gs_hash(shape, sizeof shape, 0);
    hash = gs_hash(state->data, (size_t)shape[1] * row_bytes(state), hash);
    for (const gs_state *child = state->first_child; child; child = child->next)
        hash = gs_draw(gs_hash(child->name, strlen(child->name), hash), gs_state_hash(child));
    return hash;
}
