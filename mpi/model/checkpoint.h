// A job's state on disk, from which the same command resumes on any number of ranks.
#pragma once

#include "mpi/job/job.h"
#include "src/options/options.h"

typedef struct {
    const char *path; // null without --checkpoint
    gs_state *root;
    gs_state *work; // where the learners keep their groups
} gs_checkpoint;

// Collective. Loads the checkpoint if its file exists, and from now on saves `work` whenever the
// training loop finds it due. `identity` has a text for everything that decides the result, named
// as the user knows it ("--trees", "data"); a checkpoint that differs in any of them is refused.
gs_status gs_checkpoint_begin(gs_job *job, gs_pool *pool, const gs_long_run_options *options,
                              const gs_state *identity, gs_checkpoint **begun);

// An entry with this text matches whatever the checkpoint has.
#define GS_ANY_IDENTITY "(not compared)"

// Not collective. Adds the seed and the options of these groups to an identity.
void gs_identify_options(gs_state *identity, const gs_options *options, unsigned groups);
// Not collective. Adds options that were saved as texts.
void gs_identify_saved_options(gs_state *identity, const gs_state *saved);
// Not collective. Adds a checksum.
void gs_identify_checksum(gs_state *identity, const char *name, uint64_t checksum);

// Collective. Removes the file; call it once the output is in place.
void gs_checkpoint_end(gs_job *job, const gs_checkpoint *checkpoint);
