#include "mpi/input/input.h"

#include "mpi/input/data_sets.h"
#include "mpi/input/labels.h"
#include "mpi/input/meter_files.h"
#include "mpi/input/resample.h"
#include "mpi/input/review.h"
#include "mpi/input/unnamed_rows.h"
#include "mpi/store/file_identity.h"
#include "src/readings/period.h"

static void say_unit(gs_job *job, const gs_assembler *assembler, const char *name) {
    const gs_unit_size *unit = &gs_units[assembler->unit];
    if (!assembler->of_power && unit->energy != assembler->unit)
        gs_say(job, "%s: at steps of a day or more, %s is taken to mean %s", name, unit->name,
               gs_units[unit->energy].name);
    if (assembler->to_kwh != 1)
        gs_say(job, "%s: the readings are in %s, and are turned into kWh", name,
               assembler->of_power ? unit->name : gs_units[unit->energy].name);
}

static gs_status open_text(gs_job *job, gs_pool *pool, const gs_input_options *options,
                           const gs_listed_file *files, int64_t count, const char *name,
                           gs_source *source, gs_review *review) {
    gs_meter_files input;
    GS_TRY(gs_meter_files_open(job, pool, options, files, count, name, &input));
    GS_TRY((input.alike ? gs_row_source_open : gs_gathered_source_open)(job, pool, &input, source));
    GS_TRY(gs_csv_check_short_months(job, input.csv, name));
    gs_csv_note_utc(job, input.csv, name);
    say_unit(job, input.assembler, name);
    review->to_kwh = input.assembler->to_kwh;
    review->in_text = &input.assembler->found;
    return input.files[0].layout.column[GS_ROLE_ID] < 0 ? gs_name_rows(job, pool, source) : GS_OK;
}

static gs_status count_data_sets(gs_job *job, const char *const *paths, int count, int64_t *found) {
    GS_SCRATCH(scratch);
    gs_status status = GS_OK;
    *found = 0;
    for (int i = 0; i < count && job->comm->rank == 0 && status == GS_OK; i++) {
        gs_file_identity file;
        status = gs_identify_file(scratch, paths[i], &file, &job->error);
        *found += file.is_hdf5;
    }
    *found = gs_total(job->comm, *found);
    return gs_job_agree(job, status);
}

static gs_status open_files(gs_job *job, gs_pool *pool, const gs_input_options *options,
                            const char *const *paths, int path_count, gs_source *source,
                            gs_review *review) {
    gs_listed_file *files;
    int64_t count;
    GS_TRY(gs_list_files(job, pool, paths, path_count, options->labels, &files, &count));
    const char *name =
        path_count == 1 ? paths[0] : gs_format(pool, "%s and %d more", paths[0], path_count - 1);
    int64_t data_sets;
    GS_TRY(count_data_sets(job, paths, path_count, &data_sets));
    if (!data_sets)
        return open_text(job, pool, options, files, count, name, source, review);
    if (data_sets < path_count)
        return GS_FAIL(&job->error, "%s: HDF5 and CSV files cannot be read together; %s", name,
                       "ingest the CSV files first");
    if (options->cumulative)
        return GS_FAIL(&job->error, "%s: a data set holds use, not registers; drop --cumulative",
                       name);
    return gs_data_sets_open(job, pool, paths, path_count, name, source);
}

static gs_status take_period(gs_job *job, gs_pool *pool, const gs_input_options *options,
                             const gs_period *asked, gs_source *source) {
    const char *as_read = gs_columns_describe(pool, &source->calendar);
    if ((options->from || options->to) && source->calendar.kind == GS_NAMED_COLUMNS)
        return GS_FAIL(&job->error, "%s: a table of features has no dates for --from and --to",
                       source->name);
    GS_TRY(gs_source_resample(pool, source, asked, source, &job->error));
    const char *as_used = gs_columns_describe(pool, &source->calendar);
    const bool changed = strcmp(as_read, as_used) != 0;
    gs_say(job, "%s: %s%s%s", source->name, as_read, changed ? ", used as " : "",
           changed ? as_used : "");
    return GS_OK;
}

// `learned` is null for a command that does not judge the readings.
static gs_status open_input(gs_job *job, gs_pool *pool, const gs_options *options,
                            const gs_input *given, const gs_learned_input *learned,
                            gs_source *source) {
    GS_TIMED(job, GS_PHASE_READ);
    const gs_input_options *input = gs_copy(pool, &options->input, 1, sizeof *input);
    gs_period asked;
    GS_TRY(gs_period_parse(input, &asked, &job->error));
    if (input->cumulative && input->not_cumulative)
        return GS_FAIL_USAGE(&job->error, "give --cumulative or --not-cumulative, not both");
    gs_review review = {.to_kwh = 1,
                        .registers = learned ? GS_REFUSE_REGISTERS : GS_NOTE_REGISTERS,
                        .expects_registers = learned && learned->registers};
    if (input->cumulative || input->not_cumulative)
        review.registers = GS_TAKE_REGISTERS;
    if (given->arrays)
        GS_TRY(gs_array_source_open(job, pool, input, given->arrays, source));
    else
        GS_TRY(open_files(job, pool, input, given->paths, given->path_count, source, &review));
    if (learned && learned->months && !asked.step && gs_step_of(&source->calendar) == GS_DAY)
        asked.step = GS_MONTHLY;
    review.sums_to_months = asked.step == GS_MONTHLY;
    review.drops_bills = learned || asked.step > GS_DAY;
    *source = gs_source_review(pool, source, review);
    GS_TRY(take_period(job, pool, input, &asked, source));
    return input->labels ? gs_labels_join(job, pool, options, source) : GS_OK;
}

gs_status gs_input_open(gs_job *job, gs_pool *pool, const gs_options *options,
                        const gs_input *given, gs_source *source) {
    return open_input(job, pool, options, given, &(gs_learned_input){0}, source);
}

gs_status gs_input_open_for_model(gs_job *job, gs_pool *pool, const gs_options *options,
                                  const gs_input *given, gs_learned_input learned,
                                  gs_source *source) {
    return open_input(job, pool, options, given, &learned, source);
}

gs_status gs_input_open_unjudged(gs_job *job, gs_pool *pool, const gs_options *options,
                                 const gs_input *given, gs_source *source) {
    return open_input(job, pool, options, given, NULL, source);
}
