#include "mpi/api/nilm.h"
#include "mpi/files/result_csv.h"
#include "mpi/nilm/shown_house.h"
#include "mpi/nilm/tables.h"
#include "src/page/escape.h"
#include "src/page/figure.h"

typedef struct {
    const char *output, *daily, *time_zone, *scratch, *report, *svg, *from, *to;
} apply_options;

#define AT(member) offsetof(apply_options, member)

static const gs_option own_options[] = {
    GS_OUTPUT_OPTION(AT(output), GS_WRITES_TABLE),
    {"daily", GS_OUTPUT_PATH, AT(daily), "FILE", .help = "write kWh by house, day and appliance",
     .writes = GS_WRITES_TABLE},
    {"time-zone", GS_TEXT, AT(time_zone), "NAME",
     .help = "days follow this zone's clock where times are in UTC or have an offset"},
    {"scratch", GS_TEXT, AT(scratch), "FOLDER",
     .help = "where readings wait for their turn (default: $TMPDIR, or else /var/tmp)"},
    GS_REPORT_OPTION(AT(report)),
    {"svg", GS_OUTPUT_PATH, AT(svg), "FILE",
     .help = "also draw a span of the first house: its mains and the estimates",
     .writes = GS_WRITES_DOCUMENT},
    {"svg-from", GS_TEXT, AT(from), "DATE", .help = "the first day or time to draw"},
    {"svg-to", GS_TEXT, AT(to), "DATE", .help = "the last one (default: a span of 2,880 steps)"},
    {0},
};

enum { POWER, DAILY, TABLES };
enum { MAINS_SUM = GS_MOST_APPLIANCES, SUMS };

typedef struct {
    gs_call *call;
    gs_nilm_model model;
    gs_fleet *fleet;
    const gs_zone *zone;
    gs_period span;
    struct {
        const char *path;
        gs_growing_table *rows;
        gs_text_file *file; // of a table that is written after each turn
        bool kept;          // until the end, and then given to the call
    } tables[TABLES];
    int64_t steps;
    gs_exact watts[SUMS];
    gs_shown_house shown;
} application;

static gs_status open_inputs(application *self) {
    gs_call *call = self->call;
    gs_job *job = call->job;
    const apply_options *own = call->own;
    if (!own->svg && !own->report && (own->from || own->to))
        return GS_FAIL_USAGE(&job->error,
                             "--svg-from and --svg-to need --svg FILE or --report FILE");
    GS_TRY(gs_call_open_nilm_model(call, &self->model));
    gs_houses_options *options = &call->options.houses;
    options->text.scratch = own->scratch;
    GS_TRY(gs_span_parse(options, own->from, own->to, self->model.step, &self->span, &job->error));
    if (own->time_zone) {
        gs_zone *zone = GS_NEW(call->pool, gs_zone, 1);
        GS_TRY(gs_job_agree(job, gs_zone_read(call->pool, own->time_zone, zone, &job->error)));
        self->zone = zone;
    }
    gs_house_request request = {call->input.paths, call->input.path_count,
                                .step = self->model.step};
    if (own->svg && !self->model.whole_house)
        request.appliances = self->model.appliances;
    return gs_fleet_open(job, call->pool, options, request, &self->fleet);
}

static gs_status begin_tables(application *self, gs_pool *pool) {
    gs_call *call = self->call;
    const apply_options *own = call->own;
    const bool many = gs_fleet_has_many(self->fleet);
    // A fleet's steps may not fit in memory, so a caller who names a table's file does not get them
    // too.
    self->tables[POWER].kept = !many || (call->wants_tables && !own->output && !own->daily);
    self->tables[DAILY].kept = !many || call->wants_tables;
    self->tables[POWER].path = own->output;
    self->tables[POWER].rows = gs_power_table(call->pool, &self->model, many);
    self->tables[DAILY].path = own->daily;
    self->tables[DAILY].rows = gs_daily_table(call->pool, &self->model);
    for (int t = 0; t < TABLES; t++)
        if (self->tables[t].path && !self->tables[t].kept)
            GS_TRY(gs_table_file_begin(call->job, pool, self->tables[t].path,
                                       &self->tables[t].rows->table, &self->tables[t].file));
    return GS_OK;
}

static void add_to_totals(application *self, const gs_estimates *made) {
    for (int64_t i = 0; i < made->count; i++) {
        const gs_span_point *point = made->points + i * made->appliances;
        if (isnan(point->mains))
            continue;
        self->steps++;
        gs_exact_add(&self->watts[MAINS_SUM], point->mains);
        for (int a = 0; a < made->appliances; a++)
            gs_exact_add(&self->watts[a], point[a].estimate.watts);
    }
}

