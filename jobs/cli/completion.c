#include "jobs/cli/arguments.h"
#include "jobs/cli/manual.h"
#include "mpi/model/preset.h"

#include <string.h>

static const char *spaced(gs_pool *pool, const char *words) {
    char *copy = gs_format(pool, "%s", words);
    for (char *separator; (separator = strpbrk(copy, "|,"));)
        *separator = ' ';
    return copy;
}

static const char *method_names(gs_pool *pool) {
    return gs_format(pool, "%s %s", spaced(pool, gs_preset_names(pool)), gs_method_names(pool));
}

static void add_command(gs_text *text, const gs_command *command) {
    GS_SCRATCH(scratch);
    int count;
    const gs_offered_option *offered =
        gs_offered_options(scratch, command->operation, NULL, &count);
    gs_text_add(text, "    '%s')\n        options='", command->operation->name);
    for (int i = 0; i < count; i++)
        gs_text_add(text, " --%s", offered[i].option->name);
    gs_text_add(text, "'\n        case $previous in\n");
    for (int i = 0; i < count; i++) {
        const gs_option *option = offered[i].option;
        if (option->kind == GS_CHOICE)
            gs_text_add(text, "        --%s) words='%s' ;;\n", option->name,
                        spaced(scratch, option->argument));
        else if (offered[i].group && !strcmp(option->name, "method"))
            gs_text_add(text, "        --method) words=$methods ;;\n");
    }
    gs_text_add(text, "        esac\n        ;;\n");
}

// The first words of all commands, or the second words of those that have one.
static void add_command_words(gs_text *text, bool second) {
    for (int i = 0; i < gs_command_count; i++) {
        const char *name = gs_commands[i].operation->name;
        const int length = (int)strcspn(name, " ");
        if (second)
            gs_text_add(text, "%s", name + length);
        else
            gs_text_add(text, " %.*s", length, name);
    }
}

void gs_manual_bash_completion(gs_text *text) {
    GS_SCRATCH(scratch);
    gs_text_add(
        text,
        "# shellcheck shell=bash\n_gridsift() {\n"
        "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
        "    local command=${COMP_WORDS[1]} options='' words='' methods='%s'\n"
        "    [[ $command == nilm ]] && ((COMP_CWORD > 2)) && command+=\" ${COMP_WORDS[2]}\"\n"
        "    case $command in\n    nilm) words='",
        method_names(scratch));
    add_command_words(text, true);
    gs_text_add(text, "' ;;\n");
    for (int i = 0; i < gs_command_count; i++)
        add_command(text, &gs_commands[i]);
    gs_text_add(text, "    esac\n    [[ $current == -* ]] && words=$options\n"
                      "    ((COMP_CWORD == 1)) && words='--help --version");
    add_command_words(text, false);
    gs_text_add(text, "'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\n"
                      "complete -o default -F _gridsift gridsift\n");
}
