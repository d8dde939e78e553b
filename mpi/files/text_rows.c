#include "mpi/files/text_rows.h"

#include "mpi/files/output_file.h"

enum { PIECE_BYTES = 8 << 20 };

typedef struct {
    int64_t next, count;
    gs_row_writer add_row;
    const void *self;
} row_cursor;

static void add_rows(row_cursor *rows, int64_t size_to_reach, gs_text *text) {
    while (rows->next < rows->count && text->size < size_to_reach)
        rows->add_row(rows->self, rows->next++, text);
}

static int64_t size_of_rest(row_cursor rows) {
    GS_SCRATCH(scratch);
    gs_text text = {.pool = scratch};
    int64_t size = 0;
    for (; rows.next < rows.count; text.size = 0) {
        add_rows(&rows, 1, &text);
        size += text.size;
    }
    return size;
}

gs_status gs_write_rows(gs_job *job, const char *path, const char *header, const char *kinds,
                        int64_t count, gs_row_writer add_row, const void *self) {
    GS_TIMED(job, GS_PHASE_WRITE);
    GS_SCRATCH(scratch);
    // A stream cannot seek, and the size of compressed text is not known beforehand.
    const bool at_once = gs_output_is_stream(job, path) || gs_is_gzip_name(path);
    row_cursor rows = {0, count, add_row, self};
    gs_text text = {.pool = scratch};
    gs_text_add(&text, "%s", job->comm->rank == 0 ? header : "");
    add_rows(&rows, at_once ? INT64_MAX : PIECE_BYTES, &text);
    if (at_once)
        return gs_write_text(job, path, &text);
    gs_text_file *file;
    GS_TRY(gs_text_file_begin(job, scratch, path, &file));
    gs_text_file_set_kinds(file, kinds);
    gs_text_file_claim(job, file, text.size + size_of_rest(rows));
    while (gs_any(job->comm, text.size > 0)) {
        GS_TRY(gs_text_file_put(job, file, &text));
        add_rows(&rows, PIECE_BYTES, &text);
    }
    return gs_text_file_commit(job, file);
}
