// The options that several commands share. A command's own options live in its file.
#pragma once

#include "src/base/state.h"
#include "src/options/clean.h"
#include "src/options/common.h"
#include "src/options/forest.h"
#include "src/options/grid.h"
#include "src/options/houses.h"
#include "src/options/input.h"
#include "src/options/long_run.h"
#include "src/options/method.h"
#include "src/options/network.h"
#include "src/options/nilm.h"
#include "src/options/projection.h"
#include "src/options/tree.h"

// Plain data: copy it to vary it. Its texts belong to whoever set them.
typedef struct {
    gs_common_options common;
    gs_input_options input;
    gs_grid_options grid;
    gs_method_options method;
    gs_clean_options clean;
    gs_tree_options tree;
    gs_forest_options forest;
    gs_network_options network;
    gs_projection_options projection;
    gs_long_run_options long_run;
    gs_houses_options houses;
    gs_nilm_options nilm;
} gs_options;

// Bits that select groups, in the order of gs_option_groups.
enum {
    GS_COMMON_OPTIONS = 1 << 0,
    GS_INPUT_OPTIONS = 1 << 1,
    GS_GRID_OPTIONS = 1 << 2,
    GS_METHOD_OPTIONS = 1 << 3,
    GS_CLEAN_OPTIONS = 1 << 4,
    GS_TREE_OPTIONS = 1 << 5,
    GS_FOREST_OPTIONS = 1 << 6,
    GS_NETWORK_OPTIONS = 1 << 7,
    GS_PROJECTION_OPTIONS = 1 << 8,
    GS_LONG_RUN_OPTIONS = 1 << 9,
    GS_HOUSES_OPTIONS = 1 << 10,
    GS_NILM_OPTIONS = 1 << 11,
    // With the seed, these decide what is learned, so models and checkpoints record them.
    GS_MODEL_OPTIONS = GS_METHOD_OPTIONS | GS_CLEAN_OPTIONS | GS_TREE_OPTIONS | GS_FOREST_OPTIONS |
                       GS_NETWORK_OPTIONS | GS_PROJECTION_OPTIONS,
};

typedef struct {
    const char *title;
    const gs_option *table; // null ends the list of groups
    size_t offset;          // within gs_options
} gs_option_group;

extern const gs_option_group gs_option_groups[];

gs_options gs_default_options(void);
void gs_options_reset(gs_options *options, unsigned groups);
// Sets an option of one of the selected groups by name.
gs_status gs_options_set(gs_options *options, unsigned groups, const char *name, const char *value,
                         gs_error *error);
// One text for the seed and for each option of the selected groups that has a value.
void gs_options_save(const gs_options *options, unsigned groups, gs_state *saved);
// Of the same.
uint64_t gs_options_hash(const gs_options *options, unsigned groups);
// Replaces the seed and the selected groups by what was saved. `saved` must outlive the options.
gs_status gs_options_load(gs_options *options, unsigned groups, const gs_state *saved,
                          gs_error *error);

// Whether `names`, which are joined by spaces, hold this one. They may be null.
bool gs_is_option_among(const char *name, const char *names);
