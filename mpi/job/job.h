// What every collective step of a command shares: its ranks, its error, its clock and its voice.
//
// A function that takes a job is collective, and returns the same status on every rank. After a
// local step that can fail, it calls gs_job_agree before the next collective.
#pragma once

#include "mpi/comm/comm.h"

typedef enum {
    GS_PHASE_OTHER,
    GS_PHASE_READ,
    GS_PHASE_FEATURES,
    GS_PHASE_FIT,
    GS_PHASE_SCORE,
    GS_PHASE_WRITE,
    GS_PHASES
} gs_phase;

typedef struct gs_job gs_job;

// How the training loop saves the job's whole state, without knowing the store.
typedef struct {
    gs_status (*write)(gs_job *job, void *self); // null if no checkpoint was asked for
    void *self;
    double every_seconds, last_written;
} gs_checkpointer;

struct gs_job {
    gs_comm *comm;
    gs_error error;
    bool quiet;
    const char *part; // such as "fold 2/5", shown with progress; may be null
    gs_checkpointer checkpointer;
    gs_phase phase;
    double started, phase_started, seconds[GS_PHASES];
};

// Not collective.
gs_job gs_job_begin(gs_comm *comm, bool quiet);

static inline gs_status gs_job_agree(gs_job *job, gs_status status) {
    const gs_status agreed = gs_agree(job->comm, status, &job->error);
    return agreed == GS_OK ? status : agreed; // spelled out for static analysis
}

// Not collective. Rank 0 prints a line: a note on standard error unless quiet, or a result.
void gs_say(const gs_job *job, const char *format, ...) GS_PRINTF(2);
void gs_print(const gs_job *job, const char *format, ...) GS_PRINTF(2);

// Not collective. Books the time until the end of the enclosing block to a phase. Phases nest.
#define GS_TIMED(job, phase)                                                                       \
    const gs_timed timed_                                                                          \
        __attribute__((cleanup(gs_timed_leave), unused)) = {job, gs_enter_phase(job, phase)}

typedef struct {
    gs_job *job;
    gs_phase outer;
} gs_timed;

// Returns the phase that was left.
gs_phase gs_enter_phase(gs_job *job, gs_phase phase);
void gs_timed_leave(const gs_timed *timed);
