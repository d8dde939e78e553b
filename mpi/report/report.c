#include "mpi/report/report.h"

#include "mpi/files/text_file.h"
#include "mpi/grid/customer_texts.h"
#include "mpi/model/gap_check.h"
#include "mpi/model/level_check.h"
#include "mpi/report/data_page.h"
#include "mpi/report/model_page.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/evidence/lead_page.h"

#include <inttypes.h>
#include <math.h>

// A card takes up to 40 kB.
enum { MOST_CARDS = 500 };

const char *gs_training_meters_warning(gs_pool *pool, const gs_inspection *inspection) {
    if (!inspection->seen_in_training)
        return NULL;
    return gs_format(pool,
                     "The model was trained on %s of these meters, so an unknown thief among them "
                     "ranks too low. A model trained with --folds avoids that.",
                     gs_amount((double)inspection->seen_in_training).text);
}

static void add_summary(gs_page *page, const gs_inspection *inspection) {
    const gs_prospect *prospect = &inspection->prospect;
    gs_page_begin_row(page);
    gs_page_tile(page, gs_amount((double)inspection->scores.census.meters).text, "meters scored");
    gs_page_tile(page, gs_amount((double)prospect->leads).text,
                 inspection->suspects.drawn ? "meters on the list" : "suspects on the list");
    const bool promises = gs_trust_promises(&inspection->trust);
    if (promises)
        gs_page_tile(page, gs_amount(round(prospect->thieves)).text, "thieves expected among them");
    if (promises && inspection->own.population.calendar.kind != GS_NAMED_COLUMNS)
        gs_page_tile(page, gs_amount(round(prospect->unbilled_kwh)).text,
                     "unbilled kWh expected among them");
    if (promises && inspection->plan.tariff != GS_UNSET)
        gs_page_tile(page, gs_amount(round(prospect->recovery)).text,
                     "expected recovery, less the cost of the visits");
    gs_page_end_row(page);
}

static void add_warnings(gs_page *page, const gs_inspection *inspection) {
    const gs_model *model = inspection->scoring->model;
    const gs_gap_finding gaps = gs_gap_finding_of(model->state);
    const char *caution = GS_CAUTION;
    const char *warnings[] = {caution,
                              gs_trust_warning(page->pool, &inspection->trust),
                              gs_level_warning(page->pool, inspection->scores.level_factor),
                              gs_drift_warning(page->pool, &inspection->drift, &model->columns),
                              gs_gap_warning(page->pool, &gaps),
                              gs_training_meters_warning(page->pool, inspection)};
    for (int i = 0; i < GS_COUNT(warnings); i++)
        if (warnings[i])
            gs_page_warning(page, warnings[i]);
}

// The sums of the probabilities down the list, which need no labels.
static void add_expected_yield(gs_page *page, const gs_leads *head, bool with_tariff) {
    const int64_t points = head->count + 1;
    double *visits = GS_NEW(page->pool, double, points);
    double *thieves = GS_NEW(page->pool, double, points),
           *gain = GS_NEW(page->pool, double, points);
    for (int64_t i = 0; i < head->count; i++) {
        const gs_lead *lead = &head->leads[i];
        visits[i + 1] = (double)i + 1;
        thieves[i + 1] = thieves[i] + lead->probability;
        gain[i + 1] = gain[i] + (with_tariff ? lead->recovery
                                             : lead->probability * lead->evidence.unbilled_kwh);
    }
    const gs_axis x = {"visits, from the top of the list", .most = (double)head->count};
    gs_page_begin_row(page);
    gs_page_chart(page,
                  &(gs_chart){"Thieves to expect",
                              x,
                              {"thieves"},
                              &(gs_line){NULL, visits, thieves, points},
                              1,
                              .height = 230},
                  NULL);
    if (gain[head->count] != 0)
        gs_page_chart(page,
                      &(gs_chart){with_tariff ? "Recovery to expect" : "Unbilled energy to expect",
                                  x,
                                  {with_tariff ? "net of visits" : "kWh"},
                                  &(gs_line){NULL, visits, gain, points},
                                  1,
                                  .height = 230},
                      NULL);
    gs_page_end_row(page);
}

static void add_list(gs_page *page, const gs_inspection *inspection, const gs_leads *head,
                     const char *const *customers) {
    const gs_visit_plan *plan = &inspection->plan;
    gs_page_section(page, "Whom to visit");
    if (plan->tariff != GS_UNSET)
        gs_page_text(page,
                     "Ranked by expected recovery: the chance of theft, times the unbilled kWh, "
                     "times the tariff of %g, less %g for the visit.",
                     plan->tariff, gs_real_or(plan->visit_cost, 0));
    else
        gs_page_text(page, "Ranked by the chance of theft.");
    if (inspection->suspects.visits != GS_UNSET)
        gs_page_text(page, "The plan has %s visits.%s",
                     gs_amount((double)inspection->suspects.all_visits).text,
                     plan->tariff != GS_UNSET
                         ? " It leaves out suspects whose visit is not expected to pay for itself."
                         : "");
    if (inspection->suspects.drawn)
        gs_page_text(page,
                     "Of those, %s were drawn by lot. They are marked so, and follow the suspects.",
                     gs_amount((double)inspection->suspects.drawn).text);
    if (head->count < inspection->prospect.leads)
        gs_page_text(page, "This page shows the first %d suspects.", MOST_CARDS);
    if (!head->count)
        return;
    if (gs_trust_promises(&inspection->trust))
        add_expected_yield(page, head, plan->tariff != GS_UNSET);
    gs_page_lead_table(page, head->leads, customers, head->count, &head->population.calendar);
    gs_page_text(page, "The onset and the unbilled kWh are estimates, given where use shows a "
                       "lasting fall. Theft that began before the readings did shows no fall.");
    if (inspection->suspects.usual_share > 0)
        gs_page_text(page, "A meter with no fall is taken to owe the usual share of what it was "
                           "billed, as judged from the meters that show one.");
}

