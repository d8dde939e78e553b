#include "mpi/input/input.h"

#include "mpi/input/data_sets.h"
#include "mpi/input/joined_source.h"
#include "mpi/input/labels.h"
#include "mpi/input/meter_files.h"
#include "mpi/input/resample.h"
#include "mpi/input/review.h"
#include "mpi/input/unnamed_rows.h"
#include "mpi/job/spill.h"
#include "mpi/store/dataset_reader.h"
#include "mpi/store/file_identity.h"
#include "src/readings/period.h"

// What the steps of opening share.
typedef struct {
    const gs_input_options *options;
    gs_period asked;
    gs_repairs *repairs; // this rank's
    gs_review review;
    bool may_skim, are_registers;
    const gs_columns *joined; // of the data sets that CSV files are read with, or null
} opening;

static void say_unit(gs_job *job, const gs_meter_files *input, const gs_columns *calendar) {
    const gs_layout *layout = &input->files[0].layout;
    const gs_unit_size *unit = &gs_units[layout->unit];
    const bool means_energy =
        unit->energy != layout->unit && layout->unit_is_named && !gs_is_within_days(calendar);
    if (layout->column[GS_ROLE_UNIT] >= 0 || layout->kind == GS_METER_COLUMNS)
        return;
    if (means_energy)
        gs_say(job,
               "%s: at steps of a day or more, %s is taken to mean %s; if it is the mean power, "
               "give --unit %s",
               input->name, unit->name, gs_units[unit->energy].name, unit->name);
    const gs_unit used = means_energy ? unit->energy : layout->unit;
    if (used != GS_KWH)
        gs_say(job, "%s: the readings are in %s, and are turned into kWh", input->name,
               gs_units[used].name);
}

// Some names say that the numbers are no energy, though only the step shows that it matters.
static gs_status check_name_against_step(const gs_meter_files *input, const gs_columns *calendar,
                                         gs_error *error) {
    const gs_layout *layout = &input->files[0].layout;
    if (layout->kind != GS_LONG || !layout->value_count || !layout->unit_is_named ||
        layout->cumulative || gs_is_within_days(calendar))
        return GS_OK;
    const char *name = input->csv->files[0].header.columns[*layout->values].name;
    if (gs_units[layout->unit].energy != layout->unit && gs_name_has_word(name, "max|maximum"))
        return GS_FAIL(error,
                       "%s: '%s' seems to be a peak, which does not show the energy; name a column "
                       "that does with --value-column, or give --unit",
                       input->name, name);
    if (gs_units[layout->unit].energy != layout->unit &&
        gs_name_has_word(name, "mean|avg|average|demand"))
        return GS_FAIL(
            error,
            "%s: '%s' seems to be a mean power over a day or more; if so, give --unit %s, "
            "and if it is the energy, --unit %s",
            input->name, name, gs_units[layout->unit].name,
            gs_units[gs_units[layout->unit].energy].name);
    if ((gs_step_of(calendar) != GS_DAY || input->assembler.timeline.mostly_bills) &&
        gs_cell_matches(gs_cell_of(name), "*wh/d,*wh/d),*wh/day*,*per day*,*per_day*"))
        return GS_FAIL(
            error,
            "%s: '%s' seems to be a mean for each day of a longer step; if it is in kWh, "
            "give --unit kW --multiplier 0.041666667, or else --unit kWh for a total",
            input->name, name);
    return GS_OK;
}

// The CER trial's meters are in Ireland.
static const gs_input_options *options_for_layout(gs_pool *pool, const gs_input_options *options) {
    gs_input_options *own = gs_copy(pool, options, 1, sizeof *options);
    own->time_zone =
        options->layout == GS_CER && !options->time_zone ? "Europe/Dublin" : options->time_zone;
    return own;
}

