#include "mpi/model/preset.h"

#include "src/base/numeric.h"
#include "src/base/text_buffer.h"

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

static gs_status apply_settings(gs_pool *pool, gs_options *options, const char *settings,
                                gs_error *error) {
    char *rest = gs_format(pool, "%s", settings ? settings : "");
    for (char *value; (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        if (*name && !value)
            return GS_FAIL_USAGE(error, "'%s' needs a value, as in %s=VALUE", name, name);
        if (*name)
            GS_TRY(set_option(options, name, value, error));
    }
    return GS_OK;
}

static gs_status apply_typed(gs_options *options, const gs_state *typed, gs_error *error) {
    if (gs_state_find(typed, "folds") && gs_state_find(typed, "holdout"))
        return GS_FAIL_USAGE(error, "--folds and --holdout are two ways to split; give one");
    for (const gs_state *option = typed->first_child; option; option = option->next)
        GS_TRY(set_option(options, option->name, option->data, error));
    return GS_OK;
}

gs_status gs_setup_resolve(gs_pool *pool, const gs_options *base, const char *name,
                           const char *beneath, const gs_state *typed, const char *above,
                           gs_setup *setup, gs_error *error) {
    const gs_preset *preset = gs_preset_find(name);
    gs_options *options = &setup->options;
    *options = *base;
    gs_options_reset(options, GS_MODEL_OPTIONS);
    GS_TRY(apply_settings(pool, options, "folds=5", error));
    GS_TRY(apply_settings(pool, options, beneath, error));
    if (preset) {
        GS_TRY(apply_settings(pool, options, preset->protocol, error));
        GS_TRY(apply_settings(pool, options, preset->classifier, error));
    }
    GS_TRY(apply_typed(options, typed, error));
    GS_TRY(apply_settings(pool, options, above, error));
    options->method.name = name;
    GS_TRY(gs_method_find(preset ? preset->method : name, options, &setup->method, error));
    // Without trees, --learning-rate can only mean the network's.
    if (gs_stage_reads(setup->method.classifier, "network-rate"))
        options->network.rate = gs_real_or(options->network.rate, options->tree.learning_rate);
    return GS_OK;
}
