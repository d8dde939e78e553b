// Finds the columns that give the quality of each part of a day.
#include "src/schema/role_search.h"

static void take(const gs_role_search *in, int64_t *columns, int64_t count) {
    in->layout->qualities.columns = columns;
    in->layout->qualities.count = count;
    for (int64_t i = 0; i < count; i++)
        in->taken[columns[i]] = true;
}

gs_status gs_choose_qualities(const gs_role_search *in, const char *name, gs_row_filter filter) {
    if (in->layout->qualities.count)
        return GS_FAIL_USAGE(in->error, "only one --missing-where may name columns with a *");
    gs_selection named;
    GS_TRY(gs_select_listed(in, "missing-where", name, &named));
    in->layout->qualities = (gs_qualities){.name = name, .filter = filter};
    take(in, named.columns, named.count);
    return GS_OK;
}

// Qualities are often blank unless something is wrong, and may be numbers.
static bool holds_qualities(const gs_role_search *in, const gs_day_block *block) {
    const gs_column *first = gs_column_at(in, *block->columns);
    bool any_numbers = false;
    for (int64_t i = 0; i < block->count; i++)
        any_numbers |= gs_column_at(in, block->columns[i])->numbers > 0;
    return !any_numbers || gs_names_a_kind_of_reading(first) ||
           gs_name_has_word(first->name, "q|qual|qc|qf|s|st|f");
}

gs_status gs_assign_qualities(const gs_role_search *in) {
    gs_qualities *qualities = &in->layout->qualities;
    const bool chosen = qualities->count;
    const gs_selection among =
        chosen ? (gs_selection){qualities->columns, qualities->count} : gs_spare(in, gs_is_named);
    gs_day_block *blocks = NULL;
    const int64_t count =
        in->layout->kind == GS_DAYS
            ? gs_find_day_blocks(in->pool, in->header, among.columns, among.count, &blocks)
            : 0;
    for (int64_t b = 0; b < count; b++) {
        if (blocks[b].count != in->layout->day.count ||
            !(chosen ? count == 1 : holds_qualities(in, &blocks[b])))
            continue;
        take(in, blocks[b].columns, blocks[b].count);
        qualities->name = chosen ? qualities->name : gs_pattern_of_block(in, &blocks[b]);
        return GS_OK;
    }
    return chosen
               ? GS_FAIL(in->error,
                         "--missing-where: '%s' must match one column for each of a day's readings",
                         qualities->name)
               : GS_OK;
}
