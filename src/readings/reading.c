#include "src/readings/reading.h"

#include "src/base/random.h"

_Static_assert(sizeof(gs_form) == 24, "a form has no padding");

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
