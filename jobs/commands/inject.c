#include "jobs/sizing.h"
#include "jobs/written.h"
#include "mpi/data/dataset.h"
#include "mpi/input/input.h"
#include "mpi/simulate/injection.h"

#define AT(member) offsetof(gs_injection, member)

static const gs_option option_table[] = {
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
    {0},
};

static gs_status inject(gs_call *call) {
    const gs_injection *injection = call->own;
    gs_job *job = call->job;
    if (injection->least_factor > injection->most_factor)
        return GS_FAIL_USAGE(&job->error, "--least-factor %g is above --most-factor %g",
                             injection->least_factor, injection->most_factor);
    gs_source input, tampered;
    gs_dataset data; // collecting the meters finds repeats, and gives the file one order
    GS_TRY(gs_input_open(job, call->pool, &call->options,
                         &(gs_input){call->arguments, call->argument_count}, &input));
    GS_TRY(gs_size_holding(call, &input));
    GS_TRY(gs_dataset_collect(job, call->pool, &input, &data));
    const gs_source honest = gs_dataset_source(call->pool, &data, input.name);
    GS_TRY(gs_injection_open(call->pool, injection, (uint64_t)call->options.common.seed, &honest,
                             &tampered, &job->error));
    return gs_write_output_data(call, &tampered, NULL);
}

const gs_command gs_inject_command = {
    .name = "inject",
    .arguments = "INPUT...",
    .summary = "Tamper with honest readings, and save them with the truth.",
    .least_arguments = 1,
    .most_arguments = GS_ANY,
    .groups = GS_OUTPUT_OPTIONS | GS_INPUT_OPTIONS,
    .own_options = option_table,
    .own_size = sizeof(gs_injection),
    .run = inject,
};
