#include "mpi/nilm/intake.h"

#include "mpi/comm/exchange.h"
#include "src/base/columns.h"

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

// An interval that ends at midnight lies in the day before, and a register then borders both days.
static bool is_within(const gs_period *period, const gs_power *channel, int64_t time) {
    const bool is_register = channel->quantity == GS_REGISTER;
    const bool is_end = channel->stamps == GS_END_STAMPS && !is_register;
    return time - is_end >= period->from && time - (is_end || is_register) < period->until;
}

// A house always draws some power, but a short interval may round to no energy.
static double stored_value(const gs_power *channel, double value) {
    if (value > 0)
        return channel->quantity == GS_POWER ? gs_stored_watts(value) : value;
    const bool is_outage =
        channel->signal == GS_MAINS && (value < 0 || channel->quantity == GS_POWER);
    return is_outage ? GS_OUTAGE : 0;
}

void gs_intake_add(gs_intake *intake, gs_power channel, gs_moment moment, double value) {
    if (isnan(value) || !is_within(&intake->period, &channel, moment.time))
        return;
    intake->zoned |= moment.offset_minutes != 0;
    if (intake->spool)
        gs_spool_note_clock(intake->spool, channel.home, moment);
    channel.value = stored_value(&channel, value);
    channel.time = (uint32_t)(moment.time - 60 * moment.offset_minutes);
    *gs_power_list_add(intake->pool, &intake->read) = channel;
}

void gs_note_appliance(gs_text *appliance_names, const char *name) {
    GS_SCRATCH(scratch);
    if (!appliance_names->size)
        gs_text_add(appliance_names, "\n");
    if (!strstr(appliance_names->bytes, gs_format(scratch, "\n%s\n", name)))
        gs_text_add(appliance_names, "%s\n", name);
}

int gs_day_owner(const gs_power *reading, int64_t ranks) {
    const uint64_t house = gs_draw(reading->source, reading->home);
    return (int)((house + reading->time / GS_DAY) % (uint64_t)ranks);
}

void gs_intake_hold(gs_intake *intake, gs_power_list *readings) {
    GS_SCRATCH(scratch);
    gs_comm *comm = intake->job->comm;
    int *ranks = GS_NEW(scratch, int, readings->count);
    for (int64_t i = 0; i < readings->count; i++)
        ranks[i] = gs_day_owner(&readings->items[i], comm->size);
    gs_power_send(intake->pool, comm, readings, ranks, &intake->held);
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
            gs_intake_hold(intake, &intake->read);
    }
    return GS_OK;
}