static gs_status take_turn(application *self, const gs_fleet_turn *turn) {
    GS_SCRATCH(scratch);
    gs_call *call = self->call;
    const apply_options *own = call->own;
    const gs_estimates made = gs_nilm_apply(call->job, scratch, &self->model, &turn->house,
                                            !gs_fleet_has_many(self->fleet));
    const gs_house_days days = gs_sum_days(scratch, turn, &made, self->zone);
    add_to_totals(self, &made);
    if (turn->name && (own->output || self->tables[POWER].kept))
        gs_power_table_add(self->tables[POWER].rows, turn, &made);
    if (turn->name)
        gs_daily_table_add(self->tables[DAILY].rows, turn, days);
    if ((own->svg || own->report) && !self->shown.name)
        GS_TRY(gs_show_first_house(call->job, call->pool, turn, &made, days, self->span,
                                   &self->shown));
    for (int t = 0; t < TABLES; t++) {
        if (self->tables[t].file)
            GS_TRY(gs_table_file_append(call->job, self->tables[t].file,
                                        &self->tables[t].rows->table));
        if (!self->tables[t].kept)
            self->tables[t].rows->table.rows = 0;
    }
    return GS_OK;
}

static gs_status end_tables(const application *self) {
    for (int t = 0; t < TABLES; t++)
        if (self->tables[t].kept)
            GS_TRY(
                gs_call_add_table(self->call, self->tables[t].rows->table, self->tables[t].path));
        else if (self->tables[t].file)
            GS_TRY(gs_text_file_commit(self->call->job, self->tables[t].file));
    return GS_OK;
}

static gs_energy total_energy(application *self) {
    const double step = (double)self->model.step;
    gs_sum_exact(self->call->job->comm, self->watts, SUMS);
    gs_energy total = {(double)self->steps * step / 3600,
                       gs_exact_value(&self->watts[MAINS_SUM]) * step / 3.6e6};
    for (int a = 0; a < self->model.appliances.count; a++)
        total.kwh[a] = gs_exact_value(&self->watts[a]) * step / 3.6e6;
    return total;
}

static gs_load_report sum_up(application *self) {
    gs_call *call = self->call;
    gs_load_report report = {&self->model.appliances, .step = self->model.step,
                             .shown = self->shown};
    const gs_houses houses = gs_fleet_summary(call->job->comm, self->fleet, &report.skipped);
    self->steps = gs_total(call->job->comm, self->steps);
    report.houses = houses.house_count;
    report.total = total_energy(self);
    gs_houses_describe(call->job, &houses);
    if (report.skipped)
        gs_say(call->job, "  houses that cannot be used, left out: %s",
               gs_amount((double)report.skipped).text);
    gs_say(call->job, "%s steps, %s kWh through the mains", gs_amount((double)self->steps).text,
           gs_amount(report.total.mains_kwh).text);
    json_t *rows = gs_put_array(call->result, "appliances");
    double kwh = 0;
    for (int a = 0; a < report.appliances->count; a++) {
        const char *name = report.appliances->items[a];
        const double share = report.total.kwh[a] / report.total.mains_kwh;
        json_t *row = gs_append_object(rows);
        gs_put_text(row, "appliance", name);
        gs_put_number(row, "kwh", report.total.kwh[a]);
        gs_put_number(row, "share", share);
        gs_say(call->job, "  %s: %s kWh, %s", gs_printable(call->pool, name),
               gs_amount(report.total.kwh[a]).text, gs_percent(self->steps ? share : 0).text);
        kwh += report.total.kwh[a];
    }
    gs_put_count(call->result, "steps", self->steps);
    gs_put_number(call->result, "kwh", kwh);
    gs_put_number(call->result, "mains_kwh", report.total.mains_kwh);
    gs_put_count(call->result, "skipped_houses", report.skipped);
    gs_put_houses(call->result, &houses);
    return report;
}

static gs_text draw_span(gs_pool *pool, const gs_nilm_model *model, const gs_shown_house *shown) {
    gs_text svg = {.pool = pool};
    if (model->whole_house) {
        gs_chart chart =
            gs_stacked_span(pool, &model->appliances, shown->points, shown->point_count);
        chart.title = shown->name;
        gs_chart_draw(&svg, &chart);
    } else {
        gs_draw_span(&svg,
                     gs_format(pool, "%s by %s", model->appliances.items[0], model->method->name),
                     shown->points, shown->point_count);
    }
    return svg;
}

static gs_status apply(gs_call *call) {
    GS_SCRATCH(scratch);
    gs_job *job = call->job;
    const apply_options *own = call->own;
    application self = {call};
    GS_TRY(open_inputs(&self));
    GS_TRY(begin_tables(&self, scratch));
    for (;;) {
        const gs_fleet_turn *turn;
        GS_TRY(gs_fleet_next(job, self.fleet, &turn));
        if (!turn)
            break;
        GS_TRY(take_turn(&self, turn));
    }
    if ((own->svg || own->report) && !self.shown.name)
        return GS_FAIL(&job->error, "no step has readings, so there is nothing to draw");
    GS_TRY(end_tables(&self));
    const gs_load_report report = sum_up(&self);
    const gs_text none = {.pool = scratch};
    if (own->svg) {
        gs_text svg = job->comm->rank ? none : draw_span(scratch, &self.model, &self.shown);
        GS_TRY(gs_write_text(job, own->svg, &svg));
    }
    gs_text html = job->comm->rank || !own->report ? none : gs_load_report_html(scratch, &report);
    return own->report ? gs_write_text(job, own->report, &html) : GS_OK;
}

const gs_operation gs_nilm_apply_operation = {
    .name = "nilm apply",
    .groups = GS_HOUSES_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(apply_options),
    .run = apply,
};
