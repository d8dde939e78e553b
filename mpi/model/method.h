// A method is one choice of features and one of classifier. Nothing here is collective.
#pragma once

#include "mpi/prepare/prepare.h"
#include "mpi/train/stage.h"

enum { GS_MOST_STAGES = 4 };

typedef struct {
    const char *name;
    gs_extraction extraction;
    const gs_stage *stage; // that learns further features from those; may be null
} gs_features;

typedef struct {
    gs_features features;
    const gs_stage *classifier;
    int stage_count;
    const gs_stage *stages[GS_MOST_STAGES]; // the classifier is last
    const char *slots[GS_MOST_STAGES];      // their groups in a model
    bool stops_early;
} gs_method;

// Every FEATURES+CLASSIFIER, joined by spaces.
const char *gs_method_names(gs_pool *pool);

// Words all that --method takes.
const char *gs_method_choices(gs_pool *pool);
// `name` is FEATURES+CLASSIFIER. `customers` says whether it has a table of them.
gs_status gs_method_find(const char *name, const gs_options *options, bool customers,
                         gs_method *method, gs_error *error);
const char *gs_method_name(gs_pool *pool, const gs_method *method);
