// Labels in a table of their own: a meter and a label, and perhaps a date, on each row. The table
// is the file of --labels, or else the inspections that the input's data sets hold.
#pragma once

#include "mpi/comm/directory.h"
#include "mpi/data/label_row.h"
#include "mpi/data/source.h"
#include "src/options/input.h"

// Collective. Without --labels, lets the inspections in the data sets among `paths` stand for it.
gs_status gs_labels_find_stored(gs_job *job, gs_pool *pool, const char *const *paths, int count,
                                gs_input_options *options);

// Collective. The table's rows, but for inspections after --to, as a settled directory of
// gs_label_row.
gs_status gs_labels_read(gs_job *job, gs_pool *pool, const gs_input_options *options,
                         gs_directory *labels);

// Collective. The same, but only the rows of these meters, and each of them once.
gs_status gs_labels_of_meters(gs_job *job, gs_pool *pool, const gs_input_options *options,
                              const uint64_t *keys, int64_t count, gs_directory *labels);

// Collective. Replaces the source's labels by the table's. A meter that the file of --labels lacks
// is unknown. One that the stored inspections lack keeps its label, which is from another file.
gs_status gs_labels_join(gs_job *job, gs_pool *pool, const gs_input_options *options,
                         gs_source *source);
