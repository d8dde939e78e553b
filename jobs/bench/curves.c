#include "jobs/bench/curves.h"

#include "mpi/comm/exchange.h"
#include "mpi/comm/node.h"
#include "src/base/numeric.h"

#include <sched.h>

const char *const gs_scaling_names[GS_SCALINGS] = {"strong", "weak"};

static bool is_oversubscribed(gs_comm *comm) {
    GS_SCRATCH(scratch);
    gs_comm *node = gs_comm_of_node(scratch, comm);
    cpu_set_t allowed, *all = GS_NEW(scratch, cpu_set_t, node->size);
    const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    gs_gather_each(node, &allowed, sizeof allowed, all);
    for (int rank = 0; rank < node->size; rank++)
        CPU_OR(&allowed, &allowed, &all[rank]);
    return gs_any(comm, known && CPU_COUNT(&allowed) < node->size);
}

// On the job's first `point->ranks` ranks.
static gs_status measure_point(gs_job *job, const gs_workload *workload, gs_work_order order,
                               gs_scaling_point *point) {
    GS_SCRATCH(scratch);
    const bool takes_part = job->comm->rank < point->ranks;
    gs_job team = gs_job_begin(gs_comm_split(scratch, job->comm, takes_part));
    gs_status status = GS_OK;
    if (takes_part) {
        order.meters = point->meters;
        point->oversubscribed = is_oversubscribed(team.comm);
        status = gs_time_workload(&team, workload, &order, &point->timing);
        job->error = team.error;
    }
    gs_sleeping_barrier(job->comm);
    gs_broadcast(job->comm, point, sizeof *point, 0);
    return gs_job_agree(job, status);
}

static double meters_a_second(const gs_scaling_point *point) {
    return (double)point->meters / point->timing.seconds;
}

gs_status gs_measure_scaling(gs_job *job, const gs_workload *workload, const gs_work_order *order,
                             gs_scaling_curves *curves) {
    gs_scaling_point alone = {.ranks = 1, .meters = order->meters, .speedup = 1, .efficiency = 1};
    GS_TRY(measure_point(job, workload, *order, &alone));
    *curves = (gs_scaling_curves){workload, 1, {{alone}, {alone}}};
    for (int64_t ranks = 1; ranks < job->comm->size; curves->count++) {
        ranks = gs_min(2 * ranks, job->comm->size);
        for (int kind = 0; kind < GS_SCALINGS; kind++) {
            gs_scaling_point *point = &curves->points[kind][curves->count];
            point->ranks = (int)ranks;
            point->meters = order->meters * (kind == GS_WEAK ? ranks : 1);
            GS_TRY(measure_point(job, workload, *order, point));
            point->speedup = meters_a_second(point) / meters_a_second(&alone);
            point->efficiency = point->speedup / (double)ranks;
        }
    }
    return GS_OK;
}
