#include "mpi/input/labels.h"

#include "mpi/csv/side_table.h"
#include "mpi/files/file_list.h"
#include "mpi/store/file_identity.h"
#include "mpi/store/inspection_arrays.h"
#include "src/base/numeric.h"
#include "src/readings/period.h"

#include <inttypes.h>

enum { ID, LABEL, DATE, REASON };

typedef struct {
    gs_directory *labels;
    bool ignore_dates;
    int64_t until;
} label_reader;

typedef struct {
    gs_directory labels;
    const char *path, *input;          // of --labels, which may be null, and of the readings
    int64_t meters, matched, labelled; // so far in the first pass
    bool reported;
} join;

static gs_status add_row(void *self, const gs_field_value *values, gs_error *error) {
    (void)error;
    const label_reader *reader = self;
    const bool inspected = values[DATE].present && !reader->ignore_dates &&
                           gs_cell_among(values[REASON].text, "onset") < 0;
    if (inspected && values[DATE].time >= reader->until)
        return GS_OK;
    gs_label_row *row = gs_directory_add(reader->labels, values[ID].key);
    row->inspected = inspected;
    row->drawn_by_lot = gs_cell_among(values[REASON].text, "random") >= 0;
    row->time = values[DATE].time;
    row->dated = values[DATE].present;
    row->label = values[LABEL].label;
    memcpy(row->id, values[ID].text.text, (size_t)values[ID].text.size);
    return GS_OK;
}

static gs_status read_file(gs_job *job, const gs_input_options *options, label_reader *reader) {
    const gs_field fields[] = {
        [ID] = {"meter ID", GS_FIELD_ID, GS_ID_NAMES, .chosen = options->id_column},
        [LABEL] = {"label", GS_FIELD_LABEL, GS_LABEL_NAMES "|target|class",
                   .chosen = options->label_column},
        [DATE] = {"date of the inspection", GS_FIELD_TIME,
                  GS_TIME_NAMES "|inspectiondate|inspected|datum|fecha|检查日期", .optional = true,
                  .chosen = options->label_date_column ? options->label_date_column
                                                       : options->time_column,
                  .insisted = options->label_date_column != NULL,
                  .words = "inspection|inspected|visit|visited|check|checked|audit|audited",
                  .advice = reader->ignore_dates ? NULL
                                                 : "name that column with --label-date-column, or "
                                                   "give --label-dates ignore if there is none"},
        [REASON] = {"reason", GS_FIELD_TEXT, "reason|visitreason", true}};
    return gs_side_table_read(job, options, options->labels, fields, GS_COUNT(fields), add_row,
                              reader);
}

// An inspection after the period stays as a row without an outcome. Otherwise its meter would keep
// the data set's /label, which sums up the later inspections too.
static gs_status read_stored(gs_job *job, const gs_input_options *options,
                             const label_reader *reader) {
    for (int i = 0; i < options->stored.count; i++)
        GS_TRY(gs_inspection_arrays_read(job, options->stored.paths[i], reader->labels));
    gs_label_row *rows = reader->labels->records;
    for (int64_t i = 0; i < reader->labels->count; i++) {
        rows[i].stored = true;
        rows[i].ever_stored = rows[i].label;
        rows[i].inspected &= !reader->ignore_dates;
        if (rows[i].inspected && rows[i].time >= reader->until) {
            rows[i].inspected = false;
            rows[i].label = GS_UNKNOWN;
        }
    }
    return GS_OK;
}

static bool corrects(const gs_label_row *row, const gs_label_row *stored) {
    return !row->stored && row->dated == stored->dated &&
           gs_floor_div(row->time, GS_DAY) == gs_floor_div(stored->time, GS_DAY);
}

