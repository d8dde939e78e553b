#include "mpi/inspect/suspects_table.h"

#include "mpi/comm/exchange.h"
#include "mpi/grid/customer_texts.h"
#include "src/balance/words.h"
#include "src/base/numeric.h"

#include <math.h>
#include <string.h>

enum {
    RANK,
    ID,
    PROBABILITY,
    FLAGGED,
    VISIT,
    RECOVERY,
    ONSET,
    UNBILLED,
    REASONS,
    NOTE = REASONS + GS_REASONS,
    LEAST_KWH,
    MOST_KWH,
    LAST_INSPECTION,
    LAST_OUTCOME,
    FIXED_COLUMNS
};
static const gs_result_column COLUMNS[] = {GS_FIRST_SUSPECT_COLUMNS,
                                           {"unbilled_kwh_low", 2},
                                           {"unbilled_kwh_high", 2},
                                           {"last_inspection", GS_TEXT_CELLS},
                                           {"last_outcome", GS_TEXT_CELLS}};
static const char ONLY_A_LEAD[] = "a lead and not proof";

typedef struct {
    const gs_suspects *suspects;
    const gs_columns *history;
    gs_lead *leads; // of this rank's first suspects
    int64_t lead_count;
    bool explores;
    gs_area_name *areas; // two for each suspect: on record, and likely; null without a balance
    bool *misfiled;
    gs_customer_texts carried;
} list_run;

// Moves each lead to the rank that holds its place in the list.
static void place_leads(gs_pool *pool, gs_comm *comm, const gs_leads *own, list_run *run) {
    GS_SCRATCH(scratch);
    int64_t *ends = GS_NEW(scratch, int64_t, comm->size);
    const int64_t first = run->suspects->first, end = first + run->suspects->count;
    gs_gather_each(comm, &end, sizeof end, ends);
    int *ranks = GS_NEW(scratch, int, own->count);
    for (int64_t i = 0; i < own->count; i++)
        while (ends[ranks[i]] <= own->leads[i].position)
            ranks[i]++;
    const gs_route route = gs_route_plan(scratch, comm, ranks, own->count);
    gs_lead *arrivals = gs_route_deliver(scratch, &route, own->leads, sizeof *arrivals);
    run->leads = GS_NEW(pool, gs_lead, run->lead_count = route.received);
    for (int64_t i = 0; i < route.received; i++)
        run->leads[arrivals[i].position - first] = arrivals[i];
}

static void fill_lead_cells(const gs_lead *lead, const gs_columns *history, gs_pool *pool,
                            gs_result_cell *cells) {
    cells[ONSET].text = gs_lead_onset(pool, lead, history);
    if (lead->evidence.unbilled_kwh > 0) {
        cells[UNBILLED].number = lead->evidence.unbilled_kwh;
        cells[LEAST_KWH].number = lead->evidence.least_kwh;
        cells[MOST_KWH].number = lead->evidence.most_kwh;
    }
    for (int i = 0; i < GS_REASONS; i++)
        cells[REASONS + i].text = lead->reasons.sentence[i];
}

static const char *word_notes(const list_run *run, int64_t row, gs_pool *pool) {
    const gs_suspect *suspect = gs_suspect_at(run->suspects, row);
    const bool is_lead = row < run->lead_count,
               planned = run->suspects->first + row < run->suspects->visits;
    const char *notes[GS_MOST_NOTES + 3];
    int count = 0;
    if ((is_lead && suspect->section != 1) || planned ||
        (suspect->flagged && suspect->background.standing == GS_CANDIDATE))
        notes[count++] = ONLY_A_LEAD;
    count += is_lead ? gs_lead_notes(pool, &run->leads[row], run->history, notes + count)
                     : gs_background_notes(pool, &suspect->background, notes + count);
    if (run->areas && run->misfiled[row])
        notes[count++] = gs_misfiled_note(pool, run->areas[2 * row + 1].text);
    const char *text = count ? notes[0] : "";
    for (int i = 1; i < count; i++)
        text = gs_format(pool, "%s; %s", text, notes[i]);
    return text;
}