static gs_status open_text(gs_job *job, gs_pool *pool, opening *self, const gs_listed_file *files,
                           int64_t count, const char *name, bool left_over_id, gs_source *source) {
    gs_pool *attempt = gs_pool_create(pool);
    gs_meter_files *input = GS_NEW(attempt, gs_meter_files, 1);
    *input = (gs_meter_files){.name = name,
                              .asked = self->asked,
                              .may_skim = self->may_skim && !self->joined,
                              .joined = self->joined,
                              .repairs = self->repairs};
    GS_TRY(gs_meter_files_open(job, attempt, options_for_layout(attempt, self->options), files,
                               count, left_over_id, input));
    GS_TRY(
        (input->alike ? gs_row_source_open : gs_gathered_source_open)(job, attempt, input, source));
    if (input->id_is_refuted)
        gs_say(job, "%s: those meters are never read at the same time, so that column names none",
               name);
    if (input->skimming_failed)
        gs_say(job, "%s: parts of it do not show its size, so all of it is read", name);
    if (input->id_is_refuted || input->skimming_failed) {
        self->may_skim &= !input->skimming_failed;
        left_over_id &= !input->id_is_refuted;
        gs_pool_destroy(attempt);
        memset(self->repairs->count, 0, sizeof self->repairs->count);
        return open_text(job, pool, self, files, count, name, left_over_id, source);
    }
    GS_TRY(gs_csv_check_short_months(job, input->csv, name));
    gs_csv_note_utc(job, input->csv, name);
    GS_TRY(check_name_against_step(input, &source->calendar, &job->error));
    say_unit(job, input, &source->calendar);
    self->review.text = input;
    const gs_layout *layout = &input->files[0].layout;
    source->from_registers = layout->cumulative;
    if (self->options->sign == GS_UNSET && layout->kind != GS_FEATURES && !layout->cumulative)
        *source = gs_source_check_sign(pool, source);
    return gs_rows_are_unnamed(layout) ? gs_name_rows(job, pool, source) : GS_OK;
}

// The user's paths by their kind, each in the order given.
typedef struct {
    const char **data_sets, **texts;
    int data_set_count, text_count;
    int before_texts; // how many data sets were named before the first of the texts
} sorted_paths;

static gs_status sort_paths(gs_job *job, gs_pool *pool, const char *const *paths, int count,
                            sorted_paths *sorted) {
    GS_SCRATCH(scratch);
    const gs_file_identity *files;
    GS_TRY(gs_identify_files(job, scratch, paths, count, &files));
    *sorted = (sorted_paths){GS_NEW(pool, const char *, count), GS_NEW(pool, const char *, count)};
    for (int i = 0; i < count; i++) {
        *(files[i].is_hdf5 ? &sorted->data_sets[sorted->data_set_count++]
                           : &sorted->texts[sorted->text_count++]) = paths[i];
        sorted->before_texts += !sorted->text_count;
    }
    return GS_OK;
}

static gs_status open_texts(gs_job *job, gs_pool *pool, opening *self, const sorted_paths *paths,
                            gs_source *source) {
    gs_listed_file *files;
    int64_t count;
    GS_TRY(gs_list_files(job, pool, paths->texts, paths->text_count, self->options->labels, &files,
                         &count));
    return open_text(job, pool, self, files, count,
                     gs_name_of_paths(pool, paths->texts, paths->text_count), true, source);
}

// One --settings file serves exports and data sets alike. Registers that went into a data set as if
// they were use are still noticed.
static void pass_over_options_for_text(gs_job *job, opening *self, const char *name) {
    const gs_input_options *options = self->options;
    self->are_registers = false;
    if (options->cumulative || options->where.count || options->missing_where.count ||
        options->unit != GS_UNSET || options->stamps != GS_UNSET || options->multiplier > 0 ||
        options->sign != GS_UNSET)
        gs_say(
            job,
            "%s: --cumulative, --where, --missing-where, --unit, --multiplier, --sign and --stamps "
            "describe CSV files, and do not apply to a data set",
            name);
}

// All the texts are one part, which takes the place of the first among the data sets.
static gs_status add_texts(gs_job *job, gs_pool *pool, opening *self, const sorted_paths *paths,
                           gs_source *parts) {
    gs_columns *joined = GS_NEW(pool, gs_columns, 1);
    GS_TRY(gs_joint_calendar(parts, paths->data_set_count, joined, &job->error));
    self->joined = joined;
    gs_source *place = parts + paths->before_texts;
    memmove(place + 1, place,
            (size_t)(paths->data_set_count - paths->before_texts) * sizeof *parts);
    return open_texts(job, pool, self, paths, place);
}

