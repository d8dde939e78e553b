// From options as text, and from their settings file, to a call's values.
#include "mpi/api/operation.h"
#include "mpi/files/text_stream.h"
#include "src/base/numeric.h"
#include "src/base/text_buffer.h"
#include "src/options/value.h"

#include <string.h>

enum { MOST_OPTIONS = 256, LONGEST_SETTINGS_FILE = 1 << 20 };

gs_offered_option *gs_offered_options(gs_pool *pool, const gs_operation *operation, gs_call *call,
                                      int *count) {
    gs_offered_option *offered = GS_NEW(pool, gs_offered_option, MOST_OPTIONS);
    *count = 0;
    for (const gs_option *option = operation->own_options; option && option->name; option++)
        offered[(*count)++] = (gs_offered_option){"Options", option, 0, call ? call->own : NULL};
    for (int g = 0; gs_option_groups[g].table; g++) {
        const gs_option_group *group = &gs_option_groups[g];
        void *values = call ? (char *)&call->options + group->offset : NULL;
        for (const gs_option *option = group->table; option->name; option++)
            if ((operation->groups | GS_COMMON_OPTIONS) >> g & 1 &&
                !gs_option_find(operation->own_options, option->name))
                offered[(*count)++] = (gs_offered_option){group->title, option, 1u << g, values};
    }
    return offered;
}

// Its `option` is null if the operation has none of that name.
static gs_offered_option find_offered(const gs_operation *operation, gs_call *call,
                                      const char *name) {
    GS_SCRATCH(scratch);
    int count;
    const gs_offered_option *offered = gs_offered_options(scratch, operation, call, &count);
    for (int i = 0; i < count; i++)
        if (!strcmp(offered[i].option->name, name))
            return offered[i];
    return (gs_offered_option){0};
}

const char *gs_call_option(gs_call *call, const char *name) {
    const gs_offered_option found = find_offered(call->operation, call, name);
    return found.option ? gs_option_text(call->pool, found.option, found.values) : NULL;
}

static gs_status set_option(gs_call *call, const gs_setting *setting) {
    gs_error *error = &call->job->error;
    const gs_offered_option found = find_offered(call->operation, call, setting->name);
    if (!found.option)
        return GS_FAIL_USAGE(error, "--%s is not an option of %s", setting->name,
                             call->operation->name);
    const char *value = setting->value                  ? setting->value
                        : found.option->kind == GS_FLAG ? "yes"
                                                        : "";
    if (found.group & (GS_MODEL_OPTIONS | GS_NILM_OPTIONS))
        gs_settings_add(&call->typed, setting->name, value);
    return gs_option_parse(found.option, value, found.values, error);
}

static gs_status read_text(const char *path, gs_text *text, gs_error *error) {
    GS_SCRATCH(scratch);
    gs_text_stream *stream;
    GS_TRY(gs_text_stream_open(scratch, path, NULL, &stream, error));
    while (!stream->ended && text->size <= LONGEST_SETTINGS_FILE) {
        GS_TRY(gs_text_stream_advance(stream, stream->size, error));
        gs_text_append(text, stream->bytes, stream->size);
    }
    return text->size <= LONGEST_SETTINGS_FILE
               ? GS_OK
               : GS_FAIL_USAGE(error, "%s: a settings file may hold 1 MB at most", path);
}

static gs_status read_settings(gs_job *job, const char *path, gs_settings *settings) {
    GS_SCRATCH(scratch);
    gs_text text = {.pool = scratch};
    GS_TRY(gs_job_agree(job, job->comm->rank ? GS_OK : read_text(path, &text, &job->error)));
    const int64_t size = gs_total(job->comm, text.size);
    char *bytes = text.bytes ? text.bytes : GS_NEW(scratch, char, size + 1);
    gs_broadcast(job->comm, bytes, size, 0);
    gs_settings_add_lines(settings, bytes);
    return GS_OK;
}

#define ADDRESS(operation) &(operation),
static const gs_operation *const operations[] = {GS_OPERATIONS(ADDRESS)};

const gs_operation *gs_operation_named(const char *name) {
    for (int i = 0; i < GS_COUNT(operations); i++)
        if (!strcmp(operations[i]->name, name))
            return operations[i];
    return NULL;
}

// Says whether any operation has the option, and whether it names a file that one of them reads.
static bool is_known(const char *name, bool *is_input) {
    bool known = *is_input = false;
    for (int i = 0; i < GS_COUNT(operations); i++) {
        const gs_option *option = find_offered(operations[i], NULL, name).option;
        known |= option != NULL;
        *is_input |= option && option->kind == GS_PATH;
    }
    return known;
}

// The command line overrides a line with the same option, or with one that excludes it.
static bool is_overridden(const char *name, const gs_settings *given) {
    static const char *const rivals[] = {"folds holdout", "cumulative not-cumulative",
                                         "method methods paper", "appliance appliances"};
    for (int64_t i = 0; i < given->count; i++)
        for (int r = 0; r < GS_COUNT(rivals); r++)
            if (gs_is_option_among(name, rivals[r]) &&
                gs_is_option_among(given->items[i].name, rivals[r]))
                return true;
    return gs_settings_find(given, name);
}

// One file serves all commands, so a line that only others take is passed over. So is one that this
// command would write to where others read, as `simulate` would to the site's labels.
static gs_status apply_line(gs_call *call, const gs_setting *line, const gs_settings *given) {
    const gs_option *option = find_offered(call->operation, NULL, line->name).option;
    bool is_input;
    if ((!is_known(line->name, &is_input) && !option) ||
        gs_is_option_among(line->name, "settings help"))
        return GS_FAIL_USAGE(
            &call->job->error,
            "'%.80s' is not an option; write lines such as time-zone = Europe/Berlin", line->name);
    if (!option || (is_input && option->kind == GS_OUTPUT_PATH) || is_overridden(line->name, given))
        return GS_OK;
    return set_option(call, line);
}

gs_status gs_call_set_options(gs_call *call, const gs_settings *given) {
    call->options = gs_default_options();
    call->typed = (gs_settings){.pool = call->pool};
    call->own = gs_alloc(call->pool, 1, call->operation->own_size);
    gs_option_table_reset(call->operation->own_options, call->own);
    for (int64_t i = 0; i < given->count; i++)
        GS_TRY(set_option(call, &given->items[i]));
    const char *path = call->options.common.settings;
    gs_settings lines = {.pool = call->pool};
    if (path)
        GS_TRY(read_settings(call->job, path, &lines));
    for (int64_t i = 0; i < lines.count; i++)
        GS_TRY(gs_error_within(&call->job->error, apply_line(call, &lines.items[i], given), path));
    return GS_OK;
}
