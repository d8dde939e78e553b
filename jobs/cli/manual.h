// Every description of the commands, made from the option tables. Nothing here needs MPI.
#pragma once

#include "jobs/cli/command.h"
#include "src/base/text_buffer.h"

// For --help.
void gs_manual_overview(gs_text *text);
void gs_manual_command(gs_text *text, const gs_command *command);

void gs_manual_man_page(gs_text *text);
// docs/commands.md
void gs_manual_markdown(gs_text *text);
void gs_manual_bash_completion(gs_text *text);
