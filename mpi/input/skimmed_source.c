#include "mpi/input/skimmed_source.h"

#include "src/base/numeric.h"

enum { LEAST_RUN = 8 };

static gs_status no_rows(gs_job *job, void *self, gs_block *block) {
    (void)job;
    *block = gs_empty_block(self);
    block->last = true;
    return GS_OK;
}

static gs_status no_rewinding(gs_job *job, void *self) {
    (void)job, (void)self;
    return GS_OK;
}

// The longest step that all the times keep to.
static int64_t common_step(const gs_times_seen *seen) {
    int64_t step = 0;
    for (int64_t i = 1; i < seen->mark_count; i++) {
        const int64_t gap = gs_marked_time(seen->marks[i]) - gs_marked_time(seen->marks[i - 1]);
        step = !gap ? step : step ? gs_common_divisor(step, gap) : gap;
    }
    return step;
}

// A meter is taken to have a reading for every step. Where each meter's rows follow one another,
// and each stretch holds several meters, they can be counted instead. That would count a meter once
// for each month's file, so it must not give far more.
static double estimate_meters(double readings, double runs, double stretches, double share_read,
                              int64_t steps) {
    const double if_complete = readings / share_read / (double)steps;
    const double counted = (runs - stretches) / share_read;
    return runs > 4 * stretches && counted < 1.9 * if_complete ? fmax(counted, if_complete)
                                                               : if_complete;
}

bool gs_skimmed_source(gs_job *job, gs_pool *pool, const gs_meter_files *input,
                       const gs_gathering *gathered, gs_times_seen *seen, gs_source *source) {
    const gs_csv *csv = input->csv;
    const int64_t runs = gs_total(job->comm, gathered->runs),
                  stretches = gs_total(job->comm, csv->skim.leaps);
    const double share_read =
        1 - (double)gs_total(job->comm, csv->skim.skipped) / (double)csv->bytes;
    // Unless a meter's rows follow one another, the gaps between those that were read say nothing.
    int64_t step = common_step(seen);
    if (runs * LEAST_RUN > seen->readings) {
        if (step < GS_MINUTE || step > GS_DAY)
            return false;
        seen->gaps = gs_copy(pool, &step, 1, sizeof step);
        seen->gap_count = 1;
    }
    seen->drops_lone_dates = false;
    gs_timeline timeline;
    if (gs_timeline_find(seen, &timeline, &(int64_t){0}, &(gs_error){0}) != GS_OK)
        return false;
    const double meters = estimate_meters((double)seen->readings, (double)runs, (double)stretches,
                                          share_read, timeline.calendar.steps);
    gs_block *buffer = GS_NEW(pool, gs_block, 1);
    *source = gs_meter_files_source(pool, input, &timeline.calendar, buffer);
    source->expected_rows = gs_max(seen->meters, llround(meters));
    source->rows_are_guessed = source->is_skimmed = true;
    source->self = buffer;
    source->next = no_rows;
    source->rewind = no_rewinding;
    // Far more meters than the readings could fill show a wrong step, or a stray date.
    return (double)seen->meters < 2 * meters;
}
