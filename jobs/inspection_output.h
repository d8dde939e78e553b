// What train, evaluate and score share in telling of an inspection.
#pragma once

#include "jobs/cli/command.h"
#include "mpi/report/report.h"

typedef struct {
    const char *report;
    int64_t top;
} gs_report_options;

// Rows for a command's own table. `offset` is that of its gs_report_options.
#define GS_REPORT_OPTIONS(offset)                                                                  \
    {"report", GS_OUTPUT_PATH, (offset) + offsetof(gs_report_options, report), "FILE",             \
     .help = "also write a report: one HTML file that needs no network"},                          \
    {                                                                                              \
        "top", GS_INT, (offset) + offsetof(gs_report_options, top), "N", NULL, 0, GS_MOST_TOP,     \
            "how many suspects get reasons, an onset and unbilled kWh (default 100)"               \
    }

// Collective. Scores the meters, and tells of the input and of any drift.
gs_status gs_score_input(gs_call *call, gs_scoring *scoring, const gs_visit_plan *plan,
                         gs_inspection *inspection);
// Collective. Prints the head of the list and what to expect of it, which --json gets too.
void gs_tell_of_list(gs_call *call, const gs_inspection *inspection);
// Not collective. Prints a warning among the results, if it is not null.
void gs_warn(const gs_call *call, const char *warning);
