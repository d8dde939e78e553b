// Reads the headers, and settles where each rank's rows begin and end.
#include "mpi/csv/csv.h"

#include "mpi/comm/exchange.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/readings/period.h"

enum { QUOTE_REACH = GS_LONGEST_ROW * 5 / 4 };

// Whether a quote is open at the end of a rank's range: if none was at its start, and if one was.
typedef struct {
    bool open_after[2];
} quote_effect;

static int64_t count_lines(const gs_text_stream *stream) {
    int64_t count = 0;
    for (int64_t i = 1; i < stream->size; i++)
        count += gs_ends_line(stream->bytes[i]) & !gs_ends_line(stream->bytes[i - 1]);
    return count;
}

static gs_status read_sample(gs_csv *csv, gs_csv_file *file, gs_cell sample,
                             const gs_header_hints *hints, gs_error *error) {
    if (!csv->first_is_pattern || file->table ||
        !gs_header_read_like(&csv->files[0].header, sample, &file->header)) {
        file->pool = gs_pool_create(csv->pool);
        const gs_status status = gs_header_read(file->pool, sample, hints, &file->header, error);
        if (status != GS_OK)
            return gs_error_within(error, status, gs_csv_locate_header(csv, file - csv->files));
    }
    if (csv->options->decimal != GS_UNSET)
        file->header.decimal = (gs_decimal_mark){".,"[csv->options->decimal], true};
    return GS_OK;
}

static gs_status read_typed_sample(gs_csv *csv, gs_csv_file *file, gs_text *sample,
                                   gs_header_hints hints, gs_error *error) {
    const int64_t size = sample->size;
    gs_text_append(sample, (char[GS_TEXT_PADDING]){0}, GS_TEXT_PADDING);
    hints.row = 1;
    hints.spaces_separate = false;
    GS_TRY(read_sample(csv, file, (gs_cell){sample->bytes, size}, &hints, error));
    if (file->header.is_nem12 || file->header.count > file->table->schema->n_children)
        return GS_FAIL(error, "%s: it has fewer or other columns than the options say", file->path);
    return GS_OK;
}

static gs_status read_typed_header(gs_csv *csv, gs_csv_file *file, const gs_listed_file *listed,
                                   const gs_header_hints *hints, gs_error *error) {
    GS_SCRATCH(scratch);
    if (!file->table)
        GS_TRY(gs_parquet_open(csv->pool, file->path, listed->below ? listed->below : "",
                               &file->table, error));
    if (file == csv->files)
        csv->rows_a_byte = (double)file->table->rows / (double)gs_max(1, listed->size);
    gs_text sample = {.pool = scratch};
    gs_add_typed_header(file->table, &sample);
    GS_TRY(gs_add_typed_sample(file->table, &sample, error));
    return read_typed_sample(csv, file, &sample, *hints, error);
}

static gs_status read_header(gs_csv *csv, gs_csv_file *file, const gs_header_hints *hints,
                             bool *splittable, gs_error *error) {
    enum { ENOUGH_LINES = 44, ENOUGH_BYTES = 4 << 20 };
    GS_SCRATCH(scratch);
    gs_text_stream *stream;
    GS_TRY(gs_text_stream_open(scratch, file->path, csv->options->encoding, &stream, error));
    while (!stream->ended && stream->size < ENOUGH_BYTES &&
           count_lines(stream) < ENOUGH_LINES + hints->row)
        GS_TRY(gs_text_stream_advance(stream, 0, error));
    if (file == csv->files)
        csv->rows_a_byte =
            (double)count_lines(stream) / (double)gs_max(1, gs_byte_stream_progress(stream->file));
    GS_TRY(read_sample(csv, file, (gs_cell){stream->bytes, stream->size}, hints, error));
    *splittable = stream->splittable && !file->header.is_nem12;
    return GS_OK;
}

// In all that is asked of a column once its role is known.
static bool are_read_alike(const gs_column *a, const gs_column *b) {
    return !strcmp(a->name, b->name) && a->unit == b->unit &&
           a->dates_need_order == b->dates_need_order &&
           a->midnight_ends_day == b->midnight_ends_day && !a->ranges == !b->ranges &&
           (2 * a->ranges > a->filled) == (2 * b->ranges > b->filled);
}

bool gs_csv_share_columns(gs_csv *csv, int64_t file) {
    gs_csv_file *own = &csv->files[file];
    const gs_header *before = &own[-1].header;
    bool alike = own->header.count == before->count;
    for (int64_t i = 0; i < before->count && alike; i++)
        alike = are_read_alike(&own->header.columns[i], &before->columns[i]);
    if (!alike)
        return false;
    own->header.columns = before->columns;
    own->header.title = before->title;
    gs_pool_destroy(own->pool);
    own->pool = NULL;
    return true;
}

