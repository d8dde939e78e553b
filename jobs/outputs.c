#include "outputs.h"

#include "arguments.h"
#include "options/value.h"
#include "store/output_file.h"

#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// One spelling for a file that may not exist yet.
static const char *full_name(gs_pool *pool, const char *path) {
    char folder[PATH_MAX];
    if (!realpath(dirname(gs_format(pool, "%s", path)), folder))
        return path;
    return gs_format(pool, "%s/%s", folder, basename(gs_format(pool, "%s", path)));
}

static gs_status refuse_shared_output(const gs_offered_option *offered, const char *const *paths,
                                      int at, gs_error *error) {
    GS_SCRATCH(scratch);
    for (int i = 0; i < at; i++)
        if (paths[i] && !gs_is_stream(paths[i]) &&
            !strcmp(full_name(scratch, paths[i]), full_name(scratch, paths[at])))
            return GS_FAIL_USAGE(error, "%s: both --%s and --%s name it", paths[at],
                                 offered[i].option->name, offered[at].option->name);
    return GS_OK;
}

// A folder stands for the tables in it, so a table there that is replaced was an input too.
static gs_status refuse_table_in_folder(const gs_call *call, const char *path, gs_error *error) {
    char file[PATH_MAX], folder[PATH_MAX];
    if (!realpath(path, file) ||
        fnmatch("*.@(csv|tsv|txt|dat)?(.gz)", file, FNM_EXTMATCH | FNM_CASEFOLD))
        return GS_OK;
    for (int i = 0; i < call->argument_count; i++)
        if (realpath(call->arguments[i], folder) && !strncmp(file, folder, strlen(folder)) &&
            file[strlen(folder)] == '/')
            return GS_FAIL_USAGE(
                error, "%s: it is also an input, as part of the folder %s; write it elsewhere",
                path, call->arguments[i]);
    return GS_OK;
}

gs_status gs_check_outputs(gs_call *call, const gs_command *command) {
    GS_SCRATCH(scratch);
    int count, input_count = 0;
    const gs_offered_option *offered = gs_offered_options(scratch, command, call, &count);
    const char **outputs = GS_NEW(scratch, const char *, count);
    const char **inputs = GS_NEW(scratch, const char *, count + call->argument_count);
    for (; input_count < call->argument_count; input_count++)
        inputs[input_count] = call->arguments[input_count];
    for (int i = 0; i < count; i++) {
        const char *text = gs_option_text(scratch, offered[i].option, offered[i].values);
        if (text && offered[i].option->kind == GS_PATH)
            inputs[input_count++] = text;
        if (offered[i].option->kind == GS_OUTPUT_PATH)
            outputs[i] = text;
    }
    for (int i = 0; i < count; i++) {
        if (!outputs[i])
            continue;
        GS_TRY(
            gs_job_agree(call->job, refuse_shared_output(offered, outputs, i, &call->job->error)));
        GS_TRY(
            gs_job_agree(call->job, refuse_table_in_folder(call, outputs[i], &call->job->error)));
        GS_TRY(gs_output_check(call->job, outputs[i], inputs, input_count));
    }
    return GS_OK;
}
