#include "src/nilm/wanted.h"

#include "src/options/value.h"
#include "src/schema/names.h"

// `apply` writes these columns beside those of the appliances.
#define OWN_COLUMNS "house|time|mains|other"

// NAME or NAME:WATTS.
static gs_status parse_item(gs_pool *pool, gs_nilm_options options, const char **name,
                            double *on_watts, gs_error *error) {
    const char *colon = strrchr(*name, ':');
    if (colon)
        GS_TRY(gs_option_parse(gs_option_find(gs_nilm_option_table, "on-watts"), colon + 1,
                               &options, error));
    *on_watts = options.on_watts;
    const int64_t size = colon ? colon - *name : (int64_t)strlen(*name);
    *name = gs_cell_copy(pool, gs_cell_trim((gs_cell){*name, size}));
    if (!**name || gs_name_among(gs_cell_of(*name), OWN_COLUMNS) >= 0)
        return GS_FAIL_USAGE(error, "--appliances: '%s' cannot be the name of an appliance", *name);
    return GS_OK;
}

gs_status gs_wanted_parse(gs_pool *pool, const gs_nilm_options *options, gs_wanted *wanted,
                          gs_error *error) {
    *wanted = (gs_wanted){{1, {options->appliance}}, {options->on_watts}};
    if (options->appliance && options->appliances)
        return GS_FAIL_USAGE(error, "give --appliance or --appliances, but not both");
    if (options->appliance && *options->appliance)
        return GS_OK;
    if (!options->appliances)
        return GS_FAIL_USAGE(error, "name the appliance to learn, as in --appliance kettle, or "
                                    "several, as in --appliances kettle,dishwasher");
    gs_list *names = &wanted->names;
    *names = (gs_list){0};
    GS_TRY(gs_option_split(pool, "appliances", options->appliances, names, error));
    if (names->count > GS_MOST_APPLIANCES)
        return GS_FAIL_USAGE(error, "one model takes at most %d appliances", GS_MOST_APPLIANCES);
    for (int a = 0; a < names->count; a++) {
        GS_TRY(parse_item(pool, *options, &names->items[a], &wanted->on_watts[a], error));
        for (int before = 0; before < a; before++)
            if (gs_same_appliance(names->items[before], names->items[a]))
                return GS_FAIL_USAGE(error, "--appliances: '%s' and '%s' are the same appliance",
                                     names->items[before], names->items[a]);
    }
    return GS_OK;
}
