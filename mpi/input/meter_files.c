#include "mpi/input/meter_files.h"

#include "mpi/input/row_times.h"
#include "src/base/numeric.h"
#include "src/readings/error_codes.h"
#include "src/schema/column_tests.h"

#include <inttypes.h>

static bool is_known(const gs_csv *csv, int64_t file) {
    return file == 0 || (file >= csv->first_own && file < csv->end_own);
}

static const char *factor_in_title(const gs_csv_file *file) {
    const gs_title *title = &file->header.title;
    return title->multiplier ? title->multiplier : title->scale ? title->scale : "no factor";
}

static gs_status check_same_factor(const gs_csv *csv, int64_t f, gs_error *error) {
    const char *own = factor_in_title(&csv->files[f]), *first = factor_in_title(csv->files);
    if (gs_given_multiplier(csv->options) == 1 || !strcmp(own, first))
        return GS_OK;
    return GS_FAIL(error,
                   "%s: it has '%s' above its header, and %s has '%s', so one --multiplier cannot "
                   "serve both; ingest each by itself, and then name the data sets together",
                   csv->files[f].path, own, csv->files[0].path, first);
}

static gs_status check_like_first(const gs_meter_files *input, const gs_csv *csv, int64_t f,
                                  gs_error *error) {
    const gs_layout *first = &input->files[0].layout, *layout = &input->files[f].layout;
    const char *difference = NULL;
    if ((first->kind == GS_FEATURES) != (layout->kind == GS_FEATURES))
        difference = "readings with dates";
    else if (first->cumulative != layout->cumulative)
        difference = "cumulative registers";
    else if (gs_rows_are_unnamed(first) != gs_rows_are_unnamed(layout))
        difference = "meter IDs";
    if (!difference)
        return check_same_factor(csv, f, error);
    return GS_FAIL(error, "%s: only one of this file and %s holds %s, so they are not one data set",
                   csv->files[f].path, csv->files[0].path, difference);
}

static void name_features(gs_pool *pool, const gs_header *header, gs_meter_file *file) {
    file->features = GS_NEW(pool, const char *, file->layout.value_count);
    for (int64_t i = 0; i < file->layout.value_count; i++)
        file->features[i] = gs_feature_name(pool, header->columns[file->layout.values[i]].name);
}

static int64_t *find_stretches(gs_pool *pool, const gs_layout *layout) {
    int64_t *lengths = GS_NEW(pool, int64_t, layout->value_count);
    for (int64_t i = 0, count = 0; i < layout->value_count; i++) {
        count += i && layout->values[i] != layout->values[i - 1] + 1;
        lengths[count]++;
    }
    return lengths;
}

static void use_columns(gs_csv *csv, int64_t file, const gs_layout *layout) {
    for (int role = 0; role < GS_ROLES; role++)
        gs_csv_use_column(csv, file, layout->column[role]);
    for (int64_t i = 0; i < layout->value_count; i++)
        gs_csv_use_column(csv, file, layout->values[i]);
    for (int64_t i = 0; i < layout->qualities.count; i++)
        gs_csv_use_column(csv, file, layout->qualities.columns[i]);
    for (int i = 0; i < layout->filter_count; i++)
        gs_csv_use_column(csv, file, layout->filters[i].column);
    for (int i = 0; i < layout->watched_count; i++)
        gs_csv_use_column(csv, file, layout->watched[i].column);
}

typedef struct {
    gs_meter_files *input;
    int rank;
    bool left_over_id;
} layout_search;

static void name_keys(const gs_layout *layout, gs_csv_file *file) {
    const int64_t keys[] = {layout->column[GS_ROLE_ID], layout->column[GS_ROLE_TIME]};
    for (int i = 0; i < GS_COUNT(keys); i++)
        if (keys[i] >= 0)
            file->keys[file->key_count++] = keys[i];
}

// If every column has a role, another file's cells could not change one.
static bool gives_all_columns_roles(const gs_layout *layout, const gs_header *header) {
    for (int64_t c = 0; c < header->count; c++)
        if (!gs_is_any(&header->columns[c]))
            return false;
    return !layout->unused_count;
}

