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
    const char *path, *input;
    int64_t meters, matched, labelled; // so far in the first pass
    bool stored, reported;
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
        [DATE] = {"date", GS_FIELD_TIME, GS_TIME_NAMES "|inspectiondate|inspected|检查日期", true,
                  options->time_column},
        [REASON] = {"reason", GS_FIELD_TEXT, "reason|visitreason", true}};
    return gs_side_table_read(job, options, options->labels, fields, GS_COUNT(fields), add_row,
                              reader);
}

// An inspection after the period stays as a row without an outcome. Otherwise its meter would keep
// the data set's /label, which sums up the later inspections too.
static gs_status read_stored(gs_job *job, const gs_input_options *options,
                             const label_reader *reader) {
    for (int i = 0; i < options->inspected_set_count; i++)
        GS_TRY(gs_inspection_arrays_read(job, options->inspected_sets[i], reader->labels));
    gs_label_row *rows = reader->labels->records;
    for (int64_t i = 0; i < reader->labels->count; i++) {
        rows[i].inspected &= !reader->ignore_dates;
        if (rows[i].inspected && rows[i].time >= reader->until) {
            rows[i].inspected = false;
            rows[i].label = GS_UNKNOWN;
        }
    }
    return GS_OK;
}

gs_status gs_labels_find_stored(gs_job *job, gs_pool *pool, const char *const *paths, int count,
                                gs_input_options *options) {
    GS_SCRATCH(scratch);
    const gs_file_identity *files;
    GS_TRY(gs_identify_files(job, scratch, paths, count, &files));
    const char **sets = GS_NEW(pool, const char *, count);
    int found = 0;
    for (int i = 0; i < count; i++)
        if (files[i].has_inspections)
            sets[found++] = paths[i];
    if (found && options->labels) {
        gs_say(job, "%s: it takes the place of the inspections in %s", options->labels,
               gs_name_of_paths(scratch, sets, found));
    } else if (found) {
        options->labels = gs_name_of_paths(pool, sets, found);
        options->inspected_sets = sets;
        options->inspected_set_count = found;
    }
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
        for (const gs_label_row *row = rows + first; row < rows + end; row++)
            if (row->inspected && row->label != GS_UNKNOWN && (!last || row->time > last->time))
                last = row;
        rows[first].ever = ever;
        rows[first].last_day = last ? (int32_t)gs_floor_div(last->time, GS_DAY) : 0;
        rows[first].last_outcome = last ? last->label : GS_UNKNOWN;
    }
    return GS_OK;
}

gs_status gs_labels_read(gs_job *job, gs_pool *pool, const gs_input_options *options,
                         gs_directory *labels) {
    gs_period period;
    GS_TRY(gs_period_parse(options, &period, &job->error));
    label_reader reader = {labels, options->label_dates == GS_IGNORE_DATES, period.until};
    *labels = (gs_directory){.pool = pool, .record_size = sizeof(gs_label_row)};
    GS_TRY(options->inspected_sets ? read_stored(job, options, &reader)
                                   : read_file(job, options, &reader));
    gs_directory_settle(job->comm, labels);
    return gs_job_agree(job, summarise(options->labels, labels, &job->error));
}

static bool is_repeat(const gs_label_row *row, const gs_label_row *before) {
    return row->key == before->key && row->time == before->time && row->label == before->label &&
           row->inspected == before->inspected && row->drawn_by_lot == before->drawn_by_lot;
}

gs_status gs_labels_of_meters(gs_job *job, gs_pool *pool, const gs_input_options *options,
                              const uint64_t *keys, int64_t count, gs_directory *labels) {
    GS_SCRATCH(scratch);
    gs_directory all;
    GS_TRY(gs_labels_read(job, scratch, options, &all));
    int64_t *counts = GS_NEW(scratch, int64_t, count);
    const gs_label_row *row =
        gs_directory_look_up_all(scratch, job->comm, &all, keys, count, counts);
    *labels = (gs_directory){.pool = pool, .record_size = sizeof *row};
    for (int64_t i = 0; i < count; i++)
        for (int64_t k = 0; k < counts[i]; k++, row++)
            if (row->label != GS_UNKNOWN && !(k && is_repeat(row, row - 1)))
                memcpy(gs_directory_add(labels, row->key), row, sizeof *row);
    gs_directory_settle(job->comm, labels);
    return GS_OK;
}

static int64_t count_meters(const gs_directory *labels) {
    const gs_label_row *rows = labels->records;
    int64_t meters = 0;
    for (int64_t i = 0; i < labels->count; i++)
        meters += !i || rows[i].key != rows[i - 1].key;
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

static gs_status label_block(gs_job *job, void *self, gs_block *block) {
    GS_SCRATCH(scratch);
    join *labelling = self;
    const uint64_t *keys = gs_keys_of(scratch, block->meters, block->count);
    gs_label_row *rows = GS_NEW(scratch, gs_label_row, block->count);
    gs_directory_look_up(job->comm, &labelling->labels, keys, block->count, rows);
    for (int64_t i = 0; i < block->count; i++) {
        if (labelling->stored && !rows[i].key)
            continue;
        block->meters[i].label = rows[i].key ? rows[i].ever : GS_UNKNOWN;
        block->meters[i].day = rows[i].last_day;
        block->meters[i].last_outcome = rows[i].last_outcome;
        labelling->matched += rows[i].key != 0;
        labelling->labelled += block->meters[i].label != GS_UNKNOWN;
    }
    labelling->meters += block->count;
    const bool due = block->last && !labelling->reported && !labelling->stored;
    return due ? report(job, labelling) : GS_OK;
}

gs_status gs_labels_join(gs_job *job, gs_pool *pool, const gs_input_options *options,
                         gs_source *source) {
    join *self = GS_NEW(pool, join, 1);
    *self = (join){
        .path = options->labels, .input = source->name, .stored = options->inspected_sets != NULL};
    GS_TRY(gs_labels_read(job, pool, options, &self->labels));
    const gs_source *roll = source->roll;
    *source = gs_source_filter(pool, source, label_block, self);
    if (roll) {
        const gs_source labelled = gs_source_filter(pool, roll, label_block, self);
        source->roll = gs_copy(pool, &labelled, 1, sizeof labelled);
    }
    return GS_OK;
}
