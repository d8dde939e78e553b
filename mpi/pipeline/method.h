// A method is one choice of features and one of classifier. Nothing here is collective.
#pragma once

#include "series/prepare.h"
#include "train/stage.h"

enum { GS_MOST_STAGES = 3 };

typedef struct {
    const char *name; // null ends a table
    const gs_stage *stage;
    gs_family family;
    unsigned traits;
    gs_extraction extraction; // of features
} gs_method_part;

extern const gs_method_part gs_feature_table[], gs_classifier_table[];

typedef struct {
    const gs_method_part *features, *classifier;
    int stage_count;
    const gs_stage *stages[GS_MOST_STAGES]; // the classifier is last
    const char *slots[GS_MOST_STAGES];      // their groups in a model
    bool stops_early;
} gs_method;

gs_family gs_classifier_family(const gs_stage *classifier);

// Words all that --method takes.
const char *gs_method_choices(gs_pool *pool);
// `name` is FEATURES+CLASSIFIER.
gs_status gs_method_find(const char *name, const gs_options *options, gs_method *method,
                         gs_error *error);
const char *gs_method_name(gs_pool *pool, const gs_method *method);
