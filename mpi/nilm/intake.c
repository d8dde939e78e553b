#include "mpi/nilm/intake.h"

#include "mpi/comm/exchange.h"
#include "src/base/columns.h"

#include <float.h>
#include <math.h>

enum { READINGS_A_ROUND = 1 << 16 };

gs_power *gs_power_list_add(gs_pool *pool, gs_power_list *list) {
    list->items = gs_reserve(pool, list->items, &list->capacity, list->count + 1, sizeof(gs_power));
    return &list->items[list->count++];
}

void gs_power_send(gs_pool *pool, gs_comm *comm, gs_power_list *leaving, const int *ranks,
                   gs_power_list *arrived) {
    GS_SCRATCH(scratch);
    const gs_route route = gs_route_plan(scratch, comm, ranks, leaving->count);
    arrived->items = gs_reserve(pool, arrived->items, &arrived->capacity,
                                arrived->count + route.received + 1, sizeof(gs_power));
    gs_route_send(&route, leaving->items, sizeof(gs_power), arrived->items + arrived->count);
    arrived->count += route.received;
    leaving->count = 0;
}

uint32_t gs_intake_home(gs_intake *intake, uint32_t source, gs_cell name, uint32_t usual) {
    return intake->spool ? gs_spool_home(intake->spool, source, name) : usual;
}

void gs_intake_add(gs_intake *intake, gs_power channel, gs_moment moment, double watts) {
    if (isnan(watts) || moment.time < intake->period.from || moment.time >= intake->period.until)
        return;
    const bool mains = channel.signal == GS_MAINS;
    intake->zoned |= moment.offset_minutes != 0;
    if (intake->spool)
        gs_spool_note_clock(intake->spool, channel.home, moment);
    channel.watts = watts > 0 ? (float)fmin(watts, FLT_MAX) : mains ? GS_OUTAGE : 0;
    channel.time = (uint32_t)(moment.time - 60 * moment.offset_minutes);
    *gs_power_list_add(intake->pool, &intake->read) = channel;
}

void gs_intake_offer(gs_text *offers, const char *name) {
    GS_SCRATCH(scratch);
    if (!offers->size)
        gs_text_add(offers, "\n");
    if (!strstr(offers->bytes, gs_format(scratch, "\n%s\n", name)))
        gs_text_add(offers, "%s\n", name);
}

static void send_to_owners(gs_intake *intake) {
    GS_SCRATCH(scratch);
    gs_comm *comm = intake->job->comm;
    int *ranks = GS_NEW(scratch, int, intake->read.count);
    for (int64_t i = 0; i < intake->read.count; i++) {
        const gs_power *reading = &intake->read.items[i];
        const uint64_t house = gs_draw(reading->source, reading->home);
        ranks[i] = (int)((house + reading->time / GS_DAY) % (uint64_t)comm->size);
    }
    gs_power_send(intake->pool, comm, &intake->read, ranks, &intake->held);
}

gs_status gs_intake_drain(gs_intake *intake, gs_row_reader *read_row, void *self) {
    gs_job *job = intake->job;
    for (bool more = true; gs_any(job->comm, more);) {
        gs_status status = GS_OK;
        while (status == GS_OK && more && intake->read.count < READINGS_A_ROUND)
            status = read_row(self, &more, &job->error);
        if (intake->spool && status == GS_OK)
            status = gs_spool_add(intake->spool, &intake->read, &job->error);
        GS_TRY(gs_job_agree(job, status));
        if (!intake->spool)
            send_to_owners(intake);
    }
    return GS_OK;
}
