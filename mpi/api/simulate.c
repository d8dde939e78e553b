#include "mpi/api/data_output.h"
#include "mpi/simulate/field_tables.h"
#include "mpi/simulate/simulation.h"
#include "src/base/numeric.h"

#include <inttypes.h>

typedef struct {
    int64_t meters, days, steps_a_day, first_year, area_size;
    double thieves;
    const char *output, *tables[GS_SIMULATED_TABLES], *field_tables[GS_FIELD_TABLES];
} simulate_options;

#define AT(member) offsetof(simulate_options, member)

static const gs_option option_table[] = {
    GS_OUTPUT_OPTION(AT(output), GS_WRITES_DATA_SET),
    {"meters", GS_INT, AT(meters), "N", "10000", 1, 999999999, "how many meters to make"},
    {"days", GS_INT, AT(days), "N", "365", 1, 36600, "the length of the period"},
    {"steps-a-day", GS_INT, AT(steps_a_day), "N", "1", 1, 96, "readings a day, such as 24 or 48"},
    {"first-year", GS_INT, AT(first_year), "YEAR", "2014", 1980, 2090,
     "the period begins on this year's 1 January"},
    {"thieves", GS_REAL, AT(thieves), "SHARE", "0.085", 0, 1, "the share of meters that steal"},
    {"area-size", GS_INT, AT(area_size), "N", "50", 1, 1e5, "meters in a transformer area"},
    {"areas", GS_OUTPUT_PATH, AT(tables[GS_AREA_TABLE]), "FILE",
     .help = "also write each meter's area"},
    {"supply", GS_OUTPUT_PATH, AT(tables[GS_SUPPLY_TABLE]), "FILE",
     .help = "also write each area's daily supply"},
    {"alarms", GS_OUTPUT_PATH, AT(tables[GS_ALARM_TABLE]), "FILE",
     .help = "also write the log of alarms"},
    {"categories", GS_OUTPUT_PATH, AT(tables[GS_CATEGORY_TABLE]), "FILE",
     .help = "also write each meter's customer category"},
    {"labels", GS_OUTPUT_PATH, AT(tables[GS_LABEL_TABLE]), "FILE",
     .help = "also write every meter's label, with the day on which a theft began"},
    GS_FIELD_TABLE_OPTIONS(AT(field_tables)),
    {0},
};

static gs_status plan_province(gs_call *call, gs_province *province) {
    const simulate_options *own = call->own;
    if (24 * 60 % own->steps_a_day != 0)
        return GS_FAIL_USAGE(
            &call->job->error,
            "--steps-a-day must cut a day into whole minutes, as 24, 48 and 96 do");
    if (own->days * own->steps_a_day > GS_MOST_STEPS)
        return GS_FAIL_USAGE(&call->job->error, "--days times --steps-a-day may be at most %d",
                             GS_MOST_STEPS);
    *province = (gs_province){.meters = own->meters,
                              .days = own->days,
                              .steps_a_day = own->steps_a_day,
                              .start = gs_date_time((gs_date){(int)own->first_year, 1, 1}),
                              .area_size = own->area_size,
                              .thief_share = own->thieves,
                              .seed = (uint64_t)call->options.common.seed};
    return GS_OK;
}

static gs_status simulate(gs_call *call) {
    const simulate_options *own = call->own;
    const gs_comm *comm = call->job->comm;
    gs_province province;
    GS_TRY(plan_province(call, &province));
    const gs_columns period = gs_province_calendar(&province);
    gs_fieldwork *fieldwork =
        gs_fieldwork_for(call->pool, own->field_tables, &period, province.seed);
    province.fieldwork = fieldwork;
    const gs_source source = gs_simulation_source(call->pool, comm, &province);
    const gs_outline outline = {.rows = gs_even_start(own->meters, comm->size, comm->rank + 1) -
                                        gs_even_start(own->meters, comm->size, comm->rank),
                                .id_bytes = sizeof "M000000001" - 1,
                                .labels = true,
                                .areas = true,
                                .injected_theft = true};
    GS_TRY(gs_call_add_data_set(call, &source, &outline, own->output));
    for (int table = 0; table < GS_SIMULATED_TABLES; table++)
        if (own->tables[table])
            GS_TRY(gs_simulation_write_table(call->job, &province, table, own->tables[table]));
    return gs_field_tables_write(call->job, fieldwork, &source, own->field_tables);
}

const gs_operation gs_simulate_operation = {
    .name = "simulate",
    .own_options = option_table,
    .own_size = sizeof(simulate_options),
    .run = simulate,
};
