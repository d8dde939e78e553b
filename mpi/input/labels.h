// Labels in a table of their own: a meter and a label, and perhaps a date, on each row. The table
// holds the rows of --labels, and the inspections that the input's data sets keep.
#pragma once

#include "mpi/comm/directory.h"
#include "mpi/data/label_row.h"
#include "mpi/data/source.h"
#include "src/options/input.h"

// Collective. Sets `options->stored` to the data sets among `paths` that keep inspections.
gs_status gs_labels_find_stored(gs_job *job, gs_pool *pool, const char *const *paths, int count,
                                gs_input_options *options);

// Collective. The table's rows as a settled directory of gs_label_row, which is empty if there is
// no table. Inspections after --to give no label.
gs_status gs_labels_read(gs_job *job, gs_pool *pool, const gs_input_options *options,
                         gs_directory *labels);

typedef struct {
    int64_t dated, inspections;
} gs_label_counts;

// Collective. Leaves only the rows that give a label, each of them once, and counts those of all
// ranks.
gs_label_counts gs_labels_tidy(gs_comm *comm, gs_directory *labels);

// Collective. Replaces the source's labels by the table's. With --labels, a meter that the table
// lacks is unknown. Without it, a label that came from another input file stays.
gs_status gs_labels_join(gs_job *job, gs_pool *pool, const gs_input_options *options,
                         gs_source *source);
