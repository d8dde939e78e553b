#include "jobs/comparison_report.h"

#include "mpi/files/text_file.h"
#include "mpi/report/performance.h"
#include "src/evidence/lead.h"

static const char *with_interval(gs_pool *pool, const json_t *value, const json_t *interval) {
    return gs_format(pool, "%.3f (%.3f to %.3f)", json_number_value(value),
                     json_number_value(json_array_get(interval, 0)),
                     json_number_value(json_array_get(interval, 1)));
}

// `figures` is the row as --json gives it.
static void add_contender(gs_page *page, const gs_contender *row, json_t *figures) {
    gs_pool *pool = page->pool;
    json_t *auc = NULL, *auc_interval = NULL, *gap = NULL, *gap_interval = NULL;
    json_unpack(figures, "{s{so} s{so} s{so so}}", "metrics", "auc", &auc, "intervals", "auc",
                &auc_interval, "auc_less_best", "value", &gap, "interval", &gap_interval);
    const double *value = row->outcome.metrics.value;
    gs_page_table_row(page, GS_CELLS(row->label, with_interval(pool, auc, auc_interval),
                                     with_interval(pool, gap, gap_interval),
                                     gs_format(pool, "%.3f", value[GS_AVERAGE_PRECISION]),
                                     gs_format(pool, "%.3f", value[GS_PRECISION]),
                                     gs_format(pool, "%.3f", value[GS_RECALL]),
                                     gs_format(pool, "%.3f", value[GS_F1]),
                                     gs_format(pool, "%.3f", value[GS_MAP_AT_100]),
                                     gs_format(pool, "%.1f", row->outcome.seconds)));
}

static void add_table(gs_page *page, const gs_comparison_table *table) {
    gs_ranking_curve *curves = GS_NEW(page->pool, gs_ranking_curve, table->count);
    json_t *figures = json_array();
    gs_comparison_add_json(figures, table);
    gs_page_section(page, table->title);
    gs_page_begin_table(page, GS_CELLS("Method", "AUC", "AUC less the best", "Average precision",
                                       "Precision", "Recall", "F1", "MAP@100", "Seconds"));
    for (int i = 0; i < table->count; i++) {
        const gs_contender *row = &table->rows[i];
        add_contender(page, row, json_array_get(figures, (size_t)i));
        curves[i] = (gs_ranking_curve){row->label, row->outcome.curve, row->outcome.curve_points};
    }
    json_decref(figures);
    gs_page_end_table(page);
    gs_page_ranking_charts(page, curves, table->count);
}

gs_status gs_report_comparison(gs_call *call, const char *path, const gs_comparison_table *tables,
                               int count) {
    GS_SCRATCH(scratch);
    gs_text html = {.pool = scratch};
    if (call->job->comm->rank == 0) {
        gs_page page = gs_page_create(scratch);
        gs_page_warning(&page, GS_CAUTION);
        gs_page_text(&page, "All figures come from meters that the method was not trained on. "
                            "Brackets hold 95%% intervals. A method is really behind the best "
                            "where the interval of that difference lies below zero.");
        for (int t = 0; t < count; t++)
            add_table(&page, &tables[t]);
        html = gs_page_finish(&page, "Methods compared", call->arguments[0]);
    }
    return gs_write_text(call->job, path, &html);
}
