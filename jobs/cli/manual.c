#include "jobs/cli/manual.h"

#include "jobs/cli/arguments.h"
#include "mpi/model/method.h"
#include "src/options/value.h"

#include <string.h>

enum { HELP_COLUMN = 30, HELP_WIDTH = 100 };

static const char PURPOSE[] =
    "finds electricity theft in smart-meter data, and splits a house's load into appliances";
static const char CONVENTIONS[] =
    "It runs alone, under mpirun and under srun, with the same arguments. INPUT is a CSV file, "
    "which may be compressed, a Parquet file, a folder of either, or a data set in HDF5. HOUSE is "
    "one house's file or folder. A table is written as CSV, or as its name says: .csv.gz, .parquet "
    "or .xlsx. Results go to standard output; progress and messages go to standard error. With "
    "--settings, options also come from a file of lines such as 'time-zone = Europe/Berlin'. One "
    "file serves all commands: each passes over the options of the others, and a line that starts "
    "with # is a comment.";
static const char EXIT_STATUS[] = "0 done; 1 bad input or a failure; 2 wrong usage; 75 stopped on "
                                  "a signal, with a checkpoint saved.";

// How one kind of document marks up its parts. Each format takes one or two texts.
typedef struct {
    const char *section, *subsection, *synopsis, *paragraph, *options_start, *option;
    const char *specials, *const *escapes;
} markup;

static const char *option_head(gs_pool *pool, const gs_option *option) {
    const char letter = gs_short_name(option);
    return gs_format(pool, "%s--%s%s%s", letter ? gs_format(pool, "-%c, ", letter) : "",
                     option->name, option->argument ? " " : "",
                     option->argument ? option->argument : "");
}

static const char *option_help(gs_pool *pool, const gs_option *option) {
    const bool names_a_method = option == gs_option_find(gs_method_option_table, "method");
    const char *help = names_a_method ? gs_method_choices(pool) : option->help;
    return option->initial ? gs_format(pool, "%s (default %s)", help, option->initial) : help;
}

void gs_manual_overview(gs_text *text) {
    gs_text_add(text, "Usage: [mpirun -n N] gridsift COMMAND [ARGUMENT...]\ngridsift %s.\n\n",
                PURPOSE);
    for (int i = 0; i < gs_command_count; i++)
        gs_text_add(text, "  %-14s %s\n", gs_commands[i].operation->name, gs_commands[i].summary);
    gs_text_add(text, "\ngridsift COMMAND --help lists a command's options.\n");
}

static void add_wrapped_option(gs_text *text, const gs_option *option) {
    GS_SCRATCH(scratch);
    const char *head = option_head(scratch, option), *help = option_help(scratch, option);
    if (strlen(head) + 3 > HELP_COLUMN) {
        gs_text_add(text, "  %s\n", head);
        head = "";
    }
    for (; *help; head = "") {
        int length = (int)strnlen(help, HELP_WIDTH - HELP_COLUMN);
        while (length > 1 && help[length] && help[length] != ' ')
            length--;
        gs_text_add(text, "  %-*s%.*s\n", HELP_COLUMN - 2, head, length, help);
        help += length + (help[length] == ' ');
    }
}

void gs_manual_command(gs_text *text, const gs_command *command) {
    GS_SCRATCH(scratch);
    gs_text_add(text, "Usage: gridsift %s %s [OPTION...]\n%s\n", command->operation->name,
                command->arguments, command->summary);
    int count;
    const gs_offered_option *offered =
        gs_offered_options(scratch, command->operation, NULL, &count);
    for (int i = 0; i < count; i++) {
        if (i == 0 || offered[i].group != offered[i - 1].group)
            gs_text_add(text, "\n%s:\n", offered[i].title);
        add_wrapped_option(text, offered[i].option);
    }
}

static const char *escape(gs_pool *pool, const markup *style, const char *plain) {
    gs_text text = {.pool = pool};
    for (gs_text_append(&text, "", 0); *plain; plain++) {
        const char *special = strchr(style->specials, *plain);
        if (special)
            gs_text_add(&text, "%s", style->escapes[special - style->specials]);
        else
            gs_text_append(&text, plain, 1);
    }
    return text.bytes;
}

static void add_options(gs_text *text, const markup *style, const gs_option *table) {
    GS_SCRATCH(scratch);
    gs_text_add(text, "%s", table ? style->options_start : "");
    for (; table && table->name; table++)
        gs_text_add(text, style->option, escape(scratch, style, option_head(scratch, table)),
                    escape(scratch, style, option_help(scratch, table)));
}

static void add_command(gs_text *text, const markup *style, const gs_command *command) {
    GS_SCRATCH(scratch);
    gs_text_add(text, style->subsection, command->operation->name);
    gs_text_add(text, style->synopsis, command->operation->name, command->arguments);
    gs_text summary = {.pool = scratch};
    gs_text_add(&summary, "%s", command->summary);
    for (int g = 0, named = 0; gs_option_groups[g].table; g++)
        if (command->operation->groups >> g & 1)
            gs_text_add(&summary, "%s%s",
                        named++ ? "; " : " Shared options: ", gs_option_groups[g].title);
    gs_text_add(&summary, "%s", summary.bytes[summary.size - 1] == '.' ? "" : ".");
    gs_text_add(text, style->paragraph, summary.bytes);
    add_options(text, style, command->operation->own_options);
}

static void add_reference(gs_text *text, const markup *style) {
    gs_text_add(text, style->paragraph, CONVENTIONS);
    gs_text_add(text, style->section, "Exit status");
    gs_text_add(text, style->paragraph, EXIT_STATUS);
    gs_text_add(text, style->section, "Commands");
    for (int i = 0; i < gs_command_count; i++)
        add_command(text, style, &gs_commands[i]);
    gs_text_add(text, style->section, "Shared options");
    for (const gs_option_group *group = gs_option_groups; group->table; group++) {
        gs_text_add(text, style->subsection, group->title);
        add_options(text, style, group->table);
    }
}

void gs_manual_man_page(gs_text *text) {
    static const char *const escapes[] = {"\\-", "\\e", "\\(aq"};
    static const markup roff = {".SH %s\n",  ".SS %s\n", ".B gridsift %s\n%s\n",
                                ".PP\n%s\n", "",         ".TP\n\\fB%s\\fR\n\\&%s\n",
                                "-\\'",      escapes};
    gs_text_add(text,
                ".TH GRIDSIFT 1 \"\" \"gridsift %s\"\n.nh\n.ad l\n.SH NAME\ngridsift \\- %s\n"
                ".SH SYNOPSIS\n.B gridsift\nCOMMAND [ARGUMENT...] [OPTION...]\n",
                GS_VERSION, PURPOSE);
    add_reference(text, &roff);
}

void gs_manual_markdown(gs_text *text) {
    static const char *const escapes[] = {"\\|"};
    static const markup markdown = {"\n## %s\n",
                                    "\n### %s\n",
                                    "\n    gridsift %s %s\n",
                                    "\n%s\n",
                                    "\n| Option | Meaning |\n|---|---|\n",
                                    "| `%s` | %s |\n",
                                    "|",
                                    escapes};
    gs_text_add(text, "# Commands\n\nThis page is the output of `gridsift --markdown`.\n");
    add_reference(text, &markdown);
}
