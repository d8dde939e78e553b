#include "mpi/model/preset.h"

#include "src/base/numeric.h"
#include "src/base/text_buffer.h"
#include "src/options/value.h"

#include <string.h>
#include <strings.h>

static const gs_preset presets[] = {
    {"auto", "profile+blend", "", ""},
    {"ssae-hddf", "ssae+hddf",
     "holdout=0.2 outliers=drop max-step-missing=0.5 max-missing=0.6 fill=average scan=always", ""},
    {"cnn-lg", "cnn+gbdt",
     "holdout=0.5 validation=0.2 oversample=1 fill=newton outliers=repair epochs=10",
     "goss-top=0.2 goss-rest=0.1 depth=8 leaves=31"},
    {"xgb-indicators", "indicators+xgb",
     "holdout=0.3 validation=0 calibration-folds=5 use-days=working fill=lagrange",
     "trees=48 depth=5 learning-rate=0.5 row-sample=0.9 feature-sample=1 l2=5 min-leaf=1 "
     "min-hessian=1"},
};

const gs_preset *gs_preset_find(const char *name) {
    for (int i = 0; i < GS_COUNT(presets); i++)
        if (!strcasecmp(presets[i].name, name))
            return &presets[i];
    return NULL;
}

const char *gs_preset_names(gs_pool *pool) {
    gs_text names = {.pool = pool};
    for (int i = 0; i < GS_COUNT(presets); i++)
        gs_text_add(&names, "%s%s", i ? ", " : "", presets[i].name);
    return names.bytes;
}

static gs_status set_option(gs_options *options, const char *name, const char *value,
                            gs_error *error) {
    // These are two ways to split, so each replaces the other.
    if (!strcmp(name, "folds"))
        options->method.holdout = GS_UNSET;
    if (!strcmp(name, "holdout"))
        options->method.folds = GS_UNSET;
    return gs_options_set(options, GS_MODEL_OPTIONS, name, value, error);
}

gs_status gs_setup_resolve(gs_pool *pool, const gs_options *base, const char *name,
                           const char *beneath, const gs_settings *typed, const char *above,
                           gs_setup *setup, gs_error *error) {
    const gs_preset *preset = gs_preset_find(name);
    gs_settings all = {.pool = pool};
    const char *lower[] = {"folds=5", beneath, preset ? preset->protocol : NULL,
                           preset ? preset->classifier : NULL};
    for (int i = 0; i < GS_COUNT(lower); i++)
        GS_TRY(gs_settings_add_list(&all, lower[i], ' ', error));
    const int64_t unasked = all.count;
    if (typed && gs_settings_find(typed, "folds") && gs_settings_find(typed, "holdout"))
        return GS_FAIL_USAGE(error, "--folds and --holdout are two ways to split; give one");
    for (int64_t i = 0; typed && i < typed->count; i++)
        gs_settings_add(&all, typed->items[i].name, typed->items[i].value);
    GS_TRY(gs_settings_add_list(&all, above, ' ', error));
    *setup = (gs_setup){.options = *base,
                        .asked = {.items = all.items + unasked, .count = all.count - unasked}};
    gs_options *options = &setup->options;
    gs_options_reset(options, GS_MODEL_OPTIONS);
    for (int64_t i = 0; i < all.count; i++)
        GS_TRY(set_option(options, all.items[i].name, all.items[i].value, error));
    options->method.name = name;
    GS_TRY(gs_method_find(preset ? preset->method : name, options, options->grid.customers,
                          &setup->method, error));
    // Without trees, --learning-rate can only mean the network's.
    if (gs_stage_reads(setup->method.classifier, "network-rate"))
        options->network.rate = gs_real_or(options->network.rate, options->tree.learning_rate);
    return GS_OK;
}

static bool split_uses(const gs_setup *setup, const char *option) {
    const bool lone_model = setup->options.method.holdout != GS_UNSET;
    if (!strcmp(option, "validation"))
        return lone_model || setup->method.stops_early;
    return lone_model || strcmp(option, "calibration-folds") != 0;
}

static bool cleaning_uses(const gs_setup *setup, const char *option) {
    const gs_extraction extraction = setup->method.features.extraction;
    const gs_grid_options *grid = &setup->options.grid;
    const bool takes_tables = extraction == GS_INDICATORS || extraction == GS_PROFILE;
    if (!strcmp(option, "statistics"))
        return extraction == GS_STATS;
    if (!strcmp(option, "indicator-days"))
        return extraction == GS_INDICATORS || (takes_tables && (grid->supply || grid->alarms));
    if (!strcmp(option, "loss-rise"))
        return takes_tables && grid->supply;
    if (gs_is_option_among(option, "alarm-types usual-alarms"))
        return takes_tables && grid->alarms;
    if (!strcmp(option, "fill-neighbours"))
        return setup->options.clean.fill > GS_FILL_LINEAR;
    return grid->categories || strcmp(option, "category") != 0;
}

bool gs_setup_uses(const gs_setup *setup, const char *option) {
    const gs_method *method = &setup->method;
    for (int i = 0; i < method->stage_count; i++)
        if (gs_stage_reads(method->stages[i], option))
            return true;
    if (gs_option_find(gs_method_option_table, option))
        return split_uses(setup, option);
    if (gs_option_find(gs_clean_option_table, option))
        return cleaning_uses(setup, option);
    if (!strcmp(option, "learning-rate"))
        return gs_stage_reads(method->classifier, "network-rate");
    return gs_is_option_among(option, "seed scaling");
}

void gs_warn_of_unused_options(const gs_job *job, const gs_setup *const *setups, int count) {
    GS_SCRATCH(scratch);
    gs_settings seen = {.pool = scratch};
    for (int s = 0; s < count; s++)
        for (int64_t i = 0; i < setups[s]->asked.count; i++) {
            const char *option = setups[s]->asked.items[i].name;
            bool settled = gs_settings_find(&seen, option);
            for (int other = 0; other < count && !settled; other++)
                settled = gs_setup_uses(setups[other], option);
            if (!settled)
                gs_warn_of_unused_option(job, option,
                                         count > 1 ? "any of these methods"
                                                   : setups[s]->options.method.name);
            gs_settings_add(&seen, option, NULL);
        }
}

gs_status gs_setup_of_entry(gs_pool *pool, const gs_options *base, const char *entry,
                            const char *beneath, const gs_settings *typed, gs_setup *setup,
                            gs_error *error) {
    char *settings = gs_format(pool, "%s", entry);
    const char *name = strsep(&settings, ":");
    for (char *colon; settings && (colon = strchr(settings, ':'));)
        *colon = ' ';
    return gs_setup_resolve(pool, base, name, beneath, typed, settings, setup, error);
}
