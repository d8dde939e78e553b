// What every collective step of a command shares: its ranks, its error, its clock and its listener.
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

typedef enum { GS_NOTE, GS_WARNING, GS_FATAL } gs_log_level;

// The last report on a piece of work has `done` equal to `total`.
typedef struct {
    const char *title, *note;
    int64_t done, total;
    double seconds, seconds_left;
} gs_progress_report;

// Whoever runs the job: the command line, or a program that uses the library. Any of the functions
// may be null. Only rank 0 logs and reports progress, and every rank asks whether to stop.
typedef struct {
    void *self;
    void (*log)(void *self, gs_log_level level, const char *line);
    void (*progress)(void *self, const gs_progress_report *report);
    bool (*should_stop)(void *self);
} gs_listener;

// How the training loop saves the job's whole state, without knowing the store.
typedef struct {
    gs_status (*write)(gs_job *job, void *self); // null if no checkpoint was asked for
    void *self;
    double every_seconds, last_written;
} gs_checkpointer;

struct gs_job {
    gs_comm *comm;
    gs_error error;
    gs_listener listener;
    bool quiet;       // gives no notes and no progress
    bool cancellable; // stops at once when asked to; a job with a checkpoint saves that first
    const char *part; // such as "fold 2/5", shown with progress; may be null
    const struct gs_typed_table *tables; // in a program's memory; their names count as paths
    gs_checkpointer checkpointer;
    gs_phase phase;
    double started, phase_started, seconds[GS_PHASES];
};

// Not collective. The job has no listener yet.
gs_job gs_job_begin(gs_comm *comm);

// Not collective. Launchers and hosts do not always reach every rank, so reduce the answer.
bool gs_stop_requested(const gs_job *job);
// Not collective. Sets the message of a job that stops without a checkpoint, and returns
// GS_STOPPED.
gs_status gs_job_cancel(gs_job *job);

static inline gs_status gs_job_agree(gs_job *job, gs_status status) {
    const gs_status agreed = gs_agree(job->comm, status, &job->error);
    return agreed == GS_OK ? status : agreed; // spelled out for static analysis
}

// Not collective. Rank 0 logs a line: a note unless the job is quiet, or a warning.
void gs_say(const gs_job *job, const char *format, ...) GS_PRINTF(2);
void gs_warn(const gs_job *job, const char *warning); // which may be null
void gs_warn_of_unused_option(const gs_job *job, const char *option, const char *method);

// Not collective. Holds back notes and progress until the end of the enclosing block.
#define GS_QUIET(job)                                                                              \
    const gs_quieted quieted_ __attribute__((cleanup(gs_quiet_leave), unused)) = gs_quiet_enter(job)

typedef struct {
    gs_job *job;
    bool was_quiet;
} gs_quieted;

gs_quieted gs_quiet_enter(gs_job *job);
void gs_quiet_leave(const gs_quieted *quieted);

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
