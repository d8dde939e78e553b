#include "mpi/report/balance_report.h"

#include "mpi/files/text_file.h"
#include "mpi/report/area_card.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/evidence/lead.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 30, MOST_CARDS = 20 };

// What rank 0 needs for the page.
typedef struct {
    gs_columns calendar;
    gs_balance_totals totals;
    gs_list_run areas, bad_supplies, misfiled;
    gs_area_card *cards;
    int64_t card_count;
} contents;

const char *gs_bad_supply_warning(gs_pool *pool, const gs_balance_totals *totals) {
    const int64_t bad = totals->verdicts[GS_AREA_BAD_SUPPLY];
    if (!bad)
        return NULL;
    return gs_format(
        pool,
        "the supply of %" PRId64 " of %" PRId64 " area(s) cannot be right, as when the "
        "meters read more than was supplied; the list of areas names them at its end%s",
        bad, totals->areas,
        2 * bad > totals->areas ? ". Check the units and clocks of both files" : "");
}

static bool has_bad_supply(const void *entry) {
    const gs_listed_area *area = entry;
    return gs_area_verdict_of(&area->finding, area->counts) == GS_AREA_BAD_SUPPLY;
}

static bool is_misfiled(const void *entry) {
    return gs_is_misfiled(&((const gs_listed_meter *)entry)->finding);
}

// The first entries of a list that pass a test, on every rank.
static gs_list_run first_that(gs_pool *pool, gs_comm *comm, const gs_list_run *run,
                              bool (*test)(const void *)) {
    gs_list_run chosen = {gs_alloc(pool, MOST_ROWS, run->entry_size), run->entry_size};
    for (int64_t i = 0; i < run->count && chosen.count < MOST_ROWS; i++)
        if (test(gs_list_entry(run, i)))
            memcpy(chosen.entries + chosen.count++ * run->entry_size, gs_list_entry(run, i),
                   run->entry_size);
    chosen.first = gs_total_before(comm, chosen.count);
    return gs_list_head(pool, comm, &chosen, MOST_ROWS);
}

static void gather_cards(gs_pool *pool, gs_comm *comm, const gs_area_set *set,
                         const gs_priors *priors, contents *all) {
    gs_area_card *own = GS_NEW(pool, gs_area_card, MOST_CARDS);
    int64_t count = 0;
    for (int64_t i = 0; i < gs_min(all->areas.count, MOST_CARDS); i++) {
        const gs_listed_area *area = gs_list_entry(&all->areas, i);
        const gs_area_entry *entry = gs_area_set_find(set, area->key);
        if (!entry || area->finding.supply != GS_SUPPLY_SOUND)
            continue;
        own[count].position = i;
        gs_area_card_fill(set, entry, priors, &own[count++]);
    }
    all->cards = gs_gather_all(pool, comm, own, count, sizeof *own, &all->card_count);
    qsort(all->cards, (size_t)all->card_count, sizeof *own, gs_rising_i64);
}

static const char *kwh_text(gs_pool *pool, double kwh) {
    return isnan(kwh) ? "" : gs_format(pool, "%s", gs_amount(round(kwh) + 0.0).text);
}

static const char *rate_text(gs_pool *pool, double rate) {
    return isfinite(rate) ? gs_format(pool, "%.1f%%", 100 * rate) : "unknown";
}

static void add_summary(gs_page *page, const gs_balance_totals *totals) {
    gs_pool *pool = page->pool;
    gs_page_section(page, "Summary");
    gs_page_begin_row(page);
    gs_page_tile(
        page, rate_text(pool, 1 - totals->metered_kwh / totals->supplied_kwh),
        gs_format(pool, "of %s kWh supplied was lost", kwh_text(pool, totals->supplied_kwh)));
    gs_page_tile(page, kwh_text(pool, totals->unexplained_kwh), "kWh of it is not technical loss");
    gs_page_tile(page, gs_amount((double)totals->flagged).text,
                 gs_format(pool, "meter(s) flagged, with about %s kWh hidden",
                           kwh_text(pool, totals->flagged_kwh)));
    gs_page_tile(page, gs_amount((double)totals->verdicts[GS_AREA_NO_METER_EXPLAINS]).text,
                 "area(s) with a loss that no meter explains");
    gs_page_tile(page, gs_amount((double)totals->misfiled).text,
                 "meter(s) perhaps filed under the wrong transformer");
    gs_page_end_row(page);
    gs_page_warning(page, GS_CAUTION);
}

