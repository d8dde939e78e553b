#include "mpi/report/comparison.h"

#include "mpi/files/text_file.h"
#include "mpi/report/performance.h"
#include "src/evidence/lead.h"

static const char *with_interval(gs_pool *pool, double value, gs_confidence_interval interval) {
    return gs_format(pool, "%.3f (%.3f to %.3f)", value, interval.low, interval.high);
}

static void add_contender(gs_page *page, const gs_contender *row) {
    gs_pool *pool = page->pool;
    const double *value = row->outcome.metrics.value;
    gs_page_table_row(
        page,
        GS_CELLS(row->label, with_interval(pool, value[GS_AUC], gs_contender_interval(row, GS_AUC)),
                 row->shortfall == 0 ? "the best"
                                     : with_interval(pool, row->shortfall, row->shortfall_interval),
                 gs_format(pool, "%.3f", value[GS_AVERAGE_PRECISION]),
                 gs_format(pool, "%.3f", value[GS_PRECISION]),
                 gs_format(pool, "%.3f", value[GS_RECALL]), gs_format(pool, "%.3f", value[GS_F1]),
                 gs_format(pool, "%.3f", value[GS_MAP_AT_100]),
                 gs_format(pool, "%.1f", row->outcome.seconds)));
}

static void add_table(gs_page *page, const gs_contender *rows, int count) {
    gs_ranking_curve *curves = GS_NEW(page->pool, gs_ranking_curve, count);
    gs_page_section(page, rows->table);
    gs_page_begin_table(page, GS_CELLS("Method", "AUC", "AUC less the best", "Average precision",
                                       "Precision", "Recall", "F1", "MAP@100", "Seconds"));
    for (int i = 0; i < count; i++) {
        const gs_contender *row = &rows[i];
        add_contender(page, row);
        curves[i] = (gs_ranking_curve){row->label, row->outcome.curve, row->outcome.curve_points};
    }
    gs_page_end_table(page);
    gs_page_ranking_charts(page, curves, count);
}

gs_status gs_report_comparison(gs_job *job, const char *path, const char *input_name,
                               const gs_contest *contest) {
    GS_SCRATCH(scratch);
    gs_text html = {.pool = scratch};
    if (job->comm->rank == 0) {
        gs_page page = gs_page_create(scratch);
        gs_page_warning(&page, GS_CAUTION);
        gs_page_text(&page, "All figures come from meters that the method was not trained on. "
                            "Brackets hold 95%% intervals. A method is really behind the best "
                            "where the interval of that difference lies below zero.");
        for (int first = 0, count; first < contest->count; first += count) {
            count = gs_contest_table_rows(contest, first);
            add_table(&page, contest->rows + first, count);
        }
        html = gs_page_finish(&page, "Methods compared", input_name);
    }
    return gs_write_text(job, path, &html);
}
