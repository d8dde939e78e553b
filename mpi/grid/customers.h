// The table of --customers, spread over the ranks by meter. All collective.
#pragma once

#include "mpi/comm/directory.h"
#include "mpi/csv/side_table.h"
#include "src/base/state.h"
#include "src/options/options.h"

// A category with fewer customers than this is not kept in a model, where it could give one away.
enum { GS_FEWEST_IN_A_CATEGORY = 20, GS_MOST_CATEGORIES = 4096 };

// A column that joins the features.
typedef struct {
    const char *name;
    const uint64_t *categories; // the sorted hashes of the common ones; null for numbers
    int64_t category_count;
} gs_customer_column;

typedef struct {
    gs_customer_column *columns;
    int64_t column_count;
    gs_directory rows;
} gs_customers;

// Decides from the whole table which columns are numbers and which are categories, and saves that
// in `group`.
gs_status gs_customers_fit(gs_job *job, const gs_options *options, gs_state *group);
// Reads the columns that `group` names, which may come from a damaged or foreign file.
gs_status gs_customers_read(gs_job *job, gs_pool *pool, const gs_options *options,
                            const gs_state *group, gs_customers *customers);
// [count][column_count]. A category is its place in `categories` from 1, or 0 for a rare or unseen
// one. A blank cell is NaN, and so is every cell of an absent meter. `matched` counts the others.
float *gs_customer_values(gs_pool *pool, gs_comm *comm, const gs_customers *customers,
                          const uint64_t *keys, int64_t count, int64_t *matched);

// The visitor gets the ID, and then a value for each name.
gs_status gs_customer_rows_read(gs_job *job, const gs_options *options, const char *const *names,
                                int64_t count, gs_row_visitor visit, void *self);
// Settles records that were made from the rows, and refuses a meter whose records differ.
gs_status gs_customer_rows_settle(gs_job *job, const char *path, gs_directory *rows);
