#include "mpi/grid/customers.h"

#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/random.h"
#include "src/base/text_buffer.h"
#include "src/options/value.h"
#include "src/schema/names.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_COLUMNS = 256 };

static gs_field id_field(const gs_options *options) {
    return (gs_field){"meter ID", GS_FIELD_ID, GS_ID_NAMES, .chosen = options->input.id_column};
}

gs_status gs_customer_rows_read(gs_job *job, const gs_options *options, const char *const *names,
                                int64_t count, gs_row_visitor visit, void *self) {
    GS_SCRATCH(scratch);
    gs_field *fields = GS_NEW(scratch, gs_field, count + 1);
    fields[0] = id_field(options);
    for (int64_t c = 0; c < count; c++)
        fields[c + 1] = (gs_field){gs_format(scratch, "customers' '%s'", names[c]), GS_FIELD_ANY,
                                   names[c], .chosen = names[c]};
    return gs_side_table_read(job, &options->input, options->grid.customers, fields, (int)count + 1,
                              visit, self);
}

gs_status gs_customer_rows_settle(gs_job *job, const char *path, gs_directory *rows) {
    gs_directory_settle(job->comm, rows);
    const size_t size = rows->record_size;
    int64_t disputed = 0;
    for (int64_t i = 1; i < rows->count; i++) {
        const char *row = (const char *)rows->records + i * size;
        disputed +=
            !memcmp(row, row - size, sizeof(uint64_t)) && memcmp(row, row - size, size) != 0;
    }
    disputed = gs_total(job->comm, disputed);
    return disputed
               ? GS_FAIL(&job->error,
                         "%s: %lld row(s) repeat a meter with other values; keep one row a meter",
                         path, (long long)disputed)
               : GS_OK;
}

typedef struct {
    int64_t count;
    // For each column: the cells that are words or codes, those that are words, and all that are
    // filled.
    int64_t *texts, *words, *filled;
    gs_directory cells;  // of cell_record
    bool collects_cells; // of the columns with texts
} column_survey;

typedef struct {
    uint64_t key, category;
    int64_t column;
} cell_record;

// A leading zero, as in 007, marks a code.
static bool is_number(const gs_field_value *value) {
    const gs_cell text = value->text;
    return !isnan(value->number) &&
           !(text.size > 1 && text.text[0] == '0' && gs_is_digit(text.text[1]));
}

static gs_status survey_row(void *self, const gs_field_value *values, gs_error *error) {
    (void)error;
    column_survey *survey = self;
    for (int64_t c = 0; c < survey->count; c++) {
        const gs_field_value *value = &values[c + 1];
        if (value->present && !survey->collects_cells) {
            survey->texts[c] += !is_number(value);
            survey->words[c] += isnan(value->number) != 0;
            survey->filled[c]++;
        } else if (value->present && survey->texts[c]) {
            const uint64_t key = gs_draw(value->key, (uint64_t)c);
            *(cell_record *)gs_directory_add(&survey->cells, key) =
                (cell_record){key, value->key, c};
        }
    }
    return GS_OK;
}

static int commonest_first(const void *left, const void *right) {
    const gs_keyed *a = left, *b = right;
    return a->index != b->index ? GS_ORDER(b->index, a->index) : GS_ORDER(a->key, b->key);
}

static void save_categories(gs_comm *comm, const gs_directory *cells, int64_t column,
                            gs_state *group) {
    GS_SCRATCH(scratch);
    const cell_record *all = cells->records;
    gs_keyed *common = GS_NEW(scratch, gs_keyed, cells->count / GS_FEWEST_IN_A_CATEGORY);
    int64_t count = 0;
    for (int64_t first = 0, end = 0; first < cells->count; first = end) {
        while (end < cells->count && all[end].key == all[first].key)
            end++;
        if (all[first].column == column && end - first >= GS_FEWEST_IN_A_CATEGORY)
            common[count++] = (gs_keyed){all[first].category, end - first};
    }
    common = gs_gather_all(scratch, comm, common, count, sizeof *common, &count);
    qsort(common, (size_t)count, sizeof *common, commonest_first);
    count = gs_min(count, GS_MOST_CATEGORIES);
    uint64_t *hashes = gs_state_put(group, "categories", GS_U64, count, 1, NULL)->data;
    for (int64_t i = 0; i < count; i++)
        hashes[i] = common[i].key;
    qsort(hashes, (size_t)count, sizeof *hashes, gs_rising_u64);
}

