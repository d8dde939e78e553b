#include "mpi/inspect/suspects_table.h"

#include "mpi/comm/exchange.h"
#include "src/base/numeric.h"

#include <math.h>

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
    NOTE = REASONS + GS_REASONS
};
static const gs_result_column COLUMNS[] = {{"rank", 0},
                                           {"meter_id", GS_TEXT_CELLS},
                                           {"probability", GS_NINE_DIGITS},
                                           {"flagged", 0},
                                           {"visit", 0},
                                           {"expected_recovery", 2},
                                           {"onset", GS_TEXT_CELLS},
                                           {"unbilled_kwh", 2},
                                           {"reason_1", GS_TEXT_CELLS},
                                           {"reason_2", GS_TEXT_CELLS},
                                           {"reason_3", GS_TEXT_CELLS},
                                           {"note", GS_TEXT_CELLS}};
static const char ONLY_A_LEAD[] = "a lead and not proof";

typedef struct {
    const gs_suspects *suspects;
    const gs_columns *history;
    gs_lead *leads; // of this rank's first suspects
    int64_t lead_count;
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
    if (lead->evidence.unbilled_kwh > 0)
        cells[UNBILLED].number = lead->evidence.unbilled_kwh;
    for (int i = 0; i < GS_REASONS; i++)
        cells[REASONS + i].text = lead->reasons.sentence[i];
    const char *notes[GS_MOST_NOTES];
    cells[NOTE].text = ONLY_A_LEAD;
    for (int i = 0, count = gs_lead_notes(pool, lead, history, notes); i < count; i++)
        cells[NOTE].text = gs_format(pool, "%s; %s", cells[NOTE].text, notes[i]);
}

static const char *plain_note(const gs_suspect *suspect, bool visited) {
    if (suspect->standing != GS_CANDIDATE)
        return suspect->standing == GS_TOO_SPARSE ? "not enough data" : "known thief";
    return suspect->flagged || visited ? ONLY_A_LEAD : "";
}

static void fill_row(const void *self, int64_t row, gs_pool *pool, gs_result_cell *cells) {
    const list_run *run = self;
    const gs_suspect *suspect = gs_suspect_at(run->suspects, row);
    const int64_t position = run->suspects->first + row, visits = run->suspects->visits;
    cells[RANK].number = (double)position + 1;
    cells[ID].text = suspect->id;
    cells[PROBABILITY].number = suspect->probability;
    cells[FLAGGED].number = suspect->flagged;
    if (visits != GS_UNSET)
        cells[VISIT].number = position < visits;
    cells[RECOVERY].number = suspect->recovery;
    if (row < run->lead_count)
        fill_lead_cells(&run->leads[row], run->history, pool, cells);
    else
        cells[NOTE].text = plain_note(suspect, position < visits);
}

gs_result_table gs_suspects_table(gs_pool *pool, gs_comm *comm, const gs_inspection *inspection) {
    list_run *run = GS_NEW(pool, list_run, 1);
    *run = (list_run){&inspection->suspects, &inspection->own.population.calendar};
    place_leads(pool, comm, &inspection->own, run);
    return (gs_result_table){"suspects", COLUMNS, GS_COUNT(COLUMNS), inspection->suspects.count,
                             run,        fill_row};
}
