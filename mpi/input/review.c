#include "mpi/input/review.h"

#include "src/readings/bills.h"
#include "src/readings/registers.h"

#include <inttypes.h>
#include <math.h>

// Use may rise with the seasons for seven months.
enum { LEAST_CHANGES = 8, LEAST_CHANGES_IF_EXPECTED = 5 };

typedef struct {
    gs_review asked;
    const char *name;
    gs_columns calendar;
    gs_dated *list; // room for a meter's days; null unless bills are sought
    struct {
        gs_doubts in_text;
        int64_t monthly_meters, trends[GS_TRENDS];
    } found;
    bool reported;
} reviewer;

// Whether the row changed.
static bool review_bills(reviewer *self, float *days, int64_t observed) {
    if (!self->list || !gs_may_hold_bills(days, self->calendar.steps, observed))
        return false;
    const int64_t count = gs_list_days(&self->calendar, days, self->list);
    if (!gs_mark_bills(self->list, count))
        return false;
    self->found.monthly_meters++;
    for (int64_t i = 0; i < count && self->asked.drops_bills; i++)
        if (self->list[i].is_bill)
            days[self->list[i].day - self->calendar.start / GS_DAY] = NAN;
    return self->asked.drops_bills;
}

static void review_meter(reviewer *self, gs_meter *meter, float *row) {
    const int64_t steps = self->calendar.steps;
    const int64_t least = self->asked.expects_registers ? LEAST_CHANGES_IF_EXPECTED : LEAST_CHANGES;
    if (self->asked.registers != GS_TAKE_REGISTERS && !self->reported)
        self->found.trends[gs_trend_of(row, steps, least)]++;
    if (review_bills(self, row, meter->observed))
        gs_meter_fingerprint(meter, row, steps);
}

static gs_status report_registers(gs_job *job, const reviewer *self) {
    GS_SCRATCH(scratch);
    if (2 * self->found.in_text.like_use > self->found.in_text.meters_of_registers)
        return GS_FAIL(
            &job->error,
            "%s: most meters fall about as often as they rise, so these are no "
            "registers; drop --cumulative, or give --not-cumulative if a column is named "
            "as a register",
            self->name);
    if (self->found.trends[GS_ONLY_RISES] <= self->found.trends[GS_RISES_AND_FALLS])
        return GS_OK;
    const char *finding = gs_format(
        scratch, "%s: most meters only rise, as registers do; %s --cumulative, or give %s",
        self->name, self->asked.text ? "give" : "ingest the export again with",
        "--not-cumulative if the readings really are use");
    if (self->asked.registers == GS_REFUSE_REGISTERS)
        return GS_FAIL(&job->error, "%s", finding);
    gs_say(job, "%s", finding);
    return GS_OK;
}

static gs_status report(gs_job *job, reviewer *self) {
    if (self->asked.text) {
        self->found.in_text = self->asked.text->assembler.doubts;
        gs_csv_note_odd_rows(job, self->asked.text->csv);
    }
    gs_sum_i64(job->comm, (int64_t *)&self->found, sizeof self->found / sizeof(int64_t));
    self->reported = true;
    if (self->found.in_text.bills_a_day_apart > self->found.in_text.bills_that_meet &&
        self->asked.text->csv->options->end_dates == GS_UNSET)
        return GS_FAIL(
            &job->error,
            "%s: most bills start a day after the last one ends; give --end-dates inclusive if "
            "an end is the bill's last day, and else --end-dates exclusive",
            self->name);
    if (self->found.monthly_meters)
        gs_say(job,
               "%s: %" PRId64 " meter(s) are read monthly, at least for a time; their bills are "
               "judged only at --step 1mo",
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
        review.registers = GS_TAKE_REGISTERS;
    reviewer *self = GS_NEW(pool, reviewer, 1);
    *self = (reviewer){review, source->name, source->calendar};
    if (gs_step_of(&source->calendar) == GS_DAY && !review.sums_to_months)
        self->list = GS_NEW(pool, gs_dated, source->width);
    return gs_source_filter(pool, source, review_block, self);
}

typedef struct {
    const char *name;
    int64_t steps;
    bool any_positive, any_negative;
} sign_check;

static gs_status check_sign(gs_job *job, void *self, gs_block *block) {
    sign_check *check = self;
    for (int64_t i = 0; i < block->count * check->steps && !check->any_positive; i++) {
        check->any_positive = block->values[i] > 0;
        check->any_negative |= block->values[i] < 0;
    }
    if (!block->last || gs_any(job->comm, check->any_positive) ||
        !gs_any(job->comm, check->any_negative))
        return GS_OK;
    return GS_FAIL(&job->error,
                   "%s: every reading is negative or zero; give --sign negative if that is how it "
                   "writes use, or --sign positive if these meters only feed energy in",
                   check->name);
}

gs_source gs_source_check_sign(gs_pool *pool, const gs_source *source) {
    sign_check *check = GS_NEW(pool, sign_check, 1);
    *check = (sign_check){source->name, source->width};
    return gs_source_filter(pool, source, check_sign, check);
}

typedef struct {
    const char *name;
    const gs_repairs *own;
    gs_repairs *total;
    bool reported;
} repair_report;

static gs_status report_repairs(gs_job *job, void *self, gs_block *block) {
    repair_report *report = self;
    if (!block->last || report->reported)
        return GS_OK;
    report->reported = true;
    *report->total = *report->own;
    gs_sum_i64(job->comm, report->total->count, GS_REPAIR_KINDS);
    for (int kind = 0; kind < GS_REPAIR_KINDS; kind++)
        if (report->total->count[kind])
            gs_say(job, "%s: %" PRId64 " %s", report->name, report->total->count[kind],
                   gs_repair_titles[kind].wording);
    return GS_OK;
}

gs_source gs_source_report_repairs(gs_pool *pool, const gs_source *source, const gs_repairs *own,
                                   gs_repairs *total) {
    repair_report *report = GS_NEW(pool, repair_report, 1);
    *report = (repair_report){.name = source->name, .own = own, .total = total};
    return gs_source_filter(pool, source, report_repairs, report);
}
