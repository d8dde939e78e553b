// The input, prepared for one method and held in canonical order.
#pragma once

#include "data/census.h"
#include "data/dataset.h"
#include "pipeline/preset.h"

typedef struct {
    const gs_source *readings;
    gs_census census;
    gs_state *recipe; // how the rows were prepared
    gs_dataset data;
    gs_table table;
    gs_rows labelled, unlabelled; // of the meters with enough readings
    double seconds;               // that it took to read and prepare
} gs_sample;

// Collective. Refuses input that lacks either class. `readings` must outlive the sample.
gs_status gs_sample_load(gs_job *job, gs_pool *pool, const gs_setup *setup,
                         const gs_source *readings, gs_sample **loaded);

// Collective. Of the prepared rows, their groups and their labels.
uint64_t gs_sample_checksum(gs_comm *comm, const gs_sample *sample);

// Keeps the sample that was last asked for, for commands that try many setups.
typedef struct {
    gs_pool *parent, *pool;
    const gs_source *readings;
    gs_sample *sample;
    uint64_t key;
} gs_sample_cache;

// Collective. The sample lasts until a call asks for another.
gs_status gs_sample_cached(gs_job *job, gs_sample_cache *cache, const gs_setup *setup,
                           const gs_sample **sample);
