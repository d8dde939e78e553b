#include "jobs/cli/arguments.h"

#include "src/base/numeric.h"

#include <popt.h>
#include <stdlib.h>
#include <string.h>

char gs_short_name(const gs_option *option) {
    return !strcmp(option->name, "output") ? 'o' : !strcmp(option->name, "help") ? 'h' : 0;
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

static gs_status take_arguments(const gs_command *command, const char *const *arguments,
                                gs_call *call) {
    gs_error *error = &call->job->error;
    const char *name = command->operation->name;
    int count = 0;
    while (arguments && arguments[count])
        count++;
    if (count < command->least_arguments)
        return GS_FAIL_USAGE(error, "an argument is missing: gridsift %s %s", name,
                             command->arguments);
    if (arguments && command->most_arguments != GS_ANY && count > command->most_arguments)
        return GS_FAIL_USAGE(error, "'%s' is one argument too many: gridsift %s %s",
                             arguments[command->most_arguments], name, command->arguments);
    bool has_output = gs_call_option(call, "output");
    for (int i = 0; i < GS_COUNT(command->other_outputs) && command->other_outputs[i]; i++)
        has_output |= gs_call_option(call, command->other_outputs[i]) != NULL;
    if (command->needs_output && !has_output)
        return GS_FAIL_USAGE(error, "%s needs -o FILE, the file to write", name);
    if (arguments && command->takes_model) {
        call->model_name = *arguments++;
        count--;
    }
    call->input = (gs_input){arguments, count};
    return GS_OK;
}

gs_status gs_parse_arguments(const gs_command *command, int word_count, char **words,
                             gs_call *call) {
    call->operation = command->operation;
    int count, found;
    const gs_offered_option *offered =
        gs_offered_options(call->pool, call->operation, NULL, &count);
    poptContext parser = open_parser(call->pool, offered, count, word_count, words);
    gs_settings given = {.pool = call->pool};
    while ((found = poptGetNextOpt(parser)) > 0) {
        char *value = poptGetOptArg(parser);
        gs_settings_add(&given, offered[found - 1].option->name, value);
        free(value);
    }
    if (found < -1)
        return GS_FAIL_USAGE(&call->job->error, "%s: %s; see gridsift %s --help",
                             poptBadOption(parser, 0), poptStrerror(found), call->operation->name);
    GS_TRY(gs_call_set_options(call, &given));
    return call->options.common.help ? GS_OK : take_arguments(command, poptGetArgs(parser), call);
}