static gs_status check_named(const char *option, const char *list, const char *path,
                             const char *const *names, int64_t count, gs_error *error) {
    GS_SCRATCH(scratch);
    gs_list asked = {0};
    if (list)
        GS_TRY(gs_option_split(scratch, option, list, &asked, error));
    for (int i = 0; i < asked.count; i++) {
        bool found = false;
        for (int64_t c = 0; c < count; c++)
            found |= gs_name_is_listed(gs_cell_of(names[c]), asked.items[i]);
        if (!found)
            return GS_FAIL_USAGE(error, "%s: it has no column '%s' for --%s", path, asked.items[i],
                                 option);
    }
    return GS_OK;
}

static gs_status choose_columns(gs_job *job, gs_pool *pool, const gs_options *options,
                                const char ***names, int64_t *count) {
    const gs_grid_options *grid = &options->grid;
    const gs_field id = id_field(options);
    int64_t all;
    GS_TRY(gs_side_table_columns(job, pool, &options->input, grid->customers, &id, names, &all));
    GS_TRY(check_named("carry", grid->carry, grid->customers, *names, all, &job->error));
    GS_TRY(check_named("category-columns", grid->category_columns, grid->customers, *names, all,
                       &job->error));
    *count = 0;
    for (int64_t c = 0; c < all; c++) {
        const char *name = (*names)[c];
        if (c && !strcmp(name, (*names)[c - 1]))
            return GS_FAIL(&job->error, "%s: two columns are named '%s'", grid->customers, name);
        if (grid->carry && gs_name_is_listed(gs_cell_of(name), grid->carry))
            continue;
        if (gs_name_among(gs_cell_of(name), GS_LABEL_NAMES) >= 0)
            gs_say(job, "%s: '%s' is named like a label, so it is no feature", grid->customers,
                   name);
        else
            (*names)[(*count)++] = name;
    }
    if (*count > MOST_COLUMNS)
        return GS_FAIL(&job->error, "%s: at most %d of its columns can be features",
                       grid->customers, MOST_COLUMNS);
    return GS_OK;
}

gs_status gs_customers_fit(gs_job *job, const gs_options *options, gs_state *group) {
    GS_SCRATCH(scratch);
    const char **names, *codes = options->grid.category_columns;
    column_survey survey = {.cells = {scratch, sizeof(cell_record)}};
    GS_TRY(choose_columns(job, scratch, options, &names, &survey.count));
    survey.texts = GS_NEW(scratch, int64_t, 3 * survey.count);
    survey.words = survey.texts + survey.count, survey.filled = survey.words + survey.count;
    GS_TRY(gs_customer_rows_read(job, options, names, survey.count, survey_row, &survey));
    gs_sum_i64(job->comm, survey.texts, 3 * survey.count);
    // A few words among numbers are faults, which reading the column as numbers will point out.
    for (int64_t c = 0; c < survey.count; c++)
        survey.texts[c] -= 50 * survey.words[c] < survey.filled[c] ? survey.words[c] : 0;
    for (int64_t c = 0; codes && c < survey.count; c++)
        survey.texts[c] += gs_name_is_listed(gs_cell_of(names[c]), codes);
    survey.collects_cells = true;
    GS_TRY(gs_customer_rows_read(job, options, names, survey.count, survey_row, &survey));
    gs_directory_settle(job->comm, &survey.cells);
    gs_text kinds = {.pool = scratch};
    for (int64_t c = 0; c < survey.count; c++) {
        gs_state *column = gs_state_item(group, c);
        gs_state_put_text(column, "name", names[c]);
        if (survey.texts[c])
            save_categories(job->comm, &survey.cells, c, column);
        const gs_state *categories = gs_state_find(column, "categories");
        gs_text_add(&kinds, "%s%s (%s)", c ? ", " : "", names[c],
                    categories ? gs_format(scratch, "%d common categories", (int)categories->rows)
                               : "a number");
    }
    gs_say(job, "%s: %s", options->grid.customers,
           kinds.size ? kinds.bytes : "no column is a feature");
    return GS_OK;
}