static gs_status open_files(gs_job *job, gs_pool *pool, opening *self, const char *const *given,
                            int count, gs_source *source) {
    const gs_input_options *options = self->options;
    sorted_paths paths;
    GS_TRY(sort_paths(job, pool, given, count, &paths));
    if (!paths.data_set_count)
        return open_texts(job, pool, self, &paths, source);
    const char *name = gs_name_of_paths(pool, given, count);
    if (!paths.text_count)
        pass_over_options_for_text(job, self, name);
    gs_source *parts = GS_NEW(pool, gs_source, count);
    bool alike = !paths.text_count && (count == 1 || options->repeats == GS_REFUSE_REPEATS);
    for (int i = 0; i < paths.data_set_count; i++) {
        GS_TRY(gs_dataset_open(job, pool, paths.data_sets[i], &parts[i]));
        alike &= gs_same_steps(&parts->calendar, &parts[i].calendar);
    }
    if (alike || (!paths.text_count && parts->calendar.kind == GS_NAMED_COLUMNS))
        return gs_data_sets_chain(job, pool, parts, count, name, source);
    if (paths.text_count)
        GS_TRY(add_texts(job, pool, self, &paths, parts));
    return gs_sources_join(job, pool, options, parts, paths.data_set_count + !!paths.text_count,
                           name, self->repairs, source);
}

static gs_status take_period(gs_job *job, gs_pool *pool, const opening *self, gs_source *source) {
    const gs_input_options *options = self->options;
    if ((options->from || options->to) && source->calendar.kind == GS_NAMED_COLUMNS)
        return GS_FAIL(&job->error, "%s: a table of features has no dates for --from and --to",
                       source->name);
    return gs_source_resample_saying(job, pool, &self->asked, self->repairs, source);
}

// `learned` is null for a command that does not judge the readings. `repairs` may be null.
static gs_status open_input(gs_job *job, gs_pool *pool, const gs_options *options,
                            const gs_input *given, const gs_learned_input *learned,
                            gs_repairs *repairs, gs_source *source) {
    GS_TIMED(job, GS_PHASE_READ);
    const gs_input_options *input = gs_copy(pool, &options->input, 1, sizeof *input);
    // The areas' balance needs readings even to say how wide the rows are.
    opening self = {.options = input,
                    .may_skim = given->only_size && !options->grid.areas && !options->grid.supply,
                    .repairs = GS_NEW(pool, gs_repairs, 1),
                    .review = {.registers = learned ? GS_REFUSE_REGISTERS : GS_NOTE_REGISTERS,
                               .expects_registers = learned && learned->registers}};
    GS_TRY(gs_period_parse(input, &self.asked, &job->error));
    GS_TRY(gs_repairs_parse(input->repairs, self.repairs, &job->error));
    if (input->cumulative && input->not_cumulative)
        return GS_FAIL_USAGE(&job->error, "give --cumulative or --not-cumulative, not both");
    self.are_registers = input->cumulative;
    if (input->scratch)
        GS_TRY(gs_check_scratch_folder(job, input->scratch));
    if (given->arrays)
        GS_TRY(gs_array_source_open(job, pool, input, given->arrays, source));
    else
        GS_TRY(open_files(job, pool, &self, given->paths, given->path_count, source));
    if (learned && learned->months && !self.asked.step && gs_step_of(&source->calendar) == GS_DAY)
        self.asked.step = GS_MONTHLY;
    if (self.are_registers || input->not_cumulative)
        self.review.registers = GS_TAKE_REGISTERS;
    self.review.sums_to_months = self.asked.step == GS_MONTHLY;
    self.review.drops_bills = learned || self.asked.step > GS_DAY;
    const gs_source *roll = source->roll;
    *source = gs_source_review(pool, source, self.review);
    GS_TRY(take_period(job, pool, &self, source));
    *source = gs_source_report_repairs(pool, source, self.repairs,
                                       repairs ? repairs : GS_NEW(pool, gs_repairs, 1));
    source->roll = roll;
    return gs_label_table(input) ? gs_labels_join(job, pool, input, source) : GS_OK;
}

gs_status gs_input_open(gs_job *job, gs_pool *pool, const gs_options *options,
                        const gs_input *given, gs_source *source) {
    return open_input(job, pool, options, given, &(gs_learned_input){0}, NULL, source);
}

gs_status gs_input_open_for_model(gs_job *job, gs_pool *pool, const gs_options *options,
                                  const gs_input *given, gs_learned_input learned,
                                  gs_source *source) {
    return open_input(job, pool, options, given, &learned, NULL, source);
}

gs_status gs_input_open_unjudged(gs_job *job, gs_pool *pool, const gs_options *options,
                                 const gs_input *given, gs_source *source) {
    return open_input(job, pool, options, given, NULL, NULL, source);
}

gs_status gs_input_open_counted(gs_job *job, gs_pool *pool, const gs_options *options,
                                const gs_input *given, gs_repairs *repairs, gs_source *source) {
    return open_input(job, pool, options, given, NULL, repairs, source);
}
