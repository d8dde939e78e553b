#include "src/options/options.h"

#include "src/options/value.h"

#include <string.h>

#define GROUP(title, member)                                                                       \
    { title, gs_##member##_option_table, offsetof(gs_options, member) }

const gs_option_group gs_option_groups[] = {
    GROUP("Every command", common),

    GROUP("Input", input),
    GROUP("Further tables", grid),
    GROUP("Method and split", method),
    GROUP("Cleaning", clean),
    GROUP("Trees", tree),
    GROUP("Forests", forest),
    GROUP("Networks", network),
    GROUP("PCA and ICA", projection),
    GROUP("Long runs", long_run),
    GROUP("Houses", houses),
    GROUP("Load disaggregation", nilm),
    {0},
};

void gs_options_reset(gs_options *options, unsigned groups) {
    if (groups & GS_INPUT_OPTIONS)
        options->input.stored = (gs_inspected_sets){0};
    for (int g = 0; gs_option_groups[g].table; g++)
        if (groups >> g & 1)
            gs_option_table_reset(gs_option_groups[g].table,
                                  (char *)options + gs_option_groups[g].offset);
}

gs_options gs_default_options(void) {
    gs_options options = {0};
    gs_options_reset(&options, ~0u);
    return options;
}

gs_status gs_options_set(gs_options *options, unsigned groups, const char *name, const char *value,
                         gs_error *error) {
    for (int g = 0; gs_option_groups[g].table; g++) {
        const gs_option *option = gs_option_find(gs_option_groups[g].table, name);
        if (option && groups >> g & 1)
            return gs_option_parse(option, value, (char *)options + gs_option_groups[g].offset,
                                   error);
    }
    return GS_FAIL_USAGE(error, "--%s is not an option that can be set here", name);
}

void gs_options_save(const gs_options *options, unsigned groups, gs_state *saved) {
    GS_SCRATCH(scratch);
    const gs_option *seed = gs_option_find(gs_common_option_table, "seed");
    gs_state_put_text(saved, seed->name, gs_option_text(scratch, seed, &options->common));
    for (int g = 0; gs_option_groups[g].table; g++)
        if (groups >> g & 1)
            gs_option_table_save(gs_option_groups[g].table,
                                 (const char *)options + gs_option_groups[g].offset, saved);
}

uint64_t gs_options_hash(const gs_options *options, unsigned groups) {
    GS_SCRATCH(scratch);
    gs_state *saved = gs_state_create(scratch);
    gs_options_save(options, groups, saved);
    return gs_state_hash(saved);
}

gs_status gs_options_load(gs_options *options, unsigned groups, const gs_state *saved,
                          gs_error *error) {
    gs_options_reset(options, groups);
    for (const gs_state *entry = saved->first_child; entry; entry = entry->next) {
        const char *value;
        GS_TRY(gs_state_get_text(saved, entry->name, &value, error));
        const unsigned within = strcmp(entry->name, "seed") ? groups : GS_COMMON_OPTIONS;
        if (gs_options_set(options, within, entry->name, value, error) != GS_OK)
            return GS_FAILED;
    }
    return GS_OK;
}

bool gs_is_option_among(const char *name, const char *names) {
    for (size_t length; names && *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        if (length == strlen(name) && !strncmp(names, name, length))
            return true;
    }
    return false;
}
