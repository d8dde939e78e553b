#include "mpi/api/data_output.h"
#include "mpi/data/dataset.h"
#include "mpi/model/sizing.h"
#include "mpi/simulate/field_tables.h"
#include "mpi/simulate/injection.h"

typedef struct {
    const char *output, *field_tables[GS_FIELD_TABLES];
    gs_injection injection;
} inject_options;

#define AT(member) offsetof(inject_options, injection.member)
static const gs_option option_table[] = {
    GS_OUTPUT_OPTION(offsetof(inject_options, output), GS_WRITES_DATA_SET),
    {"attacks", GS_SIZES, AT(attacks), "N,...", "1,2,3,4,5,6", 1, 6,
     "drawn evenly: 1 one factor, 2 a factor a reading, 3 a span of zeros, 4 the mean times "
     "factors, 5 the mean, 6 reversed"},
    {"share", GS_REAL, AT(share), "SHARE", "0.5", 0, 1, "of the days or meters to tamper with"},
    {"by", GS_CHOICE, AT(by), "day|meter",
     .help = "a row for each household-day, or for each meter with an onset (default: day, if a "
             "day has several readings)"},
    {"least-factor", GS_REAL, AT(least_factor), "F", "0.2", 0, 1, "the lowest factor drawn"},
    {"most-factor", GS_REAL, AT(most_factor), "F", "0.8", 0, 1, "the highest factor drawn"},
    {"span", GS_CHOICE, AT(span), "zero|keep", "zero",
     .help = "whether attack 3 zeroes its span, or reports only its span"},
    GS_FIELD_TABLE_OPTIONS(offsetof(inject_options, field_tables)),
    {0},
};

static gs_status inject(gs_call *call) {
    inject_options *own = call->own;
    gs_injection *injection = &own->injection;
    gs_job *job = call->job;
    if (injection->least_factor > injection->most_factor)
        return GS_FAIL_USAGE(&job->error, "--least-factor %g is above --most-factor %g",
                             injection->least_factor, injection->most_factor);
    gs_source input, tampered;
    gs_dataset data; // collecting the meters finds repeats, and gives the file one order
    GS_TRY(gs_input_open(job, call->pool, &call->options, &call->input, &input));
    GS_TRY(gs_size_holding(job, call->pool, &input));
    GS_TRY(gs_dataset_collect(job, call->pool, &input, &data));
    const gs_source honest = gs_dataset_source(call->pool, &data, input.name);
    gs_fieldwork *fieldwork = gs_fieldwork_for(call->pool, own->field_tables, &honest.calendar,
                                               (uint64_t)call->options.common.seed);
    injection->fieldwork = fieldwork;
    GS_TRY(gs_injection_open(call->pool, injection, (uint64_t)call->options.common.seed, &honest,
                             &tampered, &job->error));
    GS_TRY(gs_call_add_data_set(call, &tampered, NULL, own->output));
    return gs_field_tables_write(job, fieldwork, &tampered, own->field_tables);
}

const gs_operation gs_inject_operation = {
    .name = "inject",
    .groups = GS_INPUT_OPTIONS,
    .own_options = option_table,
    .own_size = sizeof(inject_options),
    .run = inject,
};