static gs_status find_layout(void *self, gs_csv *csv, int64_t f, gs_error *error) {
    const layout_search *search = self;
    gs_meter_file *file = &search->input->files[f];
    const gs_header *header = &csv->files[f].header;
    gs_pool *pool = csv->files[f].pool;
    if (!pool) {
        *file = search->input->files[0];
        name_keys(&file->layout, &csv->files[f]);
        return GS_OK;
    }
    const gs_status status =
        gs_layout_find(pool, header, csv->options, search->left_over_id, &file->layout, error);
    if (status != GS_OK)
        return gs_error_within(error, status, gs_csv_locate_header(csv, f));
    GS_TRY(check_like_first(search->input, csv, f, error));
    // Finding the roles of a thousand dates takes far longer than reading a row of them.
    if (!f)
        csv->first_is_pattern = file->layout.kind == GS_WIDE && !csv->files[0].table &&
                                gives_all_columns_roles(&file->layout, header);
    name_keys(&file->layout, &csv->files[f]);
    use_columns(csv, f, &file->layout);
    if (f && csv->files[f - 1].header.columns &&
        gs_layouts_are_equal(&file->layout, &file[-1].layout) && gs_csv_share_columns(csv, f)) {
        *file = file[-1];
        return GS_OK;
    }
    if (file->layout.kind == GS_FEATURES)
        name_features(pool, header, file);
    file->stretches = find_stretches(pool, &file->layout);
    file->form = (gs_form){.multiplier = gs_given_multiplier(csv->options),
                           .reader = csv->options->repeats == GS_LAST_REPEAT ? search->rank : 0,
                           .unit = (uint8_t)file->layout.unit,
                           .flags = file->layout.unit_is_named ? GS_UNIT_NAMED : 0};
    return GS_OK;
}

// The starts may leave the order of day and month open where the ends show it.
static gs_status settle_dates(gs_job *job, const gs_meter_files *input) {
    GS_SCRATCH(scratch);
    int64_t *columns = GS_NEW(scratch, int64_t, input->csv->file_count);
    for (int64_t f = 0; f < input->csv->file_count; f++)
        columns[f] = input->files[f].layout.column[GS_ROLE_TIME];
    GS_TRY(gs_csv_settle_dates(job, input->csv, columns));
    if (input->files[0].layout.column[GS_ROLE_END] < 0)
        return GS_OK;
    for (int64_t f = 0; f < input->csv->file_count; f++)
        columns[f] = input->files[f].layout.column[GS_ROLE_END];
    return gs_csv_settle_dates(job, input->csv, columns);
}

gs_time_rules gs_time_rules_of(const gs_meter_files *input, int64_t file) {
    const gs_layout *layout = &input->files[file].layout;
    return (gs_time_rules){.zone = input->csv->zone,
                           .stamps = layout->stamps,
                           .cumulative = layout->cumulative,
                           .inclusive_end_dates = input->csv->options->end_dates == 1};
}

gs_reading_rules gs_reading_rules_of(const gs_meter_files *input) {
    return (gs_reading_rules){.cumulative = input->files[0].layout.cumulative,
                              .repeats = (gs_repeats)input->csv->options->repeats,
                              .zone = input->csv->zone};
}

gs_times_seen gs_times_seen_in(const gs_meter_files *input, const gs_forms *forms) {
    return (gs_times_seen){.forms = forms,
                           .cumulative = input->files[0].layout.cumulative,
                           .drops_lone_dates = gs_may_repair(input->repairs, GS_STRAY_DATES),
                           .asked = input->asked,
                           .joined = input->joined};
}

void gs_say_strays(gs_job *job, const gs_timeline *timeline,
                   const char *(*locate)(gs_job *job, const void *self, uint32_t time),
                   const void *self) {
    for (int late = 0; late < 2; late++) {
        const int64_t stray = late ? timeline->latest_stray : timeline->earliest_stray;
        if (stray < 0)
            continue;
        const char *place = locate(job, self, (uint32_t)stray);
        gs_say(job,
               "%s: %s is not used, since the other dates %s on %s; correct it, or give %s %s to "
               "keep it",
               place, gs_format_time(stray, false).text, late ? "end" : "start",
               gs_format_time(late ? timeline->last_time : timeline->first_time, false).text,
               late ? "--to" : "--from", gs_format_time(stray, false).text);
    }
}

static gs_status read_header_times(gs_meter_files *input, gs_error *error) {
    for (int64_t f = 0; f < input->csv->file_count; f++) {
        gs_meter_file *file = &input->files[f];
        if (!is_known(input->csv, f) || file->layout.kind != GS_WIDE)
            continue;
        const gs_csv_file *text = &input->csv->files[f];
        if (gs_csv_has_columns_before(input->csv, f) && text->date_orders == text[-1].date_orders) {
            file->times = file[-1].times;
            continue;
        }
        const gs_time_rules rules = gs_time_rules_of(input, f);
        file->times = GS_NEW(input->csv->pool, gs_reading, file->layout.value_count);
        for (int64_t i = 0; i < file->layout.value_count; i++) {
            gs_moment moment;
            GS_TRY(gs_csv_header_time(input->csv, f, file->layout.values[i], &moment, error));
            gs_form form = file->form;
            const int64_t time = gs_read_stamp(&rules, moment, &form);
            file->times[i] = (gs_reading){NAN, (uint32_t)(time < 0 ? 0 : time),
                                          gs_forms_add(&input->forms, &form)};
        }
    }
    return GS_OK;
}