static gs_status add_values(void *self, const gs_field_value *values, gs_error *error) {
    gs_customers *customers = self;
    float *row = (float *)((uint64_t *)gs_directory_add(&customers->rows, values[0].key) + 1);
    for (int64_t c = 0; c < customers->column_count; c++) {
        const gs_customer_column *column = &customers->columns[c];
        const gs_field_value *value = &values[c + 1];
        if (value->present && column->categories) {
            const uint64_t *found =
                bsearch(&value->key, column->categories, (size_t)column->category_count,
                        sizeof *found, gs_rising_u64);
            row[c] = found ? (float)(found - column->categories + 1) : 0;
        } else if (value->present && isnan(value->number)) {
            return GS_FAIL(error,
                           "'%.*s' is no number, as the other values of '%s' are; correct it, or "
                           "train with that column in --category-columns",
                           (int)gs_min(value->text.size, 40), value->text.text, column->name);
        } else {
            row[c] = value->present ? (float)value->number : NAN;
        }
    }
    return GS_OK;
}

static gs_status load_columns(gs_pool *pool, const gs_state *group, gs_customers *customers,
                              gs_error *error) {
    customers->columns = GS_NEW(pool, gs_customer_column, MOST_COLUMNS);
    for (const gs_state *saved; customers->column_count < MOST_COLUMNS &&
                                (saved = gs_state_find_item(group, customers->column_count));) {
        gs_customer_column *column = &customers->columns[customers->column_count++];
        GS_TRY(gs_state_get_text(saved, "name", &column->name, error));
        const gs_state *categories = gs_state_find(saved, "categories");
        if (!categories)
            continue;
        GS_TRY(gs_state_get(saved, "categories", GS_U64, GS_ANY, 1, &categories, error));
        column->categories = categories->data;
        column->category_count = categories->rows;
    }
    return GS_OK;
}

gs_status gs_customers_read(gs_job *job, gs_pool *pool, const gs_options *options,
                            const gs_state *group, gs_customers *customers) {
    GS_SCRATCH(scratch);
    *customers = (gs_customers){0};
    GS_TRY(load_columns(pool, group, customers, &job->error));
    const int64_t count = customers->column_count;
    const char **names = GS_NEW(scratch, const char *, count);
    for (int64_t c = 0; c < count; c++)
        names[c] = customers->columns[c].name;
    customers->rows =
        (gs_directory){pool, sizeof(uint64_t) + (size_t)(count + count % 2) * sizeof(float)};
    GS_TRY(gs_customer_rows_read(job, options, names, count, add_values, customers));
    return gs_customer_rows_settle(job, options->grid.customers, &customers->rows);
}

float *gs_customer_values(gs_pool *pool, gs_comm *comm, const gs_customers *customers,
                          const uint64_t *keys, int64_t count, int64_t *matched) {
    GS_SCRATCH(scratch);
    const int64_t width = customers->column_count;
    char *rows = gs_alloc(scratch, count, customers->rows.record_size);
    gs_directory_look_up(comm, &customers->rows, keys, count, rows);
    float *values = GS_NEW(pool, float, count *width);
    for (int64_t i = 0; i < count; i++) {
        const uint64_t *key = (const void *)(rows + i * customers->rows.record_size);
        *matched += *key != 0;
        for (int64_t c = 0; c < width; c++)
            values[i * width + c] = *key ? ((const float *)(key + 1))[c] : NAN;
    }
    return values;
}