static int64_t row_at(const gs_typed_table *table, int64_t offset, int64_t size) {
    return llround((double)gs_clamp(offset, 0, size) / (double)size * (double)table->rows);
}

// `begin` and `end` are the rank's range, counted from the start of this file.
static void take_range(gs_csv_file *file, int64_t size, bool splittable, int64_t begin,
                       int64_t end) {
    if (file->table) {
        file->begin = row_at(file->table, begin, size);
        file->end = row_at(file->table, end, size);
        return;
    }
    const bool holds_middle = begin <= size / 2 && size / 2 < end;
    file->begin = splittable ? gs_max(begin, file->header.data_offset) : file->header.data_offset;
    file->end = splittable ? (end < size ? end : INT64_MAX) : (holds_middle ? INT64_MAX : 0);
}

static gs_status open_file(gs_csv *csv, const gs_listed_file *listed, int64_t f,
                           const gs_header_hints *hints, gs_header_taker taker, bool *splittable,
                           gs_error *error) {
    bool is_typed = listed->table;
    if (!is_typed)
        GS_TRY(gs_detect_parquet(listed->path, &is_typed, error));
    GS_TRY(is_typed ? read_typed_header(csv, &csv->files[f], listed, hints, error)
                    : read_header(csv, &csv->files[f], hints, splittable, error));
    return taker.take ? taker.take(taker.self, csv, f, error) : GS_OK;
}

static gs_status take_share(const gs_comm *comm, gs_csv *csv, const gs_listed_file *files,
                            const gs_header_hints *hints, gs_header_taker taker, gs_error *error) {
    int64_t total = 0, start = 0;
    for (int64_t f = 0; f < csv->file_count; f++)
        csv->bytes = total += gs_max(files[f].size, 1);
    const int64_t begin = gs_even_start(total, comm->size, comm->rank);
    const int64_t end = gs_even_start(total, comm->size, comm->rank + 1);
    for (int64_t f = 0; f < csv->file_count; f++) {
        const int64_t size = gs_max(files[f].size, 1);
        const bool own = gs_max(begin, start) < gs_min(end, start + size);
        bool splittable = false;
        if (own || f == 0)
            GS_TRY(open_file(csv, &files[f], f, hints, taker, &splittable, error));
        if (own) {
            take_range(&csv->files[f], size, splittable, begin - start, end - start);
            csv->first_own = csv->end_own ? csv->first_own : f;
            csv->end_own = f + 1;
        }
        start += size;
    }
    return GS_OK;
}

// Every rank keeps its own rows. The first that has any shows what the columns mean.
static gs_status keep_own_rows(gs_job *job, gs_csv *csv, const gs_header_hints *hints,
                               gs_header_taker taker) {
    GS_SCRATCH(scratch);
    gs_comm *comm = job->comm;
    gs_csv_file *file = csv->files;
    gs_text sample = {.pool = scratch};
    gs_add_typed_header(file->table, &sample);
    const int64_t names = (int64_t)gs_hash(sample.bytes, (size_t)sample.size, 0);
    if (gs_any(comm, names != gs_largest(comm, names)))
        return GS_FAIL(&job->error, "%s: the ranks' columns differ; give each the same names",
                       file->path);
    file->end = file->table->rows;
    file->rows_before = gs_total_before(comm, file->end);
    csv->bytes = gs_total(comm, file->end);
    csv->rows_a_byte = 1;
    csv->end_own = 1;
    const bool shows = csv->bytes ? file->end && !file->rows_before : !comm->rank;
    GS_TRY(gs_job_agree(job, gs_add_typed_sample(file->table, &sample, &job->error)));
    gs_text shown = {.pool = scratch};
    int64_t size;
    const char *bytes =
        gs_gather_all(scratch, comm, sample.bytes, shows ? sample.size : 0, 1, &size);
    gs_text_append(&shown, bytes, size);
    GS_TRY(gs_job_agree(job, read_typed_sample(csv, file, &shown, *hints, &job->error)));
    return taker.take ? gs_job_agree(job, taker.take(taker.self, csv, 0, &job->error)) : GS_OK;
}