// Of the file's times or features, in any order.
static uint64_t hash_of_columns(const gs_meter_files *input, int64_t f) {
    const gs_meter_file *file = &input->files[f];
    uint64_t sum = 0;
    for (int64_t i = 0; i < file->layout.value_count && (file->times || file->features); i++)
        sum += file->times
                   ? gs_draw(0, (uint64_t)gs_time_mark(file->times[i].time,
                                                       &input->forms.items[file->times[i].form]))
                   : gs_hash_text(file->features[i]);
    return sum;
}

static gs_status compare_columns(gs_meter_files *input, gs_error *error) {
    const gs_csv *csv = input->csv;
    const gs_layout *first = &input->files[0].layout;
    const uint64_t columns = hash_of_columns(input, 0);
    // Rows that are added, or replace others, must first be gathered.
    input->alike = first->kind == GS_FEATURES ||
                   (first->kind == GS_WIDE &&
                    (csv->options->repeats == GS_REFUSE_REPEATS || gs_rows_are_unnamed(first)));
    for (int64_t f = csv->first_own; f < csv->end_own; f++) {
        const gs_meter_file *file = &input->files[f];
        if ((f > csv->first_own && file->times && file->times == file[-1].times) ||
            hash_of_columns(input, f) == columns)
            continue;
        input->alike = false;
        if (first->kind == GS_FEATURES || gs_rows_are_unnamed(first))
            return GS_FAIL(error, "%s: its columns differ from those of %s%s", csv->files[f].path,
                           csv->files[0].path,
                           first->kind == GS_FEATURES ? "" : ", and no IDs say how to join them");
    }
    return GS_OK;
}

static void say_what_was_understood(const gs_job *job, const gs_meter_files *input) {
    GS_SCRATCH(scratch);
    const gs_csv_file *first = &input->csv->files[0];
    const int64_t count = input->csv->file_count;
    gs_say(job, "%s%s: %s%s", first->path,
           count > 1 ? gs_format(scratch, " (the first of %" PRId64 " files)", count) : "",
           gs_layout_describe(scratch, &first->header, &input->files[0].layout),
           first->date_orders == GS_MDY   ? "; dates have the month first"
           : first->date_orders == GS_DMY ? "; dates have the day first"
                                          : "");
}

gs_status gs_meter_files_open(gs_job *job, gs_pool *pool, const gs_input_options *options,
                              const gs_listed_file *files, int64_t count, bool left_over_id,
                              gs_meter_files *input) {
    GS_SCRATCH(scratch);
    input->files = GS_NEW(pool, gs_meter_file, count);
    input->forms = gs_forms_create(pool);
    input->unused = gs_unused_columns_create(pool);
    const gs_header_hints hints = gs_layout_hints(scratch, options);
    layout_search search = {input, job->comm->rank, left_over_id};
    GS_TRY(gs_csv_open_hinted(job, pool, options, files, count, &hints,
                              (gs_header_taker){find_layout, &search}, &input->csv));
    GS_TRY(settle_dates(job, input));
    GS_TRY(gs_find_numbering(job, input));
    GS_TRY(gs_job_agree(job, read_header_times(input, &job->error)));
    GS_TRY(gs_job_agree(job, compare_columns(input, &job->error)));
    input->alike = !gs_any(job->comm, !input->alike);
    say_what_was_understood(job, input);
    return GS_OK;
}

// A blank cell, or an absent column, gives 0.
static gs_status read_within(gs_csv *csv, int64_t column, double most, double *value,
                             gs_error *error) {
    *value = 0;
    if (column < 0 || gs_cell_is_blank(csv->row.cells[column]))
        return GS_OK;
    GS_TRY(gs_csv_number(csv, column, value, error));
    return *value >= 0 && *value <= most ? GS_OK
                                         : gs_csv_refuse(csv, column, "is out of range", error);
}

static gs_status read_injected_theft(gs_csv *csv, const int64_t *column, gs_meter *meter,
                                     gs_error *error) {
    double attack, onset, stolen = 0;
    GS_TRY(read_within(csv, column[GS_ROLE_ATTACK], 6, &attack, error));
    GS_TRY(read_within(csv, column[GS_ROLE_ONSET], GS_MOST_STEPS, &onset, error));
    if (column[GS_ROLE_STOLEN] >= 0)
        GS_TRY(gs_csv_number(csv, column[GS_ROLE_STOLEN], &stolen, error));
    meter->attack = (int8_t)attack;
    meter->onset = (int32_t)onset;
    meter->stolen_kwh = isnan(stolen) ? 0 : (float)stolen;
    return GS_OK;
}

