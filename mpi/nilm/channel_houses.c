// Houses in the layout of UK-DALE and REDD: labels.dat names the channels, and each line of
// channel_N.dat holds Unix seconds and watts. Ranks take whole files in turn.
#include "mpi/files/text_stream.h"
#include "mpi/nilm/intake.h"
#include "src/text/number.h"
#include "src/text/rows.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_CHANNELS = 1024 };

// The lines of a file that are not blank, each cut into a number and the rest.
typedef struct {
    gs_pool *pool;
    gs_text_stream *stream;
    int64_t used, offset;
    double number; // NaN if the first word is none
    gs_cell line, rest;
} line_reader;

typedef struct {
    const char *path;
    gs_power channel;
} channel_file;

typedef struct {
    gs_intake *intake;
    gs_pool *pool;
    channel_file *files;
    int64_t count, capacity, current;
    line_reader lines; // of the current file; without a stream until it is opened
    double last_time;
} reader;

// Plain, or else gzipped.
static const char *data_file(gs_pool *pool, const char *folder, const char *name) {
    const char *plain = gs_format(pool, "%s/%s.dat", folder, name);
    const char *zipped = gs_format(pool, "%s.gz", plain);
    return access(plain, F_OK) != 0 && access(zipped, F_OK) == 0 ? zipped : plain;
}

bool gs_is_channel_folder(const char *path) {
    GS_SCRATCH(scratch);
    return access(data_file(scratch, path, "labels"), F_OK) == 0 ||
           access(data_file(scratch, path, "channel_1"), F_OK) == 0;
}

static gs_status open_lines(gs_pool *pool, const char *path, const char *encoding,
                            line_reader *lines, gs_error *error) {
    *lines = (line_reader){.pool = gs_pool_create(pool)};
    return gs_text_stream_open(lines->pool, path, encoding, &lines->stream, error);
}

static bool take_number(gs_cell *text, double *number) {
    gs_cell word = {text->text, 0};
    while (word.size < text->size && !strchr(" \t", text->text[word.size]))
        word.size++;
    *text = gs_cell_trim((gs_cell){text->text + word.size, text->size - word.size});
    return word.size && gs_parse_number(word, (gs_decimal_mark){'.', true}, number) == GS_PARSED;
}

// Leaves `line` empty at the end of the file.
static gs_status next_line(line_reader *lines, gs_error *error) {
    gs_text_stream *stream = lines->stream;
    for (lines->line.size = 0; !lines->line.size;) {
        if (lines->used == stream->size && stream->ended)
            return GS_OK;
        if (lines->used == stream->size) {
            GS_TRY(gs_text_stream_advance(stream, lines->used, error));
            lines->used = 0;
            continue;
        }
        const char *start = stream->bytes + lines->used, *next = gs_next_line(start);
        lines->offset = stream->offset + lines->used;
        lines->used = next - stream->bytes;
        lines->rest = lines->line = gs_cell_trim((gs_cell){start, next - 1 - start});
    }
    if (!take_number(&lines->rest, &lines->number))
        lines->number = NAN;
    return GS_OK;
}

static gs_status refuse_line(const line_reader *lines, const char *expected, gs_error *error) {
    const gs_text_stream *stream = lines->stream;
    return GS_FAIL(error, "%s: '%s' is not %s; correct the line or remove it",
                   gs_text_place(lines->pool, stream->path, stream->encoding, lines->offset),
                   gs_cell_excerpt(lines->pool, lines->line), expected);
}

// Fills `labels[MOST_CHANNELS]`, with an empty one where there is no such channel.
static gs_status read_labels(const reader *self, const char *folder, const char **labels,
                             gs_error *error) {
    for (int i = 0; i < MOST_CHANNELS; i++)
        labels[i] = "";
    line_reader lines;
    GS_TRY(open_lines(self->pool, data_file(self->pool, folder, "labels"),
                      self->intake->options->text.encoding, &lines, error));
    for (;;) {
        GS_TRY(next_line(&lines, error));
        if (!lines.line.size)
            break;
        if (!(lines.number >= 0 && lines.number < MOST_CHANNELS) || !lines.rest.size)
            return refuse_line(&lines, "a channel's number and its name", error);
        labels[(int)lines.number] = gs_cell_copy(self->pool, lines.rest);
    }
    gs_pool_destroy(lines.pool);
    return GS_OK;
}

