#include "mpi/nilm/apply.h"

#include "mpi/comm/exchange.h"
#include "mpi/job/progress.h"
#include "src/base/calendar.h"
#include "src/base/numeric.h"

#include <math.h>

static const gs_result_column COLUMNS[] = {
    {"time", GS_TEXT_CELLS}, {"watts", 1}, {"on_probability", 4}};

typedef struct {
    const gs_span_point **known;
    const char *zone;
} power_rows;

static void fill_row(const void *self, int64_t row, gs_pool *pool, gs_result_cell *cells) {
    const power_rows *rows = self;
    const gs_span_point *point = rows->known[row];
    cells[0].text = gs_format(pool, "%s%s", gs_format_time(point->time, true).text, rows->zone);
    cells[1].number = point->estimate.watts;
    cells[2].number = point->estimate.on_probability;
}

static void add_stretch(gs_estimates *made, const gs_decoder *decoder, const gs_stretch *stretch) {
    GS_SCRATCH(scratch);
    gs_estimate *of_cell = GS_NEW(scratch, gs_estimate, GS_STRETCH_CELLS);
    const gs_cells own = gs_own_cells(stretch, GS_TEST_TIME);
    gs_decode(decoder, stretch, own, of_cell);
    for (int64_t cell = own.first; cell < own.end; cell++)
        made->points[made->count++] =
            (gs_span_point){gs_cell_time(stretch, cell), stretch->watts[GS_MAINS][cell],
                            stretch->watts[GS_APPLIANCE][cell], of_cell[cell]};
}

gs_estimates gs_nilm_apply(gs_job *job, gs_pool *pool, const gs_nilm_model *model,
                           const gs_houses *houses) {
    GS_TIMED(job, GS_PHASE_SCORE);
    gs_estimates made = {.points =
                             GS_NEW(pool, gs_span_point, GS_STRETCH_CELLS * houses->own_count)};
    gs_progress progress = gs_progress_begin(job, "estimating", 0);
    for (int64_t i = 0; i < houses->own_count; i++) {
        add_stretch(&made, &model->decoder, &houses->own[i]);
        gs_progress_show(&progress, i + 1, houses->own_count, "");
    }
    gs_progress_end(&progress);
    power_rows *rows = GS_NEW(pool, power_rows, 1);
    *rows = (power_rows){GS_NEW(pool, const gs_span_point *, made.count), houses->zoned ? "Z" : ""};
    made.table = (gs_result_table){"power", COLUMNS, GS_COUNT(COLUMNS), 0, rows, fill_row};
    gs_exact watts = {0};
    for (const gs_span_point *point = made.points; point < made.points + made.count; point++)
        if (!isnan(point->mains)) {
            rows->known[made.table.rows++] = point;
            gs_exact_add(&watts, point->estimate.watts);
        }
    gs_sum_exact(job->comm, &watts, 1);
    made.steps = gs_total(job->comm, made.table.rows);
    made.kwh = gs_exact_value(&watts) * (double)model->step / 3.6e6;
    return made;
}

const gs_span_point *gs_estimates_within(gs_pool *pool, gs_comm *comm,
                                         const gs_estimates *estimates, gs_period span,
                                         int64_t *count) {
    const gs_span_point *first = estimates->points, *end = first + estimates->count;
    while (first < end && first->time < span.from)
        first++;
    while (first < end && end[-1].time >= span.until)
        end--;
    return gs_gather_all(pool, comm, first, end - first, sizeof *first, count);
}
