#include "jobs/result.h"

#include "jobs/cli/arguments.h"
#include "mpi/files/text_file.h"
#include "src/base/numeric.h"
#include "src/base/peak_memory.h"
#include "src/options/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COMMUNICATION = GS_PHASES, TOTAL, TIMES };

static const char *const time_names[TIMES] = {
    [GS_PHASE_OTHER] = "other",        [GS_PHASE_READ] = "read",
    [GS_PHASE_FEATURES] = "features",  [GS_PHASE_FIT] = "fit",
    [GS_PHASE_SCORE] = "score",        [GS_PHASE_WRITE] = "write",
    [COMMUNICATION] = "communication", [TOTAL] = "total"};

gs_checksum_text gs_format_checksum(uint64_t checksum) {
    gs_checksum_text result;
    snprintf(result.text, sizeof result.text, "%016" PRIx64, checksum);
    return result;
}

json_t *gs_json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

void gs_result_checksum(gs_call *call, uint64_t checksum) {
    json_object_set_new(call->result, "checksum", json_string(gs_format_checksum(checksum).text));
}

void gs_result_census(gs_call *call, const gs_census *census, const gs_columns *calendar) {
    json_object_set_new(call->result, "meters", json_integer(census->meters));
    json_object_set_new(call->result, "steps", json_integer(calendar->steps));
    json_object_set_new(call->result, "missing", json_integer(census->missing));
    json_object_set_new(call->result, "thieves", json_integer(census->thieves));
    json_object_set_new(call->result, "unlabelled", json_integer(census->unlabelled));
}

static json_t *option_value(const gs_option *option, const char *text) {
    if (option->kind == GS_FLAG)
        return json_true();
    if (option->kind == GS_INT || option->kind == GS_REAL)
        return json_loads(text, JSON_DECODE_ANY, NULL);
    return json_string(text);
}

static json_t *options_in_force(gs_call *call, const gs_command *command) {
    GS_SCRATCH(scratch);
    int count;
    const gs_offered_option *offered = gs_offered_options(scratch, command, call, &count);
    json_t *options = json_object();
    for (int i = 0; i < count; i++) {
        const gs_option *option = offered[i].option;
        const char *text = gs_option_text(scratch, option, offered[i].values);
        if (text)
            json_object_set_new(options, option->name, option_value(option, text));
    }
    return options;
}

// The slowest rank's time in each phase, and how far it lies above the fastest rank's.
static json_t *report_times(gs_job *job, int64_t peak_bytes) {
    gs_enter_phase(job, job->phase);
    double most[TIMES], least[TIMES];
    memcpy(most, job->seconds, sizeof job->seconds);
    most[COMMUNICATION] = job->comm->seconds;
    most[TOTAL] = gs_now() - job->started;
    memcpy(least, most, sizeof most);
    gs_max_f64(job->comm, most, TIMES);
    gs_min_f64(job->comm, least, TIMES);
    json_t *seconds = json_object();
    gs_say(job, "\n%-14s %9s %8s", "phase", "seconds", "max/min");
    for (int i = GS_PHASE_READ; i < TIMES; i++) {
        json_object_set_new(seconds, time_names[i], json_real(most[i]));
        if (least[i] > 0)
            gs_say(job, "%-14s %9.2f %8.2f", time_names[i], most[i], most[i] / least[i]);
    }
    gs_say(job, "%d rank%s, at most %.0f MB each", job->comm->size, job->comm->size > 1 ? "s" : "",
           (double)peak_bytes / 1e6);
    return seconds;
}

gs_status gs_result_finish(gs_call *call, const gs_command *command) {
    gs_job *job = call->job;
    const int64_t peak_bytes =
        gs_largest(job->comm, gs_max(gs_peak_memory(), call->earlier_peak_bytes));
    json_object_set_new(call->result, "ranks", json_integer(job->comm->size));
    json_object_set_new(call->result, "options", options_in_force(call, command));
    json_object_set_new(call->result, "peak_rank_bytes", json_integer(peak_bytes));
    json_object_set_new(call->result, "seconds", report_times(job, peak_bytes));
    if (!call->options.common.json)
        return GS_OK;
    gs_text text = {.pool = call->pool};
    if (job->comm->rank == 0) {
        char *dump = json_dumps(call->result, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        gs_text_add(&text, "%s\n", dump);
        free(dump);
    }
    return gs_write_text(job, call->options.common.json, &text);
}
