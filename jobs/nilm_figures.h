// The results of load disaggregation, on standard output and for --json.
#pragma once

#include "jobs/cli/command.h"
#include "mpi/nilm/figures.h"

typedef struct {
    const char *key, *title;
    int decimals;
} gs_nilm_figure_name;

extern const gs_nilm_figure_name gs_nilm_figure_names[GS_NILM_FIGURES];

// In a cell of this width; a dash where it is not defined.
void gs_add_nilm_figure(gs_text *line, int width, gs_nilm_figure figure, double value);
json_t *gs_nilm_figures_json(const double *figures);

// Prints the figures beside those of always estimating zero. Sets `PREFIXmetrics`,
// `PREFIXzero_metrics` and `PREFIXscored_steps`.
void gs_report_nilm_figures(gs_call *call, const char *prefix, const char *heading,
                            const char *method, const gs_nilm_figures *figures);
// Sets `houses`, `step_seconds`, and the counts of gs_quirks.
void gs_result_houses(gs_call *call, const gs_houses *houses);
