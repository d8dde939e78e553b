#include "mpi/job/job.h"

#include <stdarg.h>
#include <stdio.h>

gs_job gs_job_begin(gs_comm *comm, bool quiet) {
    const double now = gs_now();
    return (gs_job){.comm = comm, .quiet = quiet, .started = now, .phase_started = now};
}

static void print_line(FILE *stream, const char *format, va_list arguments) {
    vfprintf(stream, format, arguments);
    fputc('\n', stream);
    fflush(stream);
}

void gs_say(const gs_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (job->comm->rank == 0 && !job->quiet)
        print_line(stderr, format, arguments);
    va_end(arguments);
}

void gs_print(const gs_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (job->comm->rank == 0)
        print_line(stdout, format, arguments);
    va_end(arguments);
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