static void add_groups(gs_page *page, const gs_named_counts *groups) {
    gs_page_section(page, "Who bears the visits");
    gs_page_text(
        page, "Each group's share of all. A group with far more of the visits than of the thieves "
              "found deserves a second look. Thieves are found where crews went before.");
    gs_page_begin_table(
        page, GS_CELLS("Group", "Customers", "Visits", "Inspected before", "Thieves found"));
    for (int64_t g = 0; g < groups->count; g++) {
        const char *cells[GS_COUNTS_A_NAME + 2] = {groups->items[g].name};
        for (int c = 0; c < GS_COUNTS_A_NAME; c++) {
            const double share = gs_group_share(groups, g, c);
            cells[c + 1] = isnan(share) ? "" : gs_format(page->pool, "%s", gs_percent(share).text);
        }
        gs_page_table_row(page, cells);
    }
    gs_page_end_table(page);
}

static void add_factors(gs_page *page, const gs_lead *lead, const gs_population *population,
                        const gs_columns *features) {
    if (lead->factors[0].contribution == 0)
        return;
    gs_page_begin_table(page, GS_CELLS("What moved its score most", "This meter", "Typical meter",
                                       "Change in log-odds"));
    for (const gs_factor *factor = lead->factors;
         factor < lead->factors + GS_MOST_FACTORS && factor->contribution != 0; factor++) {
        const float typical = population->typical[factor->column];
        gs_page_table_row(page,
                          GS_CELLS(gs_feature_title(page->pool, features->names[factor->column]),
                                   isnan(factor->value) ? "none" : gs_amount(factor->value).text,
                                   isnan(typical) ? "none" : gs_amount(typical).text,
                                   gs_format(page->pool, "%+.2f", factor->contribution)));
    }
    gs_page_end_table(page);
}

// With `features`, each card is followed by its factors.
static void add_cards(gs_page *page, const gs_leads *head, const char *const *customers,
                      const gs_columns *features) {
    if (!head->count)
        return;
    gs_page_section(page, features ? "Each meter" : "Each suspect");
    gs_page_text(page, "The main reasons come first. Where there is a square, it compares the "
                       "pattern of each week with that of every other: blue for alike, orange for "
                       "opposite, grey for a week that is flat or missing. Red marks the onset.");
    for (int64_t i = 0; i < head->count; i++) {
        gs_page_lead_card(page, &head->leads[i], customers[i],
                          head->histories + i * head->population.calendar.steps, &head->population);
        if (features)
            add_factors(page, &head->leads[i], &head->population, features);
    }
}

static void compose(gs_page *page, const gs_inspection *inspection, const gs_leads *head,
                    const char *const *customers, const gs_performance *performance) {
    if (inspection->plan.named.count) {
        add_warnings(page, inspection);
        add_cards(page, head, customers, &inspection->scoring->model->columns);
        return;
    }
    add_summary(page, inspection);
    add_warnings(page, inspection);
    add_list(page, inspection, head, customers);
    if (inspection->groups.count)
        add_groups(page, &inspection->groups);
    if (performance)
        gs_page_performance(page, performance);
    gs_page_model(page, inspection->scoring->model);
    gs_page_data_quality(page, inspection);
    add_cards(page, head, customers, NULL);
}

static const char *describe_run(gs_pool *pool, const gs_scoring *scoring) {
    const gs_model *model = scoring->model;
    return gs_format(pool, "%s: %s. Model %s: %s, checksum %016" PRIx64 ".", scoring->readings.name,
                     gs_columns_describe(pool, &scoring->readings.calendar), model->path,
                     gs_method_name(pool, &model->setup.method), model->checksum);
}

// Joins each lead's cells of --carry into one text.
static gs_status describe_customers(gs_job *job, gs_pool *pool, const gs_options *options,
                                    const gs_leads *head, const char **customers) {
    uint64_t *keys = GS_NEW(pool, uint64_t, head->count);
    for (int64_t i = 0; i < head->count; i++)
        keys[i] = gs_hash_text(head->leads[i].id);
    gs_customer_texts carried;
    GS_TRY(gs_carried_texts_read(job, pool, options, keys, head->count, &carried));
    const char **cell = carried.cells;
    for (int64_t i = 0; i < head->count; i++) {
        customers[i] = "";
        for (int c = 0; c < carried.names.count; c++, cell++)
            customers[i] =
                gs_format(pool, "%s%s%s", customers[i], *customers[i] && **cell ? "; " : "", *cell);
    }
    return GS_OK;
}

gs_status gs_report_write(gs_job *job, const char *path, const char *title,
                          const gs_inspection *inspection, const gs_performance *performance) {
    GS_TIMED(job, GS_PHASE_WRITE);
    GS_SCRATCH(scratch);
    const gs_leads head = gs_leads_head(scratch, job->comm, &inspection->own, MOST_CARDS);
    const char **customers = GS_NEW(scratch, const char *, head.count);
    GS_TRY(describe_customers(job, scratch, &inspection->scoring->model->setup.options, &head,
                              customers));
    gs_text html = {.pool = scratch};
    if (job->comm->rank == 0) {
        gs_page page = gs_page_create(scratch);
        compose(&page, inspection, &head, customers, performance);
        html = gs_page_finish(&page, title, describe_run(scratch, inspection->scoring));
    }
    return gs_write_text(job, path, &html);
}
