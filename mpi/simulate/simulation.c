#include "mpi/simulate/simulation.h"

#include "mpi/files/text_file.h"
#include "src/base/numeric.h"
#include "src/base/random.h"

typedef struct {
    const gs_province *province;
    float *true_use;
    gs_simulator *simulator;
    int64_t steps, first, next, end;
    gs_meter *meters;
    float *values;
} share;

typedef struct {
    const gs_province *province;
    gs_simulator *simulator;
    float *readings, *true_use;
    double *area_use; // of each day
    gs_text text;
} table_writer;

static gs_meter make_meter(const gs_province *province, const gs_simulator *simulator,
                           int64_t number, float *readings, float *true_use) {
    gs_meter meter = gs_simulate_meter(simulator, number, readings, true_use);
    if (province->fieldwork)
        gs_do_fieldwork(province->fieldwork, &meter, readings, true_use);
    return meter;
}

static gs_status next_block(gs_job *job, void *self, gs_block *block) {
    (void)job;
    share *own = self;
    const int64_t count = gs_min(own->end - own->next, gs_block_rows(own->steps));
    for (int64_t i = 0; i < count; i++)
        own->meters[i] = make_meter(own->province, own->simulator, own->next++,
                                    own->values + i * own->steps, own->true_use);
    *block = (gs_block){count, own->meters, own->values, own->next == own->end};
    return GS_OK;
}

static gs_status rewind_share(gs_job *job, void *self) {
    (void)job;
    share *own = self;
    own->next = own->first;
    return GS_OK;
}

gs_source gs_simulation_source(gs_pool *pool, const gs_comm *comm, const gs_province *province) {
    const gs_columns calendar = gs_province_calendar(province);
    const int64_t first = gs_even_start(province->meters, comm->size, comm->rank);
    const int64_t rows = gs_block_rows(calendar.steps);
    share *own = GS_NEW(pool, share, 1);
    *own = (share){.province = gs_copy(pool, province, 1, sizeof *province),
                   .true_use = province->fieldwork ? GS_NEW(pool, float, calendar.steps) : NULL,
                   .simulator = gs_simulator_create(pool, province),
                   .steps = calendar.steps,
                   .first = first,
                   .next = first,
                   .end = gs_even_start(province->meters, comm->size, comm->rank + 1),
                   .meters = GS_NEW(pool, gs_meter, rows),
                   .values = GS_NEW(pool, float, rows *calendar.steps)};
    return (gs_source){.calendar = calendar,
                       .width = calendar.steps,
                       .name = "the simulated province",
                       .self = own,
                       .next = next_block,
                       .rewind = rewind_share};
}

static gs_time_text day_text(const table_writer *out, int64_t day) {
    return gs_format_time(out->province->start + day * GS_DAY, false);
}

// A thief's label has the day on which it began, and an honest meter's any such day.
static int64_t label_day(const gs_province *province, const gs_meter *meter) {
    const double when = gs_uniform(gs_draw(gs_stream(province->seed, "inspection", 0), meter->key));
    return meter->attack ? meter->onset / province->steps_a_day
                         : (int64_t)((0.2 + 0.65 * when) * (double)province->days);
}

static void add_meter(table_writer *out, gs_simulated_table table, int64_t number) {
    const gs_province *province = out->province;
    const gs_meter meter =
        make_meter(province, out->simulator, number, out->readings, out->true_use);
    if (table == GS_AREA_TABLE)
        gs_text_add(&out->text, "%s,%s\n", meter.id,
                    gs_simulated_area_name(number / province->area_size).text);
    if (table == GS_CATEGORY_TABLE)
        gs_text_add(&out->text, "%s,%s\n", meter.id, gs_simulated_category(out->simulator, number));
    if (table == GS_LABEL_TABLE)
        gs_text_add(&out->text, "%s,%s,%d,onset\n", meter.id,
                    day_text(out, label_day(province, &meter)).text, meter.label);
    for (int64_t day = 0; table == GS_ALARM_TABLE && day < province->days; day++)
        if (gs_simulated_alarm(out->simulator, &meter, day))
            gs_text_add(&out->text, "%s,%s\n", meter.id, day_text(out, day).text);
    for (int64_t day = 0, t = 0; table == GS_SUPPLY_TABLE && day < province->days; day++)
        for (; t < (day + 1) * province->steps_a_day; t++)
            out->area_use[day] += out->true_use[t];
}

static void add_area(table_writer *out, gs_simulated_table table, int64_t area) {
    const gs_province *province = out->province;
    const int64_t end = gs_min(province->meters, (area + 1) * province->area_size);
    for (int64_t number = area * province->area_size; number < end; number++)
        add_meter(out, table, number);
    for (int64_t day = 0; table == GS_SUPPLY_TABLE && day < province->days; day++) {
        gs_text_add(&out->text, "%s,%s,%.2f\n", gs_simulated_area_name(area).text,
                    day_text(out, day).text,
                    gs_simulated_supply(out->simulator, area, day, out->area_use[day]));
        out->area_use[day] = 0;
    }
}

gs_status gs_simulation_write_table(gs_job *job, const gs_province *province,
                                    gs_simulated_table table, const char *path) {
    static const char *const headers[] = {"meter_id,area", "area,date,supplied_kwh",
                                          "meter_id,date", "meter_id,category",
                                          "meter_id,date,label,reason"};
    GS_TIMED(job, GS_PHASE_WRITE);
    GS_SCRATCH(scratch);
    const int64_t steps = gs_province_calendar(province).steps;
    table_writer out = {province,
                        gs_simulator_create(scratch, province),
                        GS_NEW(scratch, float, steps),
                        GS_NEW(scratch, float, steps),
                        GS_NEW(scratch, double, province->days),
                        {.pool = scratch}};
    gs_text_file *file;
    GS_TRY(gs_text_file_begin(job, scratch, path, &file));
    if (job->comm->rank == 0)
        gs_text_add(&out.text, "%s\n", headers[table]);
    // Ranks take batches of areas in turn, which keeps the rows in order.
    const int64_t areas = gs_ceil_div(province->meters, province->area_size);
    const int64_t batch = gs_ceil_div(gs_block_rows(steps), province->area_size);
    for (int64_t round = 0; round < areas; round += batch * job->comm->size) {
        const int64_t first = round + batch * job->comm->rank;
        for (int64_t area = first; area < gs_min(areas, first + batch); area++)
            add_area(&out, table, area);
        GS_TRY(gs_text_file_append(job, file, &out.text));
    }
    return gs_text_file_commit(job, file);
}