static gs_status id_of_file(const gs_csv *csv, gs_cell *id, gs_error *error) {
    const char *path = csv->files[csv->current].path;
    *id = gs_file_stem(path);
    if (id->size < GS_ID_BYTES)
        return GS_OK;
    return GS_FAIL(error,
                   "%s: its name is the meter's ID, for which the limit is %d bytes; rename it",
                   path, GS_ID_BYTES - 1);
}

gs_status gs_row_meter(const gs_meter_files *input, gs_meter *meter, gs_error *error) {
    gs_csv *csv = input->csv;
    const gs_layout *layout = &gs_current_file(input)->layout;
    const int64_t *column = layout->column;
    gs_cell id = {"", 0};
    if (layout->named_after_file)
        GS_TRY(id_of_file(csv, &id, error));
    else if (column[GS_ROLE_ID] >= 0)
        GS_TRY(gs_csv_id(csv, column[GS_ROLE_ID], &id, error));
    char text[GS_ID_BYTES] = {0};
    *meter = gs_meter_named(memcpy(text, id.text, (size_t)id.size));
    meter->origin = gs_csv_origin(csv);
    if (column[GS_ROLE_LABEL] >= 0)
        GS_TRY(gs_csv_label(csv, column[GS_ROLE_LABEL], &meter->label, error));
    if (column[GS_ROLE_AREA] >= 0)
        meter->area = gs_cell_key(csv->row.cells[column[GS_ROLE_AREA]]);
    const uint64_t group =
        column[GS_ROLE_GROUP] < 0 ? 0 : gs_cell_key(csv->row.cells[column[GS_ROLE_GROUP]]);
    meter->group = group ? group : meter->key;
    gs_note_unused_cells(input->unused, &csv->files[csv->current].header, layout, csv->row.cells,
                         meter->key);
    return read_injected_theft(csv, column, meter, error);
}

// Error codes are of either sign, so they stay codes. A zero keeps its sign bit clear.
void gs_apply_sign(const gs_input_options *options, double *values, int64_t count) {
    for (int64_t i = 0; options->sign == GS_NEGATIVE_USE && i < count; i++)
        values[i] = isnan(values[i]) ? values[i] : 0 - values[i];
}

gs_status gs_row_values(const gs_meter_files *input, double *values, gs_error *error) {
    gs_csv *csv = input->csv;
    const gs_meter_file *file = &input->files[csv->current];
    const int64_t *columns = file->layout.values, count = file->layout.value_count;
    for (int64_t done = 0, stretch = 0; done < count; done += file->stretches[stretch++]) {
        const int64_t good =
            gs_parse_numbers(csv->row.cells + columns[done], 1, file->stretches[stretch],
                             csv->files[csv->current].header.decimal, csv->row.simd, values + done);
        if (good < file->stretches[stretch])
            return gs_csv_refuse_number(csv, columns[done + good], error);
    }
    for (int64_t block = 1; block < file->layout.addends; block++)
        gs_add_columns(values, values + block * count / file->layout.addends,
                       count / file->layout.addends);
    gs_apply_sign(csv->options, values, count);
    return GS_OK;
}

gs_status gs_review_unused_cells(gs_job *job, const gs_meter_files *input, int64_t meters,
                                 bool *flag_is_no_label) {
    gs_unused_review review = {.name = input->name,
                               .options = input->csv->options,
                               .has_ids = !input->files[0].layout.named_after_file,
                               .meters_share_files = meters > input->csv->file_count};
    GS_TRY(gs_review_unused_columns(job, input->unused, &review));
    *flag_is_no_label = review.flag_is_no_label;
    if (meters || !gs_any(job->comm, input->repairs->count[GS_ROWS_LEFT_OUT]))
        return GS_OK;
    return GS_FAIL(&job->error, "%s: every row is left out; choose other values with --where",
                   input->name);
}

gs_source gs_meter_files_source(gs_pool *pool, const gs_meter_files *input,
                                const gs_columns *calendar, gs_block *buffer) {
    const gs_source source = {.calendar = *calendar,
                              .width = calendar->steps,
                              .name = input->name,
                              .has_ends = input->assembler.timeline.has_ends,
                              .locate = gs_csv_locate,
                              .origin_self = input->csv};
    *buffer = gs_block_buffer(pool, &source);
    return source;
}
