// Presets are sets of options that lie beneath the user's own. Nothing here is collective.
#pragma once

#include "mpi/model/method.h"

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
} gs_setup;

// Takes the model options from these layers, the later ones winning: `beneath` (settings; may be
// null), the preset if `name` is one, `typed` (a text for each option that the user gave), and
// `above`. All other options come from `base`.
gs_status gs_setup_resolve(gs_pool *pool, const gs_options *base, const char *name,
                           const char *beneath, const gs_state *typed, const char *above,
                           gs_setup *setup, gs_error *error);
