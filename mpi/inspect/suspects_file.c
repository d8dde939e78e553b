#include "mpi/inspect/suspects_file.h"

#include "mpi/comm/exchange.h"
#include "mpi/files/text_rows.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char HEADER[] = "rank,meter_id,probability,flagged,visit,expected_recovery,onset,"
                             "unbilled_kwh,reason_1,reason_2,reason_3,note\n";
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

// Far faster than a format, which counts over millions of rows.
static void add_plain(gs_text *text, const char *words) {
    gs_text_append(text, words, (int64_t)strlen(words));
}

static void add_lead_cells(gs_text *text, const gs_lead *lead, const gs_columns *history) {
    GS_SCRATCH(scratch);
    gs_text_add(text, ",%s,", gs_lead_onset(scratch, lead, history));
    if (lead->evidence.unbilled_kwh > 0)
        gs_text_add(text, "%.2f", lead->evidence.unbilled_kwh);
    for (int i = 0; i < GS_REASONS; i++) {
        gs_text_add(text, ",");
        gs_text_add_cell(text, lead->reasons.sentence[i]);
    }
    const char *note = ONLY_A_LEAD, *notes[GS_MOST_NOTES];
    for (int i = 0, count = gs_lead_notes(scratch, lead, history, notes); i < count; i++)
        note = gs_format(scratch, "%s; %s", note, notes[i]);
    gs_text_add(text, ",");
    gs_text_add_cell(text, note);
}

static const char *plain_note(const gs_suspect *suspect, bool visited) {
    if (suspect->standing != GS_CANDIDATE)
        return suspect->standing == GS_TOO_SPARSE ? "not enough data" : "known thief";
    return suspect->flagged || visited ? ONLY_A_LEAD : "";
}

static void add_row(const void *self, int64_t row, gs_text *text) {
    const list_run *run = self;
    const gs_suspect *suspect = gs_suspect_at(run->suspects, row);
    const int64_t position = run->suspects->first + row, visits = run->suspects->visits;
    gs_text_add(text, "%" PRId64 ",", position + 1);
    gs_text_add_cell(text, suspect->id);
    if (isnan(suspect->probability))
        add_plain(text, ",");
    else
        gs_text_add(text, ",%.9g", suspect->probability);
    add_plain(text, suspect->flagged ? ",1," : ",0,");
    add_plain(text, visits == GS_UNSET ? "," : position < visits ? "1," : "0,");
    if (!isnan(suspect->recovery))
        gs_text_add(text, "%.2f", suspect->recovery);
    if (row < run->lead_count) {
        add_lead_cells(text, &run->leads[row], run->history);
    } else {
        add_plain(text, ",,,,,,");
        add_plain(text, plain_note(suspect, position < visits));
    }
    add_plain(text, "\n");
}

gs_status gs_suspects_write(gs_job *job, const char *path, const gs_suspects *suspects,
                            const gs_leads *own) {
    GS_SCRATCH(scratch);
    list_run run = {suspects, &own->population.calendar};
    place_leads(scratch, job->comm, own, &run);
    return gs_write_rows(job, path, HEADER, suspects->count, add_row, &run);
}