static const char *channel_path(gs_pool *pool, const char *folder, int64_t number) {
    return data_file(pool, folder, gs_format(pool, "channel_%d", (int)number));
}

static void add_file(reader *self, const char *path, gs_power channel) {
    self->files =
        gs_reserve(self->pool, self->files, &self->capacity, self->count + 1, sizeof *self->files);
    self->files[self->count++] = (channel_file){path, channel};
}

static void add_files(reader *self, const char *folder, gs_power channel, gs_channels numbers) {
    for (channel.parts = numbers.count; channel.part < channel.parts; channel.part++)
        add_file(self, channel_path(self->pool, folder, numbers.at[channel.part]), channel);
}

static gs_status add_folder(reader *self, const char *folder, uint32_t source, gs_error *error) {
    gs_intake *intake = self->intake;
    const char *labels[MOST_CHANNELS];
    GS_TRY(read_labels(self, folder, labels, error));
    const char *chosen = intake->options->mains_column;
    const gs_channels mains = gs_find_channels(labels, MOST_CHANNELS, chosen ? chosen : "mains");
    // UK-DALE's mains.dat starts each line with active power, as its plugs do. Its channel of the
    // mains is apparent power.
    const char *active_power = data_file(self->pool, folder, "mains");
    const bool has_active_power = !chosen && access(active_power, F_OK) == 0;
    if (!mains.count && !has_active_power)
        return GS_FAIL(error, "%s: labels.dat names no mains; give its label with --mains-column",
                       folder);
    const uint32_t home = gs_intake_home(intake, source, gs_cell_of(""), 0);
    if (has_active_power)
        add_file(self, active_power, (gs_power){source, home, .signal = GS_MAINS, .parts = 1});
    else
        add_files(self, folder, (gs_power){source, home, .signal = GS_MAINS}, mains);
    for (int i = 0; i < mains.count; i++)
        labels[mains.at[i]] = "";
    for (int i = 0; i < MOST_CHANNELS; i++)
        if (*labels[i] && access(channel_path(self->pool, folder, i), F_OK) == 0)
            gs_note_appliance(&intake->appliance_names[source], labels[i]);
        else
            labels[i] = "";
    for (int a = 0; a < intake->appliances->count; a++)
        add_files(self, folder, (gs_power){source, home, .signal = GS_APPLIANCE + a},
                  gs_find_channels(labels, MOST_CHANNELS, intake->appliances->items[a]));
    return GS_OK;
}

static gs_status read_row(void *reading, bool *more, gs_error *error) {
    reader *self = reading;
    gs_intake *intake = self->intake;
    line_reader *lines = &self->lines;
    if (!(*more = self->current < self->count))
        return GS_OK;
    const channel_file *file = &self->files[self->current];
    if (!lines->stream)
        GS_TRY(open_lines(self->pool, file->path, intake->options->text.encoding, lines, error));
    GS_TRY(next_line(lines, error));
    if (!lines->line.size) {
        gs_pool_destroy(lines->pool);
        lines->stream = NULL;
        self->last_time = 0;
        self->current += intake->job->comm->size;
        return GS_OK;
    }
    double watts;
    if (!gs_is_unix_time(lines->number) || !take_number(&lines->rest, &watts))
        return refuse_line(lines, "a time in seconds since 1970 and a power", error);
    watts = file->channel.signal != GS_MAINS && gs_marks_lost_plug(watts) ? NAN : watts;
    gs_intake_add(intake, file->channel, (gs_moment){(int64_t)lines->number, .has_offset = true},
                  watts);
    intake->quirks.unsorted += lines->number < self->last_time;
    self->last_time = lines->number;
    return GS_OK;
}

gs_status gs_read_channel_houses(gs_intake *intake, const char *const *paths, int count) {
    GS_SCRATCH(scratch);
    gs_job *job = intake->job;
    reader self = {intake, scratch, .current = job->comm->rank};
    gs_status status = GS_OK;
    for (int source = 0; source < count && status == GS_OK; source++)
        if (paths[source])
            status = add_folder(&self, paths[source], source, &job->error);
    GS_TRY(gs_job_agree(job, status));
    return gs_intake_drain(intake, read_row, &self);
}