// Drops each stored row for whose meter and day --labels has one too.
static void drop_corrected(gs_directory *labels) {
    GS_SCRATCH(scratch);
    gs_label_row *rows = labels->records;
    bool *corrected = GS_NEW(scratch, bool, labels->count);
    for (int64_t i = 0, first = 0; i < labels->count; i++) {
        first = rows[i].key == rows[first].key ? first : i;
        for (int64_t k = first; rows[i].stored && k < labels->count && rows[k].key == rows[i].key;
             k++)
            corrected[i] |= corrects(&rows[k], &rows[i]);
    }
    int64_t kept = 0;
    for (int64_t i = 0; i < labels->count; i++)
        if (!corrected[i])
            rows[kept++] = rows[i];
    labels->count = kept;
}

gs_status gs_labels_find_stored(gs_job *job, gs_pool *pool, const char *const *paths, int count,
                                gs_input_options *options) {
    if (options->replace_labels)
        return options->labels ? GS_OK
                               : GS_FAIL_USAGE(&job->error, "--replace-labels needs --labels FILE");
    GS_SCRATCH(scratch);
    const gs_file_identity *files;
    GS_TRY(gs_identify_files(job, scratch, paths, count, &files));
    const char **sets = GS_NEW(pool, const char *, count);
    int found = 0;
    for (int i = 0; i < count; i++)
        if (files[i].has_inspections)
            sets[found++] = paths[i];
    if (found)
        options->stored = (gs_inspected_sets){sets, found, gs_name_of_paths(pool, sets, found)};
    return GS_OK;
}

// Rows with one key and time are adjacent, in order of their labels' bytes: 0, 1, then unknown.
static gs_status summarise(const char *path, gs_directory *labels, gs_error *error) {
    gs_label_row *rows = labels->records;
    for (int64_t first = 0, end; first < labels->count; first = end) {
        int8_t ever = rows[first].label;
        for (end = first + 1; end < labels->count && rows[end].key == rows[first].key; end++) {
            const gs_label_row *row = &rows[end];
            if (row->time == row[-1].time && row->label == GS_THIEF && row[-1].label == GS_HONEST)
                return GS_FAIL(error, "%s: meter '%s' is labelled both 0 and 1%s; keep one", path,
                               row->id, row->dated ? " on one date" : "");
            ever = (int8_t)gs_max(ever, row->label);
        }
        const gs_label_row *last = NULL;
        for (const gs_label_row *row = rows + first; row < rows + end; row++) {
            if (row->inspected && row->label != GS_UNKNOWN && (!last || row->time > last->time))
                last = row;
            rows[first].in_file |= !row->stored;
            rows[first].ever_stored = (int8_t)gs_max(rows[first].ever_stored, row->ever_stored);
        }
        rows[first].ever = ever;
        rows[first].last_day = last ? (int32_t)gs_floor_div(last->time, GS_DAY) : 0;
        rows[first].last_outcome = last ? last->label : GS_UNKNOWN;
    }
    return GS_OK;
}

static gs_status read_table(gs_job *job, gs_pool *pool, const gs_input_options *options,
                            gs_directory *labels) {
    gs_period period;
    GS_TRY(gs_period_parse(options, &period, &job->error));
    label_reader reader = {labels, options->label_dates == GS_IGNORE_DATES, period.until};
    *labels = (gs_directory){.pool = pool, .record_size = sizeof(gs_label_row)};
    GS_TRY(read_stored(job, options, &reader));
    if (options->labels)
        GS_TRY(read_file(job, options, &reader));
    gs_directory_settle(job->comm, labels);
    if (options->labels && options->stored.count)
        drop_corrected(labels);
    return gs_job_agree(job, summarise(gs_label_table(options), labels, &job->error));
}

gs_status gs_labels_read(gs_job *job, gs_pool *pool, const gs_input_options *options,
                         gs_directory *labels) {
    // The notes on the file are said once, when it is joined.
    GS_QUIET(job);
    return read_table(job, pool, options, labels);
}

static bool is_repeat(const gs_label_row *row, const gs_label_row *other) {
    return row->key == other->key && row->time == other->time && row->label == other->label &&
           row->inspected == other->inspected;
}

