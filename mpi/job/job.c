#include "mpi/job/job.h"

#include <stdarg.h>
#include <stdio.h>

gs_job gs_job_begin(gs_comm *comm) {
    const double now = gs_now();
    return (gs_job){.comm = comm, .started = now, .phase_started = now};
}

bool gs_stop_requested(const gs_job *job) {
    return job->listener.should_stop && job->listener.should_stop(job->listener.self);
}

gs_status gs_job_cancel(gs_job *job) {
    gs_error_set(&job->error, "cancelled");
    return GS_STOPPED;
}

static void log_line(const gs_job *job, gs_log_level level, const char *line) {
    if (job->comm->rank == 0 && job->listener.log)
        job->listener.log(job->listener.self, level, line);
}

void gs_say(const gs_job *job, const char *format, ...) {
    gs_error line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.message, sizeof line.message, format, arguments);
    va_end(arguments);
    if (!job->quiet)
        log_line(job, GS_NOTE, line.message);
}

void gs_warn(const gs_job *job, const char *warning) {
    if (warning)
        log_line(job, GS_WARNING, warning);
}

void gs_warn_of_unused_option(const gs_job *job, const char *option, const char *method) {
    GS_SCRATCH(scratch);
    gs_warn(job,
            gs_format(scratch, "--%s has no effect on %s with these options.", option, method));
}

gs_quieted gs_quiet_enter(gs_job *job) {
    const gs_quieted before = {job, job->quiet};
    job->quiet = true;
    return before;
}

void gs_quiet_leave(const gs_quieted *quieted) {
    quieted->job->quiet = quieted->was_quiet;
}

gs_phase gs_enter_phase(gs_job *job, gs_phase phase) {
    const gs_phase left = job->phase;
    const double now = gs_now();
    job->seconds[left] += now - job->phase_started;
    job->phase = phase;
    job->phase_started = now;
    return left;
}

void gs_timed_leave(const gs_timed *timed) {
    gs_enter_phase(timed->job, timed->outer);
}
