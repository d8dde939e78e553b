#include "mpi/grid/customer_texts.h"

#include "mpi/grid/customers.h"
#include "src/base/numeric.h"
#include "src/options/value.h"

#include <string.h>

// A record is the meter's key, and then each text with a zero after it.
typedef struct {
    int columns;
    int64_t longest; // record
    gs_directory rows;
} text_reader;

static gs_status measure_row(void *self, const gs_field_value *values, gs_error *error) {
    (void)error;
    text_reader *reader = self;
    int64_t size = sizeof(uint64_t);
    for (int c = 1; c <= reader->columns; c++)
        size += values[c].text.size + 1;
    reader->longest = gs_max(reader->longest, size);
    return GS_OK;
}

static gs_status add_row(void *self, const gs_field_value *values, gs_error *error) {
    text_reader *reader = self;
    GS_TRY(measure_row(self, values, error));
    if (reader->longest > (int64_t)reader->rows.record_size)
        return GS_FAIL(error, "it changed while it was being read; run the command again");
    char *text = (char *)gs_directory_add(&reader->rows, values[0].key) + sizeof(uint64_t);
    for (int c = 1; c <= reader->columns; text += values[c++].text.size + 1)
        if (values[c].text.size)
            memcpy(text, values[c].text.text, (size_t)values[c].text.size);
    return GS_OK;
}

gs_status gs_customer_texts_read(gs_job *job, gs_pool *pool, const gs_options *options,
                                 const uint64_t *keys, int64_t count, gs_customer_texts *texts) {
    GS_SCRATCH(scratch);
    const gs_list *names = &texts->names;
    text_reader reader = {names->count, (int64_t)sizeof(uint64_t) + names->count};
    GS_TRY(gs_customer_rows_read(job, options, names->items, names->count, measure_row, &reader));
    const size_t size = (size_t)gs_ceil_div(gs_largest(job->comm, reader.longest), 8) * 8;
    reader.rows = (gs_directory){scratch, size};
    GS_TRY(gs_customer_rows_read(job, options, names->items, names->count, add_row, &reader));
    GS_TRY(gs_customer_rows_settle(job, options->grid.customers, &reader.rows));
    char *rows = gs_alloc(pool, count, size);
    gs_directory_look_up(job->comm, &reader.rows, keys, count, rows);
    const char **cell = texts->cells = GS_NEW(pool, const char *, count * names->count);
    for (int64_t i = 0; i < count; i++) {
        const char *text = rows + i * size + sizeof(uint64_t);
        for (int c = 0; c < names->count; c++, text += strlen(text) + 1)
            *cell++ = text;
    }
    return GS_OK;
}

gs_status gs_carried_texts_read(gs_job *job, gs_pool *pool, const gs_options *options,
                                const uint64_t *keys, int64_t count, gs_customer_texts *texts) {
    *texts = (gs_customer_texts){0};
    if (!options->grid.carry || !options->grid.customers)
        return GS_OK;
    GS_TRY(gs_option_split(pool, "carry", options->grid.carry, &texts->names, &job->error));
    return gs_customer_texts_read(job, pool, options, keys, count, texts);
}
