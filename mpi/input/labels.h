// Labels in a file of their own: a meter and a label, and perhaps a date, on each row.
#pragma once

#include "mpi/comm/directory.h"
#include "mpi/data/source.h"
#include "src/options/input.h"
#include "src/options/options.h"

typedef struct {
    uint64_t key; // the meter's
    int64_t time; // 0 unless dated
    int8_t label; // of this row
    int8_t ever;  // of the meter: a thief if any of its rows says so
    bool dated;
    char id[GS_ID_BYTES];
} gs_label_row;

// Collective. Every row of --labels, as a settled directory of gs_label_row.
gs_status gs_labels_read(gs_job *job, gs_pool *pool, const gs_input_options *options,
                         gs_directory *labels);

// Collective. Replaces the source's labels by those of --labels. A meter without one is unknown.
gs_status gs_labels_join(gs_job *job, gs_pool *pool, const gs_options *options, gs_source *source);
