#include "mpi/model/checkpoint.h"

#include "mpi/store/state_file.h"
#include "src/base/simd.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const char KIND[] = "checkpoint";

static gs_status write_checkpoint(gs_job *job, void *self) {
    const gs_checkpoint *checkpoint = self;
    return gs_state_write(job, checkpoint->path, KIND, checkpoint->root,
                          gs_state_hash(gs_state_find(checkpoint->root, "identity")));
}

static const char *text_or_unset(const gs_state *identity, const char *name) {
    const char *text;
    gs_error absent;
    return gs_state_get_text(identity, name, &text, &absent) == GS_OK ? text : "not set";
}

static gs_status compare_entries(const gs_state *entries, const gs_state *saved,
                                 const gs_state *current, gs_error *error) {
    for (const gs_state *entry = entries->first_child; entry; entry = entry->next) {
        const char *then = text_or_unset(saved, entry->name);
        const char *now = text_or_unset(current, entry->name);
        if (strcmp(then, now) != 0 && strcmp(now, GS_ANY_IDENTITY) != 0)
            return GS_FAIL(error,
                           "it is a checkpoint of another run: %s was %s, and is now %s; restore "
                           "that, or delete the checkpoint to start again",
                           entry->name, then, now);
    }
    return GS_OK;
}

static gs_status resume(gs_job *job, gs_pool *pool, const gs_state *identity,
                        gs_checkpoint *checkpoint) {
    GS_TRY(gs_state_read(job, pool, checkpoint->path, KIND, &checkpoint->root));
    const gs_state *saved = gs_state_group(checkpoint->root, "identity");
    gs_status status = compare_entries(identity, saved, identity, &job->error);
    if (status == GS_OK)
        status = compare_entries(saved, saved, identity, &job->error);
    if (status == GS_OK)
        gs_say(job, "resuming from %s", checkpoint->path);
    return gs_error_within(&job->error, status, checkpoint->path);
}

// Each kind of CPU rounds matrix products in its own way. That is no reason to lose the work.
static void note_kind_of_cpu(const gs_job *job, gs_checkpoint *checkpoint) {
    GS_SCRATCH(scratch);
    const char *now = gs_simd_name(gs_simd_level()), *then = text_or_unset(checkpoint->root, "cpu");
    if (gs_state_find(checkpoint->root, "cpu") && strcmp(then, now) != 0)
        gs_warn(job, gs_format(scratch,
                               "%s was written with %s, and this run uses %s. Trees come out the "
                               "same, but a network will differ slightly from an unbroken run's.",
                               checkpoint->path, then, now));
    gs_state_put_text(checkpoint->root, "cpu", now);
}

// After any other failure, starting afresh would overwrite the work so far.
static bool is_absent(const char *path) {
    return access(path, F_OK) != 0 && errno == ENOENT;
}

gs_status gs_checkpoint_begin(gs_job *job, gs_pool *pool, const gs_long_run_options *options,
                              const gs_state *identity, gs_checkpoint **begun) {
    const char *path = options->checkpoint;
    gs_checkpoint *checkpoint = *begun = GS_NEW(pool, gs_checkpoint, 1);
    *checkpoint = (gs_checkpoint){.path = path, .root = gs_state_create(pool)};
    if (path && gs_any(job->comm, job->comm->rank == 0 && !is_absent(path)))
        GS_TRY(resume(job, pool, identity, checkpoint));
    note_kind_of_cpu(job, checkpoint);
    gs_state_copy(checkpoint->root, "identity", identity);
    checkpoint->work = gs_state_group(checkpoint->root, "work");
    if (path)
        job->checkpointer =
            (gs_checkpointer){write_checkpoint, checkpoint, options->checkpoint_every, gs_now()};
    return GS_OK;
}

void gs_identify_saved_options(gs_state *identity, const gs_state *saved) {
    GS_SCRATCH(scratch);
    for (const gs_state *option = saved->first_child; option; option = option->next)
        gs_state_copy(identity, gs_format(scratch, "--%s", option->name), option);
}

void gs_identify_options(gs_state *identity, const gs_options *options, unsigned groups) {
    GS_SCRATCH(scratch);
    gs_state *saved = gs_state_create(scratch);
    gs_options_save(options, groups, saved);
    gs_identify_saved_options(identity, saved);
}

void gs_identify_checksum(gs_state *identity, const char *name, uint64_t checksum) {
    GS_SCRATCH(scratch);
    gs_state_put_text(identity, name, gs_format(scratch, "%016" PRIx64, checksum));
}

void gs_checkpoint_end(gs_job *job, const gs_checkpoint *checkpoint) {
    job->checkpointer = (gs_checkpointer){0};
    gs_barrier(job->comm);
    if (checkpoint->path && job->comm->rank == 0)
        unlink(checkpoint->path);
}
