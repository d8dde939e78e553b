#include "jobs/nilm_figures.h"
#include "jobs/result.h"
#include "mpi/comm/exchange.h"
#include "mpi/files/text_file.h"
#include "mpi/job/progress.h"
#include "mpi/nilm/model.h"
#include "src/nilm/span_chart.h"
#include "src/page/figure.h"
#include "src/readings/period.h"

#include <inttypes.h>
#include <math.h>

enum { USUAL_SPAN_STEPS = 2880, LONGEST_SPAN_STEPS = 100000 };

typedef struct {
    const char *svg, *from, *to;
} apply_options;

#define AT(member) offsetof(apply_options, member)

static const gs_option own_options[] = {
    {"svg", GS_OUTPUT_PATH, AT(svg), "FILE",
     .help = "also draw the mains, the truth if known, the estimate and the attention"},
    {"svg-from", GS_TEXT, AT(from), "DATE", .help = "the first day or time to draw"},
    {"svg-to", GS_TEXT, AT(to), "DATE", .help = "the last one (default: a span of 2,880 steps)"},
    {0},
};

// This rank's share of the outputs.
typedef struct {
    gs_text csv;
    int64_t rows;
    gs_exact watts;
    gs_period span; // empty without --svg
    gs_span_point *points;
    int64_t point_count;
} estimates;

static int64_t first_time(gs_comm *comm, const gs_houses *houses) {
    int64_t first = INT64_MAX;
    for (int64_t cell = 0; houses->own_count && cell < GS_STRETCH_CELLS; cell++)
        if (!isnan(houses->own->watts[GS_MAINS][cell]))
            first = gs_min(first, gs_cell_time(houses->own, cell));
    gs_min_i64(comm, &first, 1);
    return first;
}

static gs_status choose_span(gs_call *call, const gs_houses *houses, gs_period *span) {
    const apply_options *own = call->own;
    gs_error *error = &call->job->error;
    gs_input_options asked = call->options.houses.text;
    asked.from = own->from, asked.to = own->to;
    GS_TRY(gs_error_within(error, gs_period_parse(&asked, span, error), "the span of --svg"));
    const int64_t step = houses->request.step, usual = USUAL_SPAN_STEPS * step;
    if (!own->from)
        span->from = own->to ? span->until - usual : first_time(call->job->comm, houses);
    if (!own->to)
        span->until = gs_min(span->from, UINT32_MAX) + usual;
    if (span->until - span->from > LONGEST_SPAN_STEPS * step)
        return GS_FAIL_USAGE(error, "--svg draws at most %d steps; move --svg-from or --svg-to",
                             LONGEST_SPAN_STEPS);
    return GS_OK;
}

static void add_stretch(estimates *made, const gs_decoder *decoder, const gs_stretch *stretch,
                        const char *zone) {
    GS_SCRATCH(scratch);
    gs_estimate *of_cell = GS_NEW(scratch, gs_estimate, GS_STRETCH_CELLS);
    const gs_cells own = gs_own_cells(stretch, GS_TEST_TIME);
    gs_decode(decoder, stretch, own, of_cell);
    for (int64_t cell = own.first; cell < own.end; cell++) {
        const gs_span_point point = {gs_cell_time(stretch, cell), stretch->watts[GS_MAINS][cell],
                                     stretch->watts[GS_APPLIANCE][cell], of_cell[cell]};
        if (point.time >= made->span.from && point.time < made->span.until)
            made->points[made->point_count++] = point;
        if (isnan(point.mains))
            continue;
        gs_text_add(&made->csv, "%s%s,%.1f,%.4f\n", gs_format_time(point.time, true).text, zone,
                    point.estimate.watts, point.estimate.on_probability);
        gs_exact_add(&made->watts, point.estimate.watts);
        made->rows++;
    }
}

static void estimate(gs_job *job, const gs_decoder *decoder, const gs_houses *houses,
                     estimates *made) {
    GS_TIMED(job, GS_PHASE_SCORE);
    gs_text_add(&made->csv, "%s", job->comm->rank ? "" : "time,watts,on_probability\n");
    gs_progress progress = gs_progress_begin(job, "estimating", 0);
    for (int64_t i = 0; i < houses->own_count; i++) {
        add_stretch(made, decoder, &houses->own[i], houses->zoned ? "Z" : "");
        gs_progress_show(&progress, i + 1, houses->own_count, "");
    }
    gs_progress_end(&progress);
    made->rows = gs_total(job->comm, made->rows);
    gs_sum_exact(job->comm, &made->watts, 1);
}

static gs_status draw(gs_call *call, const gs_nilm_model *model, const estimates *made) {
    GS_SCRATCH(scratch);
    const apply_options *own = call->own;
    int64_t count, known = 0;
    const gs_span_point *points = gs_gather_all(scratch, call->job->comm, made->points,
                                                made->point_count, sizeof *points, &count);
    for (int64_t i = 0; i < count; i++)
        known += !isnan(points[i].mains);
    if (!known)
        return GS_FAIL(&call->job->error, "%s: no readings lie between --svg-from and --svg-to",
                       call->arguments[1]);
    gs_text svg = {.pool = scratch};
    if (call->job->comm->rank == 0)
        gs_draw_span(&svg, gs_format(scratch, "%s by %s", model->appliance, model->method), points,
                     count);
    return gs_write_text(call->job, own->svg, &svg);
}

static void report(gs_call *call, const gs_nilm_model *model, const estimates *made) {
    const double kwh = gs_exact_value(&made->watts) * (double)model->step / 3.6e6;
    gs_say(call->job, "wrote %s: %s steps, %s kWh in all", call->options.output.path,
           gs_amount((double)made->rows).text, gs_amount(kwh).text);
    json_object_set_new(call->result, "steps", json_integer(made->rows));
    json_object_set_new(call->result, "kwh", gs_json_number(kwh));
    gs_result_checksum(call, model->checksum);
}

static gs_status apply(gs_call *call) {
    gs_job *job = call->job;
    const apply_options *own = call->own;
    if (!own->svg && (own->from || own->to))
        return GS_FAIL_USAGE(&job->error, "--svg-from and --svg-to need --svg FILE");
    gs_nilm_model model;
    GS_TRY(gs_nilm_model_read(job, call->pool, call->arguments[0], &model));
    const gs_house_request request = {call->arguments + 1, 1, own->svg ? model.appliance : NULL,
                                      model.step};
    gs_houses houses;
    GS_TRY(gs_houses_load(job, call->pool, &call->options.houses, request, &houses));
    if (houses.house_count > 1)
        return GS_FAIL(&job->error, "%s: it holds %" PRId64 " homes; choose one with --home ID",
                       call->arguments[1], houses.house_count);
    estimates made = {.csv.pool = call->pool,
                      .points = GS_NEW(call->pool, gs_span_point, LONGEST_SPAN_STEPS)};
    if (own->svg)
        GS_TRY(choose_span(call, &houses, &made.span));
    estimate(job, &model.decoder, &houses, &made);
    GS_TRY(gs_write_text(job, call->options.output.path, &made.csv));
    report(call, &model, &made);
    gs_result_houses(call, &houses);
    return own->svg ? draw(call, &model, &made) : GS_OK;
}

const gs_command gs_nilm_apply_command = {
    .name = "nilm apply",
    .arguments = "MODEL HOUSE -o POWER.csv",
    .summary = "Estimate an appliance's power from a house's mains.",
    .least_arguments = 2,
    .most_arguments = 2,
    .groups = GS_OUTPUT_OPTIONS | GS_HOUSES_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(apply_options),
    .run = apply,
};
