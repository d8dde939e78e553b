// Presets are sets of options that lie beneath the user's own. Nothing here is collective.
#pragma once

#include "mpi/model/method.h"
#include "src/options/settings.h"

// Settings read "name=value name=value".
typedef struct {
    const char *name, *method;
    const char *protocol; // split, cleaning and features: what the paper's rival methods share
    const char *classifier;
} gs_preset;

// Null if there is none of that name.
const gs_preset *gs_preset_find(const char *name);
const char *gs_preset_names(gs_pool *pool);

// A method with all that decides what it learns.
typedef struct {
    gs_method method;
    gs_options options;
    gs_settings asked; // the model options that the user gave, as opposed to a preset
} gs_setup;

// Takes the model options from these layers, the later ones winning: `beneath` (settings; may be
// null), the preset if `name` is one, `typed` (what the user gave; may be null), and
// `above`. All other options come from `base`.
gs_status gs_setup_resolve(gs_pool *pool, const gs_options *base, const char *name,
                           const char *beneath, const gs_settings *typed, const char *above,
                           gs_setup *setup, gs_error *error);

// The same for an entry of --methods: METHOD[:option=value...].
gs_status gs_setup_of_entry(gs_pool *pool, const gs_options *base, const char *entry,
                            const char *beneath, const gs_settings *typed, gs_setup *setup,
                            gs_error *error);

// Whether a model option has any say in what the setup learns.
bool gs_setup_uses(const gs_setup *setup, const char *option);
// Warns of each option that the user gave and that none of the setups uses.
void gs_warn_of_unused_options(const gs_job *job, const gs_setup *const *setups, int count);