static void fill_row(const void *self, int64_t row, gs_pool *pool, gs_result_cell *cells) {
    const list_run *run = self;
    const gs_suspect *suspect = gs_suspect_at(run->suspects, row);
    const bool visited = gs_is_visited(run->suspects, row);
    cells[RANK].number = (double)(run->suspects->first + row) + 1;
    cells[ID].text = suspect->id;
    cells[PROBABILITY].number = suspect->probability;
    cells[FLAGGED].number = suspect->flagged;
    if (run->suspects->visits != GS_UNSET)
        cells[VISIT].number = visited;
    cells[RECOVERY].number = suspect->recovery;
    if (row < run->lead_count)
        fill_lead_cells(&run->leads[row], run->history, pool, cells);
    cells[NOTE].text = word_notes(run, row, pool);
    cells[LAST_INSPECTION].text = gs_last_inspection_date(pool, &suspect->background);
    cells[LAST_OUTCOME].text = gs_last_outcome(&suspect->background);
    cells += FIXED_COLUMNS;
    if (run->explores)
        cells++->text = suspect->background.drawn_by_lot ? "random" : visited ? "suspect" : NULL;
    for (int i = 0; run->areas && i < 2; i++)
        cells++->text = run->areas[2 * row + i].text;
    for (int64_t c = 0; c < run->carried.names.count; c++)
        cells++->text = run->carried.cells[row * run->carried.names.count + c];
}

static void look_up_areas(gs_pool *pool, gs_comm *comm, const gs_balance_evidence *balance,
                          list_run *run) {
    GS_SCRATCH(scratch);
    const int64_t count = run->suspects->count;
    gs_balance_record *records = GS_NEW(scratch, gs_balance_record, count);
    gs_balance_evidence_look_up(comm, balance, gs_suspect_keys(scratch, run->suspects), NULL, count,
                                records);
    uint64_t *keys = GS_NEW(scratch, uint64_t, 2 * count);
    run->misfiled = GS_NEW(pool, bool, count);
    for (int64_t i = 0; i < count; i++) {
        keys[2 * i] = records[i].area;
        keys[2 * i + 1] = records[i].likely_area;
        run->misfiled[i] = gs_is_misfiled(&records[i].finding);
    }
    run->areas = GS_NEW(pool, gs_area_name, 2 * count);
    gs_area_names_look_up(comm, &balance->names, keys, 2 * count, run->areas);
}

gs_status gs_suspects_table(gs_job *job, gs_pool *pool, const gs_inspection *inspection,
                            gs_result_table *table) {
    const gs_suspects *suspects = &inspection->suspects;
    const gs_options *options = &inspection->scoring->model->setup.options;
    const gs_balance_evidence *balance = inspection->scoring->prepared.balance;
    list_run *run = GS_NEW(pool, list_run, 1);
    *run = (list_run){suspects, &inspection->own.population.calendar,
                      .explores = inspection->plan.explore != GS_UNSET};
    place_leads(pool, job->comm, &inspection->own, run);
    gs_result_column *columns = memcpy(
        GS_NEW(pool, gs_result_column, FIXED_COLUMNS + 3 + GS_MOST_ITEMS), COLUMNS, sizeof COLUMNS);
    int64_t count = FIXED_COLUMNS;
    if (run->explores)
        columns[count++] = (gs_result_column){"reason", GS_TEXT_CELLS};
    if (balance) {
        look_up_areas(pool, job->comm, balance, run);
        columns[count++] = (gs_result_column){"area", GS_TEXT_CELLS};
        columns[count++] = (gs_result_column){"likely_area", GS_TEXT_CELLS};
    }
    GS_SCRATCH(scratch);
    GS_TRY(gs_carried_texts_read(job, pool, options, gs_suspect_keys(scratch, suspects),
                                 suspects->count, &run->carried));
    for (int c = 0; c < run->carried.names.count; c++)
        columns[count++] = (gs_result_column){run->carried.names.items[c], GS_TEXT_CELLS};
    *table = (gs_result_table){"suspects", columns, count, suspects->count, run, fill_row};
    return GS_OK;
}
