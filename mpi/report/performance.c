#include "mpi/report/performance.h"

#include "src/base/numeric.h"

#include <math.h>

enum { CALIBRATION_GROUPS = 8, FEWEST_IN_A_GROUP = 30, FEWEST_VISITS = 200 };

typedef struct {
    double *x, *y;
    int64_t count;
} points;

// Adds the points of one curve, at most one more than it has points.
typedef void (*tracer)(const gs_ranking_curve *curve, points *trace);

static double meters_at(const gs_roc_point *point) {
    return (double)(point->thieves + point->honest);
}

static const gs_roc_point *whole(const gs_ranking_curve *curve) {
    return &curve->points[curve->count - 1];
}

static void add_point(points *trace, double x, double y) {
    trace->x[trace->count] = x;
    trace->y[trace->count++] = y;
}

// As far as a team could go: twice as many visits as there are thieves.
static double most_visits(const gs_ranking_curve *curve) {
    return fmin(meters_at(whole(curve)), fmax(FEWEST_VISITS, 2 * (double)whole(curve)->thieves));
}

static void trace_yield(const gs_ranking_curve *curve, points *trace) {
    const double end = most_visits(curve);
    double visits = 0, found = 0;
    add_point(trace, 0, 0);
    for (const gs_roc_point *point = curve->points; visits < end; point++) {
        const double taken = fmin(1, (end - visits) / (meters_at(point) - visits));
        found += taken * ((double)point->thieves - found);
        visits = fmin(end, meters_at(point));
        add_point(trace, visits, found);
    }
}

// The groups grow down the list, since its top is what matters.
static void trace_calibration(const gs_ranking_curve *curve, points *trace) {
    const double total = meters_at(whole(curve));
    gs_roc_point start = {0}, above = {0};
    double predicted = 0;
    for (const gs_roc_point *point = curve->points; point <= whole(curve); above = *point++) {
        predicted += point->score * (meters_at(point) - meters_at(&above));
        const double size = meters_at(point) - meters_at(&start);
        const double group_end = total * pow((double)(trace->count + 1) / CALIBRATION_GROUPS, 3);
        if (point < whole(curve) && (meters_at(point) < group_end || size < FEWEST_IN_A_GROUP))
            continue;
        add_point(trace, predicted / size, (double)(point->thieves - start.thieves) / size);
        start = *point;
        predicted = 0;
    }
}

static void trace_roc(const gs_ranking_curve *curve, points *trace) {
    add_point(trace, 0, 0);
    for (const gs_roc_point *point = curve->points; point <= whole(curve); point++)
        add_point(trace, (double)point->honest / (double)whole(curve)->honest,
                  (double)point->thieves / (double)whole(curve)->thieves);
}

static void trace_precision(const gs_ranking_curve *curve, points *trace) {
    for (const gs_roc_point *point = curve->points; point <= whole(curve); point++)
        add_point(trace, (double)point->thieves / (double)whole(curve)->thieves,
                  (double)point->thieves / meters_at(point));
}

typedef struct {
    gs_chart chart;
    tracer trace;
    gs_line_style style;
    const char *guide;
    double guide_x[2], guide_y[2];
    const char *caption;
} figure;

static void add_figure(gs_page *page, const figure *plan, const gs_ranking_curve *curves,
                       int count) {
    GS_SCRATCH(scratch);
    gs_line *lines = GS_NEW(scratch, gs_line, count + 1);
    for (int i = 0; i < count; i++) {
        const int64_t room = curves[i].count + 1;
        points trace = {GS_NEW(scratch, double, room), GS_NEW(scratch, double, room), 0};
        plan->trace(&curves[i], &trace);
        // Once the eight colours are used up, dashes tell the methods apart.
        lines[i] = (gs_line){curves[i].name,
                             trace.x,
                             trace.y,
                             trace.count,
                             i / 8 % 2 ? GS_LINE_DASHED : plan->style,
                             i};
    }
    lines[count] = (gs_line){plan->guide, plan->guide_x, plan->guide_y, 2, GS_LINE_GUIDE};
    gs_chart chart = plan->chart;
    chart.lines = lines;
    chart.line_count = count + 1;
    gs_page_chart(page, &chart, plan->caption);
}

void gs_page_ranking_charts(gs_page *page, const gs_ranking_curve *curves, int count) {
    const double visits = most_visits(curves);
    const double share = (double)whole(curves)->thieves / meters_at(whole(curves));
    const double likeliest = curves->points[0].score;
    const gs_axis caught = {"thieves found (recall)", GS_AXIS_SHARE, 0, 1};
    const figure figures[] = {
        {{"Yield against visits",
          {"visits, from the top of the list", .most = visits},
          {"thieves found"}},
         trace_yield,
         GS_LINE_SOLID,
         "random visits",
         {0, visits},
         {0, share * visits},
         "What crews would have found by working down the list."},
        {{"Calibration",
          {"stated chance of theft", GS_AXIS_SHARE},
          {"share that were thieves", GS_AXIS_SHARE}},
         trace_calibration,
         GS_LINE_POINTS,
         "as stated",
         {0, likeliest},
         {0, likeliest},
         "Near the dashed line, the stated chances can be taken at their word."},
        {{"ROC", {"honest meters flagged (false positive rate)", GS_AXIS_SHARE, 0, 1}, caught},
         trace_roc,
         GS_LINE_SOLID,
         "random visits",
         {0, 1},
         {0, 1},
         "The area under the curve is the AUC: 0.5 by chance, and 1 at best."},
        {{"Precision and recall",
          caught,
          {"visits that find a thief (precision)", GS_AXIS_SHARE, 0, 1}},
         trace_precision,
         GS_LINE_SOLID,
         "random visits",
         {0, 1},
         {share, share},
         "The more of the thieves one wants to find, the more visits are in vain."}};
    gs_page_begin_row(page);
    for (int i = 0; i < GS_COUNT(figures); i++)
        add_figure(page, &figures[i], curves, count);
    gs_page_end_row(page);
}

static void add_tables(gs_page *page, const gs_metrics *metrics) {
    gs_page_begin_row(page);
    gs_page_begin_table(page, GS_CELLS("Measure", "Value"));
    for (int m = 0; m < GS_METRICS; m++)
        if (!isnan(metrics->value[m]))
            gs_page_table_row(page, GS_CELLS(gs_metric_names[m].title,
                                             gs_format(page->pool, "%.3f", metrics->value[m])));
    gs_page_end_table(page);
    gs_page_begin_table(page, GS_CELLS("Confusion matrix", "Flagged", "Not flagged"));
    for (int thief = 1; thief >= 0; thief--)
        gs_page_table_row(page, GS_CELLS(thief ? "thieves" : "honest meters",
                                         gs_amount((double)metrics->confusion[thief][1]).text,
                                         gs_amount((double)metrics->confusion[thief][0]).text));
    gs_page_end_table(page);
    gs_page_end_row(page);
}

void gs_page_performance(gs_page *page, const gs_performance *performance) {
    gs_page_section(page, "How well the model does");
    gs_page_text(page, "%s.", performance->basis);
    const gs_roc_point *all = whole(&performance->curve);
    if (all->thieves && all->honest)
        gs_page_ranking_charts(page, &performance->curve, 1);
    add_tables(page, &performance->metrics);
}
