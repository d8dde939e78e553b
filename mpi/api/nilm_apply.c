#include "mpi/api/nilm.h"
#include "mpi/files/text_file.h"
#include "mpi/nilm/apply.h"
#include "src/base/numeric.h"
#include "src/page/figure.h"

#include <inttypes.h>
#include <math.h>

enum { USUAL_SPAN_STEPS = 2880, LONGEST_SPAN_STEPS = 100000 };

typedef struct {
    const char *output, *svg, *from, *to;
} apply_options;

#define AT(member) offsetof(apply_options, member)

static const gs_option own_options[] = {
    GS_OUTPUT_OPTION(AT(output), GS_WRITES_TABLE),
    {"svg", GS_OUTPUT_PATH, AT(svg), "FILE",
     .help = "also draw the mains, the truth if known, the estimate and the attention",
     .writes = GS_WRITES_DOCUMENT},
    {"svg-from", GS_TEXT, AT(from), "DATE", .help = "the first day or time to draw"},
    {"svg-to", GS_TEXT, AT(to), "DATE", .help = "the last one (default: a span of 2,880 steps)"},
    {0},
};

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

static gs_status draw(gs_call *call, const gs_nilm_model *model, const gs_estimates *made,
                      gs_period span) {
    GS_SCRATCH(scratch);
    const apply_options *own = call->own;
    int64_t count, known = 0;
    const gs_span_point *points = gs_estimates_within(scratch, call->job->comm, made, span, &count);
    for (int64_t i = 0; i < count; i++)
        known += !isnan(points[i].mains);
    if (!known)
        return GS_FAIL(&call->job->error, "%s: no readings lie between --svg-from and --svg-to",
                       call->input.paths[0]);
    gs_text svg = {.pool = scratch};
    if (call->job->comm->rank == 0)
        gs_draw_span(&svg, gs_format(scratch, "%s by %s", model->appliance, model->method->name),
                     points, count);
    return gs_write_text(call->job, own->svg, &svg);
}

static gs_status apply(gs_call *call) {
    gs_job *job = call->job;
    const apply_options *own = call->own;
    if (!own->svg && (own->from || own->to))
        return GS_FAIL_USAGE(&job->error, "--svg-from and --svg-to need --svg FILE");
    gs_nilm_model model;
    GS_TRY(gs_call_open_nilm_model(call, &model));
    const gs_house_request request = {call->input.paths, call->input.path_count,
                                      own->svg ? model.appliance : NULL, model.step};
    gs_houses houses;
    GS_TRY(gs_houses_load(job, call->pool, &call->options.houses, request, &houses));
    if (houses.house_count > 1)
        return GS_FAIL(&job->error, "%s: it holds %" PRId64 " homes; choose one with --home ID",
                       call->input.paths[0], houses.house_count);
    gs_period span = {0};
    if (own->svg)
        GS_TRY(choose_span(call, &houses, &span));
    const gs_estimates made = gs_nilm_apply(job, call->pool, &model, &houses);
    GS_TRY(gs_call_add_table(call, made.table, own->output));
    gs_say(job, "%s steps, %s kWh in all", gs_amount((double)made.steps).text,
           gs_amount(made.kwh).text);
    gs_put_count(call->result, "steps", made.steps);
    gs_put_number(call->result, "kwh", made.kwh);
    gs_put_houses(call->result, &houses);
    return own->svg ? draw(call, &model, &made, span) : GS_OK;
}

const gs_operation gs_nilm_apply_operation = {
    .name = "nilm apply",
    .groups = GS_HOUSES_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(apply_options),
    .run = apply,
};
