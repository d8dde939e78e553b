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

static bool is_text(gs_output_kind kind) {
    return kind == GS_WRITES_TABLE || kind == GS_WRITES_DOCUMENT;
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

// Leaves `other` null unless a file of another kind than the one to be written is there.
static gs_status find_other_kind(gs_pool *pool, const char *path, gs_output_kind kind,
                                 const char *maker, const char **other, gs_error *error) {
    struct stat old;
    if (stat(path, &old) != 0 || !S_ISREG(old.st_mode) || !old.st_size || gs_is_stream(path))
        return GS_OK;
    gs_file_identity file;
    GS_TRY(gs_identify_file(pool, path, &file, error));
    if (file.is_hdf5 && is_text(kind)) {
        *other = file.kind ? file.kind : "file in HDF5";
    } else if (file.is_hdf5) {
        *other = file.kind && strcmp(file.kind, KIND_NAMES[kind]) != 0 ? file.kind : NULL;
    } else if (kind != GS_WRITES_TABLE && matches("*.@(csv|tsv)?(.gz)", path)) {
        *other = KIND_NAMES[GS_WRITES_TABLE];
    } else {
        bool earlier;
        GS_TRY(gs_find_earlier_output(path, maker, &earlier, error));
        *other = earlier ? NULL : gs_format(pool, "file that %s did not write", maker);
    }
    return GS_OK;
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
    const char *other = NULL;
    // Resuming gives its own reasons for refusing a file.
    if (kind != GS_WRITES_CHECKPOINT)
        GS_TRY(find_other_kind(call->pool, path, kind, maker, &other, error));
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

// Null unless the option names a file to write.
static const char *output_path(gs_pool *pool, const gs_offered_option *offered) {
    return offered->option->kind == GS_OUTPUT_PATH
               ? gs_option_text(pool, offered->option, offered->values)
               : NULL;
}

static gs_output_kind kind_written(const gs_option *option, const char *path) {
    return option->writes == GS_WRITES_DATA_SET && gs_is_table_name(path) ? GS_WRITES_TABLE
                                                                          : option->writes;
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
        if (!(outputs[i] = output_path(scratch, &offered[i])))
            continue;
        const gs_output_kind kind = kind_written(option, outputs[i]);
        GS_TRY(gs_job_agree(job, refuse_shared_output(offered, outputs, i, &job->error)));
        GS_TRY(gs_output_check(job, outputs[i], inputs, input_count));
        GS_TRY(gs_job_agree(
            job, job->comm->rank
                     ? GS_OK
                     : refuse_wrong_name(call, outputs[i], kind, maker_of(scratch, call, option))));
        if (!is_text(kind))
            GS_TRY(gs_hdf5_try_writing(job, outputs[i]));
    }
    return GS_OK;
}

void gs_protect_readings(gs_call *call) {
    GS_SCRATCH(scratch);
    const gs_option *output = gs_option_find(call->operation->own_options, "output");
    if (call->job->comm->rank || !output || output->writes != GS_WRITES_DATA_SET)
        return;
    int count;
    const gs_offered_option *offered = gs_offered_options(scratch, call->operation, call, &count);
    for (int i = 0; i < count; i++) {
        const char *path = output_path(scratch, &offered[i]);
        if (path && !gs_is_stream(path) && kind_written(offered[i].option, path) == GS_WRITES_TABLE)
            gs_mark_as_output(path, maker_of(scratch, call, offered[i].option));
    }
}

bool gs_writes_standard_output(gs_call *call) {
    GS_SCRATCH(scratch);
    int count;
    const gs_offered_option *offered = gs_offered_options(scratch, call->operation, call, &count);
    for (int i = 0; i < count; i++) {
        const char *path = output_path(scratch, &offered[i]);
        if (path && gs_is_standard_output(path))
            return true;
    }
    return false;
}
