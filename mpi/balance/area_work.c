#include "mpi/balance/area_work.h"

#include "mpi/job/progress.h"

gs_status gs_visit_areas(gs_job *job, const gs_area_set *set, const char *title,
                         gs_area_visitor visit, void *self) {
    gs_progress progress = gs_progress_begin(job, title, 0);
    gs_status status = GS_OK;
    for (int64_t i = 0; i < set->area_count && status == GS_OK; i++) {
        GS_SCRATCH(scratch);
        visit(self, &set->areas[i], scratch);
        gs_progress_show(&progress, i + 1, set->area_count, "");
        status = job->cancellable && gs_stop_requested(job)
                     ? gs_job_cancel(job)
                     : gs_row_store_check(set->store, &job->error);
    }
    gs_progress_end(&progress);
    return gs_job_agree(job, status);
}

void gs_fit_entry(gs_pool *scratch, const gs_area *area, const gs_priors *priors,
                  gs_area_entry *entry, gs_balance *result) {
    result->meters = GS_NEW(scratch, gs_meter_finding, area->meters);
    gs_balance_area(area, priors, GS_FIT_FULLY, result);
    const gs_meter_finding *next = result->meters;
    double moved_kwh = 0;
    for (int64_t i = 0; i < entry->meter_count; i++) {
        if (entry->meters[i].likely_area)
            moved_kwh -= entry->meters[i].finding.read_kwh;
        else
            entry->meters[i].finding = *next++;
    }
    for (int64_t i = 0; i < entry->arrival_count; i++)
        moved_kwh += next[i].read_kwh;
    // The metered energy stays that of the records, which is what the user's own reports show.
    entry->finding = result->area;
    entry->finding.metered_kwh -= moved_kwh;
    entry->finding.misfiled_kwh += moved_kwh;
}
