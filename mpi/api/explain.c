#include "mpi/api/listing.h"
#include "mpi/api/result.h"
#include "mpi/report/report.h"
#include "src/base/random.h"
#include "src/options/value.h"

#include <math.h>

typedef struct {
    const char *meters, *report;
    double theft_rate;
} explain_options;

#define AT(member) offsetof(explain_options, member)
static const gs_option own_options[] = {
    {"meter", GS_TEXT, AT(meters), "ID[,ID...]",
     .help = "the meters to explain, whatever their rank"},
    GS_REPORT_OPTION(AT(report)),
    GS_THEFT_RATE_OPTION(AT(theft_rate)),
    {0},
};

static void put_factors(gs_pool *pool, json_t *rows, const gs_lead *lead,
                        const gs_inspection *inspection) {
    for (const gs_factor *factor = lead->factors;
         factor < lead->factors + GS_MOST_FACTORS && factor->contribution != 0; factor++) {
        const char *name = inspection->scoring->model->columns.names[factor->column];
        json_t *row = gs_append_object(rows);
        gs_put_text(row, "feature", name);
        gs_put_text(row, "meaning", gs_feature_title(pool, name));
        gs_put_number(row, "value", factor->value);
        gs_put_number(row, "typical", inspection->own.population.typical[factor->column]);
        gs_put_number(row, "log_odds", factor->contribution);
    }
}

static void put_records(json_t *rows, gs_records records, const gs_record_book *book) {
    for (const gs_record *record = records.items; record < records.items + records.count;
         record++) {
        json_t *row = gs_append_object(rows);
        gs_put_text(row, "date", gs_format_time(record->time, false).text);
        gs_put_text(row, "what", gs_record_name(record->kind));
        for (int64_t t = 0; record->kind == GS_OTHER_EVENT && t < book->types.count; t++)
            if (book->types.items[t].hash == record->type)
                gs_put_text(row, "what", book->types.items[t].name);
    }
}

static void put_account(gs_pool *pool, json_t *object, const gs_lead *lead,
                        const gs_inspection *inspection) {
    const gs_columns *history = &inspection->own.population.calendar;
    const gs_evidence *evidence = &lead->evidence;
    gs_put_text(object, "meter_id", lead->id);
    gs_put_count(object, "rank", lead->position + 1);
    gs_put_number(object, "probability", lead->probability);
    gs_put_flag(object, "flagged", lead->flagged);
    gs_put_text(object, "last_inspection", gs_last_inspection_date(pool, &lead->background));
    gs_put_text(object, "last_outcome", gs_last_outcome(&lead->background));
    if (evidence->onset >= 0) {
        gs_put_text(object, "onset", gs_lead_onset(pool, lead, history));
        gs_put_number(object, "unbilled_kwh", evidence->unbilled_kwh);
        gs_put_number(object, "unbilled_kwh_low", evidence->least_kwh);
        gs_put_number(object, "unbilled_kwh_high", evidence->most_kwh);
    }
    json_t *reasons = gs_put_array(object, "reasons"), *notes = gs_put_array(object, "notes");
    for (int i = 0; i < GS_REASONS && lead->reasons.sentence[i][0]; i++)
        json_array_append_new(reasons, json_string(lead->reasons.sentence[i]));
    const char *texts[GS_MOST_NOTES];
    for (int i = 0, count = gs_lead_notes(pool, lead, history, texts); i < count; i++)
        json_array_append_new(notes, json_string(texts[i]));
    put_factors(pool, gs_put_array(object, "factors"), lead, inspection);
}

static void put_accounts(gs_call *call, const gs_inspection *inspection) {
    gs_comm *comm = call->job->comm;
    const gs_leads named = gs_leads_head(call->pool, comm, &inspection->own, GS_MOST_ITEMS);
    const gs_record_book *book = &inspection->scoring->prepared.book;
    json_t *accounts = gs_put_array(call->result, "explained");
    for (const gs_lead *lead = named.leads; lead < named.leads + named.count; lead++) {
        json_t *object = gs_append_object(accounts);
        put_account(call->pool, object, lead, inspection);
        if (gs_is_as_of(inspection->scoring->model->recipe))
            put_records(
                gs_put_array(object, "records"),
                *gs_records_of(call->pool, comm, book, &(uint64_t){gs_hash_text(lead->id)}, 1),
                book);
    }
    gs_put_text(call->result, "caution", GS_CAUTION);
}

static gs_status explain(gs_call *call) {
    gs_job *job = call->job;
    const explain_options *own = call->own;
    if (!own->meters)
        return GS_FAIL_USAGE(&job->error, "explain needs --meter ID[,ID...]");
    gs_visit_plan plan = gs_plain_plan(0);
    plan.theft_rate = own->theft_rate;
    GS_TRY(gs_option_split(call->pool, "meter", own->meters, &plan.named, &job->error));
    gs_scoring *scoring;
    gs_inspection inspection;
    GS_TRY(gs_call_open_scoring(call, GS_EVERY_METER, &scoring));
    GS_TRY(gs_size_scoring(job, call->pool, &scoring->readings, NULL));
    GS_TRY(gs_call_score(call, scoring, &plan, &inspection));
    GS_TRY(gs_inspection_rank(job, call->pool, true, &inspection));
    put_accounts(call, &inspection);
    return own->report ? gs_report_write(job, own->report, "Meters explained", &inspection, NULL)
                       : GS_OK;
}

const gs_operation gs_explain_operation = {
    .name = "explain",
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(explain_options),
    .run = explain,
};