gs_label_counts gs_labels_tidy(gs_comm *comm, gs_directory *labels) {
    gs_label_row *rows = labels->records;
    int64_t kept = 0, dated = 0, inspections = 0;
    for (int64_t i = 0; i < labels->count; i++) {
        const bool repeats = kept && is_repeat(&rows[i], &rows[kept - 1]);
        if (repeats)
            rows[kept - 1].drawn_by_lot |= rows[i].drawn_by_lot;
        if (repeats || rows[i].label == GS_UNKNOWN)
            continue;
        dated += rows[i].dated;
        inspections += rows[i].inspected;
        rows[kept++] = rows[i];
    }
    labels->count = kept;
    return (gs_label_counts){gs_total(comm, dated), gs_total(comm, inspections)};
}

static int64_t count_meters(const gs_directory *labels) {
    const gs_label_row *rows = labels->records;
    int64_t meters = 0;
    for (int64_t i = 0; i < labels->count; i++)
        meters += rows[i].in_file;
    return meters;
}

static gs_status report(gs_job *job, join *self) {
    int64_t counts[] = {self->meters, self->matched, count_meters(&self->labels), self->labelled};
    gs_sum_i64(job->comm, counts, GS_COUNT(counts));
    if (counts[0] && counts[2] && !counts[1])
        return GS_FAIL(&job->error,
                       "%s: none of its IDs occurs in %s; IDs must match letter for letter, with "
                       "any leading zeros",
                       self->path, self->input);
    gs_say(job, "%s: labels for %" PRId64 " meters", self->path, counts[3]);
    if (counts[1] > counts[3])
        gs_say(job, "%s: the label is blank or unknown for %" PRId64 " meter(s)", self->path,
               counts[1] - counts[3]);
    if (counts[2] > counts[1])
        gs_say(job, "%s: %" PRId64 " of its IDs match no meter; check for lost leading zeros",
               self->path, counts[2] - counts[1]);
    self->reported = true;
    return GS_OK;
}

// A data set's own /label sums up its stored rows, so a higher label is from another file.
static bool keeps_own_label(const join *self, const gs_meter *meter, const gs_label_row *row) {
    return !self->path && (!row->key || meter->label > row->ever_stored);
}

static gs_status label_block(gs_job *job, void *self, gs_block *block) {
    GS_SCRATCH(scratch);
    join *labelling = self;
    const uint64_t *keys = gs_keys_of(scratch, block->meters, block->count);
    gs_label_row *rows = GS_NEW(scratch, gs_label_row, block->count);
    gs_directory_look_up(job->comm, &labelling->labels, keys, block->count, rows);
    for (int64_t i = 0; i < block->count; i++) {
        gs_meter *meter = &block->meters[i];
        if (!keeps_own_label(labelling, meter, &rows[i]))
            meter->label = rows[i].key ? rows[i].ever : GS_UNKNOWN;
        meter->day = rows[i].last_day;
        meter->last_outcome = rows[i].last_outcome;
        labelling->matched += rows[i].in_file;
        labelling->labelled += rows[i].in_file && meter->label != GS_UNKNOWN;
    }
    labelling->meters += block->count;
    const bool due = block->last && labelling->path && !labelling->reported;
    return due ? report(job, labelling) : GS_OK;
}

gs_status gs_labels_join(gs_job *job, gs_pool *pool, const gs_input_options *options,
                         gs_source *source) {
    join *self = GS_NEW(pool, join, 1);
    *self = (join){.path = options->labels, .input = source->name};
    GS_TRY(read_table(job, pool, options, &self->labels));
    const gs_source *roll = source->roll;
    *source = gs_source_filter(pool, source, label_block, self);
    if (roll) {
        const gs_source labelled = gs_source_filter(pool, roll, label_block, self);
        source->roll = gs_copy(pool, &labelled, 1, sizeof labelled);
    }
    return GS_OK;
}
