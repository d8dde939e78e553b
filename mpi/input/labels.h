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
    // The meter's first row also sums up the others.
    int8_t ever;         // a thief if any of its rows says so
    int8_t last_outcome; // of the meter's latest inspection, whose day follows; 0 if it has none
    int32_t last_day;
    bool dated;
    bool inspected; // on that date, as opposed to a date that only says when the label holds
    bool drawn_by_lot;
    char id[GS_ID_BYTES];
} gs_label_row;

// Collective. The rows of --labels, but for inspections after --to, as a settled directory of
// gs_label_row.
gs_status gs_labels_read(gs_job *job, gs_pool *pool, const gs_options *all, gs_directory *labels);

// Collective. Replaces the source's labels by those of --labels. A meter without one is unknown.
gs_status gs_labels_join(gs_job *job, gs_pool *pool, const gs_options *options, bool to_be_stored,
                         gs_source *source);
