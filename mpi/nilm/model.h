// A model of one appliance or several, as a state tree:
//   task, method, appliance, step_seconds   single values
//   options/                                every option, as texts
//   learned/coding/                         appliance_watts, mains_floor, mains_range, and for
//                                           --appliances, each one's unit and threshold
//   learned/estimator/                      what the method's network or stage saves
//   known_time                              see mpi/nilm/known_time.h
//   training/                               facts about the data, for people
#pragma once

#include "mpi/nilm/method.h"

// With the seed, these decide what is learned.
enum { GS_NILM_MODEL_OPTIONS = GS_NILM_OPTIONS | GS_TREE_OPTIONS };

typedef struct {
    const gs_nilm_method *method;
    gs_list appliances;
    bool whole_house; // it was trained with --appliances, so its results name each one
    int64_t step;
    uint64_t checksum;
    gs_decoder decoder;
    const gs_state *state;
} gs_nilm_model;

// What a method will be trained by, once every option has its value.
typedef struct {
    const gs_nilm_method *method;
    gs_options options;
    gs_usage_statistics usage[GS_MOST_APPLIANCES];
    gs_coding coding;
} gs_nilm_plan;

// Collective. The houses must be split.
gs_status gs_nilm_plan_make(gs_job *job, const gs_options *options, const gs_houses *houses,
                            gs_nilm_plan *plan);
// Collective. `state` is empty, or holds what an interrupted call left.
gs_status gs_nilm_train(gs_job *job, const gs_nilm_plan *plan, const gs_houses *houses,
                        gs_state *state);

// Collective. Checks a state that may be damaged or foreign, and must outlive the model.
gs_status gs_nilm_model_open(gs_job *job, gs_pool *pool, const char *name, const gs_state *state,
                             gs_nilm_model *model);
