#include "mpi/api/outputs.h"

#include "mpi/files/earlier_output.h"
#include "mpi/files/output_file.h"
#include "mpi/files/table_formats.h"
#include "mpi/store/dataset_writer.h"
#include "mpi/store/file_identity.h"
#include "mpi/store/hdf5_reader.h"
#include "mpi/store/hdf5_writer.h"
#include "mpi/store/state_file.h"
#include "src/options/value.h"

#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const KIND_NAMES[] = {[GS_WRITES_TABLE] = "table",
                                         [GS_WRITES_DOCUMENT] = "report, chart or JSON result",
                                         [GS_WRITES_DATA_SET] = "data set",
                                         [GS_WRITES_MODEL] = "model",
                                         [GS_WRITES_CHECKPOINT] = "checkpoint"};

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
    if (!matches("*.@(csv|tsv|txt|dat|parquet|pq)?(.gz)", file))
        return GS_OK;
    for (int i = 0; i < call->input.path_count; i++)
        if (realpath(call->input.paths[i], folder) && !strncmp(file, folder, strlen(folder)) &&
            file[strlen(folder)] == '/')
            return GS_FAIL_USAGE(
                error, "%s: it would be read as part of the folder %s; write it elsewhere", path,
                call->input.paths[i]);
    return GS_OK;
}

static const char *maker_of(gs_pool *pool, const gs_call *call, const gs_option *option) {
    return gs_format(pool, "%s --%s", call->operation->name, option->name);
}

// Null unless the file is of another kind than the one to be written.
static const char *other_kind_there(gs_pool *pool, const char *path, gs_output_kind kind,
                                    const char *maker, gs_status *status, gs_error *error) {
    struct stat old;
    if (stat(path, &old) != 0 || !S_ISREG(old.st_mode) || !old.st_size || gs_is_stream(path))
        return NULL;
    gs_file_identity file;
    if ((*status = gs_identify_file(pool, path, &file, error)) != GS_OK)
        return NULL;
    if (!file.is_hdf5 && kind != GS_WRITES_TABLE && matches("*.@(csv|tsv)?(.gz)", path))
        return KIND_NAMES[GS_WRITES_TABLE];
    if (!file.is_hdf5)
        return gs_is_earlier_output(path, maker)
                   ? NULL
                   : gs_format(pool, "file that %s did not write", maker);
    const char *found = file.kind;
    if (kind == GS_WRITES_TABLE || kind == GS_WRITES_DOCUMENT)
        return found ? found : "file in HDF5";
    return found && strcmp(found, KIND_NAMES[kind]) != 0 ? found : NULL;
}

// Such a name is a slip, as in `train -o export.csv other.csv`.
static gs_status refuse_wrong_name(gs_call *call, const char *path, gs_output_kind kind,
                                   const char *maker) {
    gs_error *error = &call->job->error;
    const gs_table_format *format = gs_table_format_of(path);
    if (matches("*.@(xls|feather|arrow|xml|zip|zst|xz|bz2|7z|tar)", path) && !gs_is_stream(path))
        return GS_FAIL_USAGE(
            error,
            "%s: gridsift writes no %s files; tables are .csv, .csv.gz, .parquet or .xlsx, and "
            "data sets and models .h5",
            path, strrchr(path, '.'));
    if (format && kind != GS_WRITES_TABLE)
        return GS_FAIL_USAGE(error, "%s: only a table can be written as %s, not a %s", path,
                             format->name, KIND_NAMES[kind]);
    if (format)
        GS_TRY(gs_error_within(error, format->check(error), path));
    GS_TRY(refuse_table_in_folder(call, path, error));
    // Resuming gives its own reasons for refusing a file.
    gs_status status = GS_OK;
    const char *other = kind == GS_WRITES_CHECKPOINT
                            ? NULL
                            : other_kind_there(call->pool, path, kind, maker, &status, error);
    GS_TRY(status);
    if (other)
        return GS_FAIL_USAGE(
            error,
            "%s: it is a %.60s, and would be replaced by a %s; name another file, or delete it",
            path, other, KIND_NAMES[kind]);
    return GS_OK;
}

// The paths that the call reads: its input, its model, and the values of options.
static const char **list_inputs(gs_pool *pool, const gs_call *call,
                                const gs_offered_option *offered, int count, int *listed) {
    const char **inputs =
        GS_NEW(pool, const char *, call->input.path_count + 1 + count * GS_MOST_ITEMS);
    for (*listed = 0; *listed < call->input.path_count; ++*listed)
        inputs[*listed] = call->input.paths[*listed];
    if (call->model_name)
        inputs[(*listed)++] = call->model_name;
    for (const gs_offered_option *at = offered; at < offered + count; at++) {
        const void *value = (const char *)at->values + at->option->offset;
        const gs_list *list = value;
        if (at->option->kind == GS_PATH && *(const char *const *)value)
            inputs[(*listed)++] = *(const char *const *)value;
        for (int i = 0; at->option->kind == GS_LIST && i < list->count; i++)
            inputs[(*listed)++] = list->items[i];
    }
    return inputs;
}

gs_status gs_check_outputs(gs_call *call) {
    GS_SCRATCH(scratch);
    gs_job *job = call->job;
    int count, input_count;
    const gs_offered_option *offered = gs_offered_options(scratch, call->operation, call, &count);
    const char **inputs = list_inputs(scratch, call, offered, count, &input_count);
    const char **outputs = GS_NEW(scratch, const char *, count);
    for (int i = 0; i < count; i++) {
        const gs_option *option = offered[i].option;
        if (option->kind != GS_OUTPUT_PATH ||
            !(outputs[i] = gs_option_text(scratch, option, offered[i].values)))
            continue;
        const bool as_csv = option->writes == GS_WRITES_DATA_SET && gs_is_csv_name(outputs[i]);
        const gs_output_kind kind = as_csv ? GS_WRITES_TABLE : option->writes;
        GS_TRY(gs_job_agree(job, refuse_shared_output(offered, outputs, i, &job->error)));
        GS_TRY(gs_output_check(job, outputs[i], inputs, input_count));
        GS_TRY(gs_job_agree(
            job, job->comm->rank
                     ? GS_OK
                     : refuse_wrong_name(call, outputs[i], kind, maker_of(scratch, call, option))));
        if (kind != GS_WRITES_TABLE && kind != GS_WRITES_DOCUMENT)
            GS_TRY(gs_hdf5_try_writing(job, outputs[i]));
    }
    return GS_OK;
}

void gs_mark_outputs(gs_call *call) {
    GS_SCRATCH(scratch);
    int count;
    const gs_offered_option *offered = gs_offered_options(scratch, call->operation, call, &count);
    for (int i = 0; i < count && call->job->comm->rank == 0; i++) {
        const gs_option *option = offered[i].option;
        const char *path = option->kind == GS_OUTPUT_PATH
                               ? gs_option_text(scratch, option, offered[i].values)
                               : NULL;
        if (path && !gs_is_stream(path) &&
            (option->writes == GS_WRITES_TABLE ||
             (option->writes == GS_WRITES_DATA_SET && gs_is_csv_name(path))))
            gs_mark_as_output(path, maker_of(scratch, call, option));
    }
}
