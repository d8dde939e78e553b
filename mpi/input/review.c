#include "input/review.h"

#include "readings/bills.h"
#include "readings/error_codes.h"
#include "readings/registers.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    gs_review asked;
    const char *name;
    gs_calendar calendar;
    struct {
        int64_t error_codes, monthly_meters, trends[GS_TRENDS];
    } found;
    bool reported;
} reviewer;

static void review_meter(reviewer *self, gs_meter *meter, float *row) {
    const int64_t steps = self->calendar.steps;
    const double to_kwh = self->asked.to_kwh;
    const int64_t dropped = self->asked.from_text ? gs_drop_error_codes(row, steps) : 0;
    for (int64_t t = 0; to_kwh != 1 && t < steps; t++) {
        const float kwh = (float)(row[t] * to_kwh);
        row[t] = isinf(kwh) ? NAN : kwh;
    }
    if (dropped || to_kwh != 1)
        gs_meter_take_stock(meter, row, steps);
    meter->too_sparse =
        gs_step_of(&self->calendar) == GS_DAY && gs_is_read_monthly(row, steps, meter->observed);
    self->found.error_codes += dropped;
    self->found.monthly_meters += meter->too_sparse;
    if (self->asked.registers != GS_TAKE_REGISTERS && !self->reported)
        self->found.trends[gs_trend_of(row, steps)]++;
}

static gs_status report_registers(gs_job *job, const reviewer *self) {
    GS_SCRATCH(scratch);
    if (self->found.trends[GS_ONLY_RISES] <= self->found.trends[GS_RISES_AND_FALLS])
        return GS_OK;
    const char *finding = gs_format(
        scratch, "%s: most meters only rise, as registers do; %s --cumulative, or give %s",
        self->name, self->asked.from_text ? "give" : "ingest the export again with",
        "--not-cumulative if the readings really are use");
    if (self->asked.registers == GS_REFUSE_REGISTERS)
        return GS_FAIL(&job->error, "%s", finding);
    gs_say(job, "%s", finding);
    return GS_OK;
}

static gs_status report(gs_job *job, reviewer *self) {
    gs_sum_i64(job->comm, (int64_t *)&self->found, sizeof self->found / sizeof(int64_t));
    self->reported = true;
    if (self->found.error_codes)
        gs_say(job,
               "%s: %" PRId64 " reading(s) are error codes, such as 999999, and count as missing",
               self->name, self->found.error_codes);
    if (self->found.monthly_meters)
        gs_say(job,
               "%s: %" PRId64 " meter(s) are read monthly, and can be judged only at --step 1mo",
               self->name, self->found.monthly_meters);
    return report_registers(job, self);
}

static gs_status review_block(gs_job *job, void *self, gs_block *block) {
    reviewer *review = self;
    for (int64_t i = 0; i < block->count; i++)
        review_meter(review, &block->meters[i], block->values + i * review->calendar.steps);
    return block->last && !review->reported ? report(job, review) : GS_OK;
}

gs_source gs_source_review(gs_pool *pool, const gs_source *source, gs_review review) {
    if (source->calendar.kind == GS_NAMED_COLUMNS)
        return *source;
    reviewer *self = GS_NEW(pool, reviewer, 1);
    *self = (reviewer){review, source->name, source->calendar};
    return gs_source_filter(pool, source, review_block, self);
}
