#include "jobs/cli/outputs.h"

#include "jobs/cli/arguments.h"
#include "mpi/files/output_file.h"
#include "mpi/store/dataset_writer.h"
#include "mpi/store/file_identity.h"
#include "mpi/store/hdf5_reader.h"
#include "mpi/store/state_file.h"
#include "src/options/value.h"

#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char TABLE[] = "table", CHECKPOINT[] = "checkpoint",
                  DOCUMENT[] = "report, chart or JSON result";

static bool matches(const char *pattern, const char *text) {
    return fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

// One spelling for a file that may not exist yet.
static const char *full_name(gs_pool *pool, const char *path) {
    char folder[PATH_MAX];
    if (realpath(path, folder))
        return gs_format(pool, "%s", folder);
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

// A folder stands for the tables in it, so a table there is an input too: now, or in the next run.
static gs_status refuse_table_in_folder(const gs_call *call, const char *path, gs_error *error) {
    const char *file = full_name(call->pool, path);
    char folder[PATH_MAX];
    if (!matches("*.@(csv|tsv|txt|dat)?(.gz)", file))
        return GS_OK;
    for (int i = 0; i < call->argument_count; i++)
        if (realpath(call->arguments[i], folder) && !strncmp(file, folder, strlen(folder)) &&
            file[strlen(folder)] == '/')
            return GS_FAIL_USAGE(
                error, "%s: it would be read as part of the folder %s; write it elsewhere", path,
                call->arguments[i]);
    return GS_OK;
}

// TABLE, DOCUMENT, or the kind of an HDF5 file.
static const char *kind_written(const gs_command *command, const char *option, const char *path) {
    if (matches("@(json|report|svg|chart)", option))
        return DOCUMENT;
    if (!strcmp(option, "checkpoint"))
        return CHECKPOINT;
    if (strcmp(option, "output") != 0)
        return TABLE;
    if (matches("@(train|tune|nilm train)", command->name))
        return "model";
    const bool data_set = matches("@(simulate|ingest|inject)", command->name);
    return data_set && !gs_is_csv_name(path) ? "data set" : TABLE;
}

// Null unless the file is plainly of another kind than the one to be written.
static const char *other_kind_there(gs_pool *pool, const char *path, const char *kind) {
    struct stat old;
    if (stat(path, &old) != 0 || !S_ISREG(old.st_mode) || !old.st_size || gs_is_stream(path))
        return NULL;
    gs_file_identity file;
    gs_error unreadable;
    if (gs_identify_file(pool, path, &file, &unreadable) != GS_OK)
        return "file that cannot be read";
    if (!file.is_hdf5)
        return kind != TABLE && matches("*.@(csv|tsv)?(.gz)", path) ? TABLE : NULL;
    const char *found = file.kind;
    if (kind == TABLE || kind == DOCUMENT)
        return found ? found : "file in HDF5";
    return found && strcmp(found, kind) != 0 ? found : NULL;
}

// Such a name is a slip, as in `train -o export.csv other.csv`.
static gs_status refuse_wrong_name(gs_call *call, const char *path, const char *kind) {
    gs_error *error = &call->job->error;
    if (matches("*.xls?(x)", path))
        return GS_FAIL_USAGE(error, "%s: gridsift writes no Excel workbooks%s", path,
                             kind == TABLE ? "; name it .csv, which Excel opens" : "");
    // Resuming gives its own reasons for refusing a file.
    const char *other = kind == CHECKPOINT ? NULL : other_kind_there(call->pool, path, kind);
    if (other)
        return GS_FAIL_USAGE(
            error,
            "%s: it is a %.20s, and would be replaced by a %s; name another file, or delete it",
            path, other, kind);
    return refuse_table_in_folder(call, path, error);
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
        gs_job *job = call->job;
        const char *kind = kind_written(command, offered[i].option->name, outputs[i]);
        GS_TRY(gs_job_agree(job, refuse_shared_output(offered, outputs, i, &job->error)));
        GS_TRY(gs_output_check(job, outputs[i], inputs, input_count));
        GS_TRY(
            gs_job_agree(job, job->comm->rank ? GS_OK : refuse_wrong_name(call, outputs[i], kind)));
    }
    return GS_OK;
}
