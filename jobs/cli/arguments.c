#include "jobs/cli/arguments.h"

#include "src/options/value.h"

#include <popt.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 256 };

char gs_short_name(const gs_option *option) {
    return !strcmp(option->name, "output") ? 'o' : !strcmp(option->name, "help") ? 'h' : 0;
}

gs_offered_option *gs_offered_options(gs_pool *pool, const gs_command *command, gs_call *call,
                                      int *count) {
    gs_offered_option *offered = GS_NEW(pool, gs_offered_option, MOST_OPTIONS);
    *count = 0;
    for (const gs_option *option = command->own_options; option && option->name; option++)
        offered[(*count)++] = (gs_offered_option){"Options", option, 0, call ? call->own : NULL};
    for (int g = 0; gs_option_groups[g].table; g++) {
        const gs_option_group *group = &gs_option_groups[g];
        void *values = call ? (char *)&call->options + group->offset : NULL;
        for (const gs_option *option = group->table; option->name; option++)
            if ((command->groups | GS_COMMON_OPTIONS) >> g & 1 &&
                !gs_option_find(command->own_options, option->name))
                offered[(*count)++] = (gs_offered_option){group->title, option, 1u << g, values};
    }
    return offered;
}

static void free_context(void *context) {
    poptFreeContext(context);
}

static poptContext open_parser(gs_pool *pool, const gs_offered_option *offered, int count,
                               int word_count, char **words) {
    struct poptOption *table = GS_NEW(pool, struct poptOption, count + 1);
    for (int i = 0; i < count; i++) {
        const gs_option *option = offered[i].option;
        table[i] = (struct poptOption){.longName = option->name,
                                       .shortName = gs_short_name(option),
                                       .argInfo = option->kind == GS_FLAG ? POPT_ARG_NONE
                                                                          : POPT_ARG_STRING,
                                       .val = i + 1};
    }
    poptContext parser = poptGetContext("gridsift", word_count, (const char **)words, table, 0);
    gs_pool_defer(pool, free_context, parser);
    return parser;
}

static gs_status check_arguments(const gs_command *command, const gs_call *call, gs_error *error) {
    const int count = call->argument_count;
    if (count < command->least_arguments)
        return GS_FAIL_USAGE(error, "an argument is missing: gridsift %s %s", command->name,
                             command->arguments);
    if (command->most_arguments != GS_ANY && count > command->most_arguments)
        return GS_FAIL_USAGE(error, "'%s' is one argument too many: gridsift %s %s",
                             call->arguments[command->most_arguments], command->name,
                             command->arguments);
    if (command->groups & GS_OUTPUT_OPTIONS && !call->options.output.path)
        return GS_FAIL_USAGE(error, "%s needs -o FILE, the file to write", command->name);
    return GS_OK;
}

gs_status gs_parse_arguments(const gs_command *command, int word_count, char **words,
                             gs_call *call) {
    gs_error *error = &call->job->error;
    call->options = gs_default_options();
    call->typed = gs_state_create(call->pool);
    call->own = gs_alloc(call->pool, 1, command->own_size);
    gs_option_table_reset(command->own_options, call->own);
    int count, found;
    const gs_offered_option *offered = gs_offered_options(call->pool, command, call, &count);
    poptContext parser = open_parser(call->pool, offered, count, word_count, words);
    while ((found = poptGetNextOpt(parser)) > 0) {
        char *value = poptGetOptArg(parser);
        gs_pool_defer(call->pool, free, value);
        const gs_offered_option *given = &offered[found - 1];
        GS_TRY(gs_option_parse(given->option, value, given->values, error));
        if (given->group & GS_MODEL_OPTIONS)
            gs_state_put_text(call->typed, given->option->name, value ? value : "yes");
    }
    if (found < -1)
        return GS_FAIL_USAGE(error, "%s: %s; see gridsift %s --help", poptBadOption(parser, 0),
                             poptStrerror(found), command->name);
    static const char *no_arguments[] = {NULL};
    const char **arguments = poptGetArgs(parser);
    call->arguments = arguments ? arguments : no_arguments;
    while (call->arguments[call->argument_count])
        call->argument_count++;
    return call->options.common.help ? GS_OK : check_arguments(command, call, error);
}
