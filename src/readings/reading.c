#include "src/readings/reading.h"

#include "src/base/random.h"

_Static_assert(sizeof(gs_form) == 24, "a form has no padding");

// Without the reader, which depends on the number of ranks.
int gs_compare_forms(const gs_form *a, const gs_form *b) {
    gs_form both[] = {*a, *b};
    both[0].reader = both[1].reader = 0;
    return memcmp((const char *)&both[0], (const char *)&both[1], sizeof *both);
}

gs_forms gs_forms_create(gs_pool *pool) {
    return (gs_forms){.positions = gs_key_map_create(pool), .items = GS_NEW(pool, gs_form, 0)};
}

uint32_t gs_forms_add(gs_forms *forms, const gs_form *form) {
    const uint64_t key = gs_hash(form, sizeof *form, 0);
    uint64_t position;
    if (gs_key_map_get(&forms->positions, key, &position))
        return (uint32_t)position;
    forms->items = gs_reserve(forms->positions.pool, forms->items, &forms->capacity,
                              forms->count + 1, sizeof *form);
    forms->items[forms->count] = *form;
    gs_key_map_add(&forms->positions, key, (uint64_t)forms->count);
    return (uint32_t)forms->count++;
}