static void add_areas(gs_page *page, const contents *all) {
    gs_pool *pool = page->pool;
    gs_page_section(page, "Areas by unexplained energy");
    gs_page_begin_table(page, GS_CELLS("Area", "Meters", "Loss", "Technical kWh", "Unexplained kWh",
                                       "Give or take", "Changed on", "Finding"));
    for (int64_t i = 0; i < all->areas.count; i++) {
        const gs_listed_area *area = gs_list_entry(&all->areas, i);
        const gs_area_finding *found = &area->finding;
        if (found->supply != GS_SUPPLY_SOUND)
            break;
        const char *change = gs_date_of_step(pool, &all->calendar, found->change);
        gs_page_table_row(
            page,
            GS_CELLS(area->name, gs_amount((double)area->meters).text,
                     rate_text(pool, gs_loss_rate(found)), kwh_text(pool, found->technical_kwh),
                     kwh_text(pool, found->unexplained_kwh), kwh_text(pool, found->uncertainty_kwh),
                     change ? change : "", gs_area_summary(pool, found, area->counts)));
    }
    gs_page_end_table(page);
}

static void say_if_cut(gs_page *page, const gs_list_run *shown, int64_t total, const char *list) {
    if (shown->count < total)
        gs_page_text(page, "These are %" PRId64 " of %" PRId64 ". The list of %s has them all.",
                     shown->count, total, list);
}

static void add_bad_supplies(gs_page *page, const contents *all) {
    gs_page_section(page, "Supply meters that cannot be right");
    for (int64_t i = 0; i < all->bad_supplies.count; i++) {
        const gs_listed_area *area = gs_list_entry(&all->bad_supplies, i);
        gs_page_text(page, "%s, with %s kWh supplied and %s metered: %s.", area->name,
                     kwh_text(page->pool, area->finding.supplied_kwh),
                     kwh_text(page->pool, area->finding.metered_kwh),
                     gs_area_note(page->pool, &area->finding, area->counts));
    }
    say_if_cut(page, &all->bad_supplies, all->totals.verdicts[GS_AREA_BAD_SUPPLY], "areas");
}

static void add_misfiled(gs_page *page, const contents *all) {
    gs_page_section(page, "Wrong records");
    gs_page_text(page, "The use of these meters does not show in the supply of the area that they "
                       "are filed under. That is no sign of theft.");
    gs_page_begin_table(page, GS_CELLS("Meter", "Filed under", "Likely area", "kWh read"));
    for (int64_t i = 0; i < all->misfiled.count; i++) {
        const gs_listed_meter *meter = gs_list_entry(&all->misfiled, i);
        const char *likely = gs_listed_likely_area(meter);
        gs_page_table_row(page, GS_CELLS(meter->texts, gs_listed_area_of(meter),
                                         *likely ? likely : "not found",
                                         kwh_text(page->pool, meter->finding.read_kwh)));
    }
    gs_page_end_table(page);
    say_if_cut(page, &all->misfiled, all->totals.misfiled, "suspects");
}

static void compose(gs_page *page, const contents *all) {
    add_summary(page, &all->totals);
    add_areas(page, all);
    for (const gs_area_card *card = all->cards; card < all->cards + all->card_count; card++)
        gs_page_area_card(page, card, gs_list_entry(&all->areas, card->position), &all->calendar);
    if (all->bad_supplies.count)
        add_bad_supplies(page, all);
    if (all->misfiled.count)
        add_misfiled(page, all);
}

gs_status gs_balance_report_write(gs_job *job, const char *path, const char *input,
                                  const gs_area_set *set, const gs_priors *priors,
                                  const gs_balance_lists *lists) {
    GS_TIMED(job, GS_PHASE_WRITE);
    GS_SCRATCH(scratch);
    gs_comm *comm = job->comm;
    contents all = {lists->calendar, gs_balance_totals_of(comm, lists)};
    all.areas = gs_list_head(scratch, comm, &lists->areas, MOST_ROWS);
    all.bad_supplies = first_that(scratch, comm, &lists->areas, has_bad_supply);
    all.misfiled = first_that(scratch, comm, &lists->meters, is_misfiled);
    gather_cards(scratch, comm, set, priors, &all);
    GS_TRY(gs_job_agree(job, gs_row_store_check(set->store, &job->error)));
    gs_text html = {.pool = scratch};
    if (comm->rank == 0) {
        gs_page page = gs_page_create(scratch);
        compose(&page, &all);
        html = gs_page_finish(&page, "Energy balance",
                              gs_format(scratch, "%s: %s meters in %s areas, %s.", input,
                                        gs_amount((double)all.totals.meters).text,
                                        gs_amount((double)all.totals.areas).text,
                                        gs_columns_describe(scratch, &lists->calendar)));
    }
    return gs_write_text(job, path, &html);
}
