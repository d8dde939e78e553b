#include "src/schema/header.h"

#include "src/base/numeric.h"

#include <inttypes.h>

int64_t gs_header_find(const gs_header *header, const char *names) {
    return gs_header_find_among(header, names, NULL);
}

bool gs_header_has(const gs_header *header, const char *name) {
    for (int64_t i = 0; i < header->count; i++)
        if (!strcmp(header->columns[i].name, name))
            return true;
    return false;
}

int64_t gs_header_find_among(const gs_header *header, const char *names, const bool *taken) {
    int64_t best = -1;
    int best_position = INT32_MAX;
    for (int64_t i = 0; i < header->count; i++) {
        const char *name = header->columns[i].name;
        const int position =
            gs_is_digit(*name) || (taken && taken[i]) ? -1 : gs_name_among(gs_cell_of(name), names);
        if (position >= 0 && position < best_position) {
            best = i;
            best_position = position;
        }
    }
    return best;
}

gs_status gs_header_choose(const gs_header *header, const char *option, const char *name,
                           int64_t *column, gs_error *error) {
    GS_SCRATCH(scratch);
    int64_t alike = 0;
    for (int64_t i = 0; i < header->count; i++) {
        const bool exact = !strcmp(header->columns[i].name, name);
        if (!exact && !gs_same_name(header->columns[i].name, name))
            continue;
        *column = i;
        if (exact)
            return GS_OK;
        alike++;
    }
    if (alike == 1)
        return GS_OK;
    return GS_FAIL(error, "--%s names '%s', which is not one of the columns: %s", option, name,
                   gs_header_list(scratch, header, NULL, header->count));
}

const char *gs_header_list(gs_pool *pool, const gs_header *header, const int64_t *columns,
                           int64_t count) {
    enum { MOST_NAMES = 10 };
    gs_text list = {.pool = pool};
    gs_text_append(&list, "", 0);
    for (int64_t i = 0; i < gs_min(count, MOST_NAMES); i++) {
        const char *name = header->columns[columns ? columns[i] : i].name;
        gs_text_add(&list, "%s'%s'", i ? ", " : "", gs_cell_excerpt(pool, gs_cell_of(name)));
    }
    if (count > MOST_NAMES)
        gs_text_add(&list, " and %" PRId64 " more", count - MOST_NAMES);
    return list.bytes;
}
