// How a stage scales over 1, 2, 4 ... and all of a job's ranks.
#pragma once

#include "jobs/bench/workloads.h"
#include "src/base/text_buffer.h"

// Strong scaling shares the same meters out; weak scaling gives each rank that many.
typedef enum { GS_STRONG, GS_WEAK, GS_SCALINGS } gs_scaling_kind;
extern const char *const gs_scaling_names[GS_SCALINGS];

enum { GS_MOST_RANK_COUNTS = 32 };

typedef struct {
    int ranks;
    bool oversubscribed; // some node had more of these ranks than processors for them
    int64_t meters;
    gs_timing timing;
    double speedup;    // meters a second, over those of one rank
    double efficiency; // speed-up over ranks
} gs_scaling_point;

typedef struct {
    const gs_workload *workload;
    int count;
    gs_scaling_point points[GS_SCALINGS][GS_MOST_RANK_COUNTS];
} gs_scaling_curves;

// Collective. `order` is that of one rank. Ranks that a run leaves out sleep.
gs_status gs_measure_scaling(gs_job *job, const gs_workload *workload, const gs_work_order *order,
                             gs_scaling_curves *curves);

// Not collective. One SVG document: strong speed-up beside weak efficiency, a line for each stage.
void gs_draw_scaling(gs_text *svg, const gs_scaling_curves *stages, int count);
