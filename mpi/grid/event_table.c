#include "mpi/grid/event_table.h"

#include "mpi/csv/side_table.h"
#include "src/base/numeric.h"

enum { ID, DATE, TYPE };

typedef struct {
    const gs_columns *period;
    const char *wanted; // the types that count; null for all
    gs_event_visitor visit;
    void *self;
    int64_t rows, within_period;
} event_reader;

static gs_status pass_row_on(void *self, const gs_field_value *values, gs_error *error) {
    (void)error;
    event_reader *reader = self;
    const gs_event_row row = {values[ID].key, values[DATE].time,
                              values[TYPE].present ? values[TYPE].text : gs_cell_of("")};
    const int64_t step = gs_step_at(reader->period, row.time);
    reader->rows++;
    reader->within_period += step >= 0 && step < reader->period->steps;
    if (!reader->wanted || (row.type.size && gs_name_is_listed(row.type, reader->wanted)))
        reader->visit(reader->self, &row);
    return GS_OK;
}

gs_status gs_event_table_read(gs_job *job, const gs_options *options, bool alarms,
                              const gs_columns *period, gs_event_visitor visit, void *self) {
    GS_SCRATCH(scratch);
    const char *path = alarms ? options->grid.alarms : options->grid.events;
    event_reader reader = {period, alarms ? options->clean.alarm_types : NULL, visit, self};
    const gs_field fields[] = {
        [ID] = {"meter ID", GS_FIELD_ID, GS_ID_NAMES, .chosen = options->input.id_column},
        [DATE] = {"date", GS_FIELD_TIME,
                  GS_TIME_NAMES "|alarmtime|eventtime|eventdate|告警时间|报警时间"},
        [TYPE] = {alarms ? "type of alarm" : "type of event", GS_FIELD_TEXT,
                  "type|alarmtype|alarm|event|eventtype|告警类型|报警类型",
                  alarms && !reader.wanted}};
    GS_TRY(gs_side_table_read(job, &options->input, path, fields, GS_COUNT(fields), pass_row_on,
                              &reader));
    if (options->input.from || options->input.to || !gs_total(job->comm, reader.rows) ||
        gs_total(job->comm, reader.within_period))
        return GS_OK;
    return GS_FAIL(&job->error,
                   "%s: none of its dates lies in the readings' %s; give the table of that period",
                   path, gs_columns_describe(scratch, period));
}