// Follows both states from the first line at `begin` to the end of the rank's range.
static gs_status follow_quotes(const gs_csv_file *file, int64_t begin, quote_effect *effect,
                               gs_error *error) {
    GS_SCRATCH(scratch);
    gs_text_stream *stream;
    GS_TRY(gs_text_stream_open(scratch, file->path, NULL, &stream, error));
    GS_TRY(gs_text_stream_seek(stream, begin, error));
    bool any_quote = false;
    while (!stream->ended && stream->offset + stream->size < file->end) {
        GS_TRY(gs_text_stream_advance(stream, stream->size, error));
        const int64_t own = gs_min(stream->size, file->end - stream->offset);
        const char *end = own > 0 ? gs_next_line(stream->bytes + own - 1) : stream->bytes;
        any_quote |= memchr(stream->bytes, '"', (size_t)(end - stream->bytes)) != NULL;
        for (int open = 0; open < 2 && any_quote; open++)
            effect->open_after[open] = gs_quote_open_after(
                stream->bytes, end, file->header.separator, effect->open_after[open]);
    }
    // A quote that stayed open for so long would be refused by the rank that reads its row.
    effect->open_after[true] &= any_quote || file->end - begin < QUOTE_REACH;
    return GS_OK;
}

// The last part of a range nearly always decides, which spares reading the rest twice.
static gs_status effect_of_range(const gs_csv_file *file, quote_effect *effect, gs_error *error) {
    quote_effect of_last_part = {{false, true}};
    if (file->end - QUOTE_REACH > file->begin)
        GS_TRY(follow_quotes(file, file->end - QUOTE_REACH, &of_last_part, error));
    if (of_last_part.open_after[false] != of_last_part.open_after[true])
        return follow_quotes(file, file->begin, effect, error);
    *effect = of_last_part;
    return GS_OK;
}

// A line end within quotes ends no row, and only the text before it tells which kind it is. So each
// rank follows the quotes through its range from both states, and the ranks chain the outcomes.
static gs_status find_open_quotes(gs_job *job, gs_csv *csv) {
    GS_SCRATCH(scratch);
    const gs_csv_file *last = csv->end_own ? &csv->files[csv->end_own - 1] : NULL;
    const bool ends_file = last && (last->table || last->end == INT64_MAX);
    quote_effect own = {{false, !ends_file && csv->end_own - csv->first_own < 2}};
    const bool cuts_file = last && !ends_file && last->begin < last->end;
    GS_TRY(gs_job_agree(job, cuts_file ? effect_of_range(last, &own, &job->error) : GS_OK));
    quote_effect *effects = GS_NEW(scratch, quote_effect, job->comm->size);
    gs_gather_each(job->comm, &own, sizeof own, effects);
    bool open = false;
    for (int rank = 0; rank < job->comm->rank; rank++)
        open = effects[rank].open_after[open];
    if (last)
        csv->files[csv->first_own].begins_in_quote = open;
    return GS_OK;
}

gs_status gs_csv_open(gs_job *job, gs_pool *pool, const gs_input_options *options,
                      const gs_listed_file *files, int64_t file_count, const char *expected,
                      gs_csv **csv) {
    return gs_csv_open_hinted(job, pool, options, files, file_count,
                              &(gs_header_hints){.expected = expected}, (gs_header_taker){0}, csv);
}

gs_status gs_csv_open_hinted(gs_job *job, gs_pool *pool, const gs_input_options *options,
                             const gs_listed_file *files, int64_t file_count,
                             const gs_header_hints *hints, gs_header_taker taker, gs_csv **csv) {
    gs_csv *reader = *csv = GS_NEW(pool, gs_csv, 1);
    *reader = (gs_csv){.pool = pool,
                       .options = options,
                       .files = GS_NEW(pool, gs_csv_file, file_count),
                       .file_count = file_count,
                       .seen = {.cut_file = file_count, .total_file = file_count}};
    for (int64_t f = 0; f < file_count; f++)
        reader->files[f] = (gs_csv_file){.path = files[f].path,
                                         .size = files[f].size,
                                         .table = files[f].table,
                                         .date_orders = gs_allowed_date_orders(options)};
    if (options->time_zone) {
        gs_zone *zone = GS_NEW(pool, gs_zone, 1);
        GS_TRY(gs_job_agree(job, gs_zone_read(pool, options->time_zone, zone, &job->error)));
        reader->zone = zone;
    }
    for (int64_t f = 0; f < file_count; f++)
        if (files[f].table && files[f].table->is_share)
            return file_count == 1
                       ? keep_own_rows(job, reader, hints, taker)
                       : GS_FAIL_USAGE(&job->error, "%s: each rank's own rows must be in one table",
                                       files[f].path);
    GS_TRY(gs_job_agree(job, take_share(job->comm, reader, files, hints, taker, &job->error)));
    gs_csv_restart(reader, 0);
    return find_open_quotes(job, reader);
}
