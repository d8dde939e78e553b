// However the ranks' byte ranges cut a file, each row is read once and whole.
#include "tests/support/ranks.h"

#include "mpi/csv/csv.h"
#include "src/base/numeric.h"

#include "src/base/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CASES = 24, FILES = 2 };

typedef struct {
    gs_listed_file files[FILES];
    uint64_t sum; // of the rows' hashes
} sample;

static uint64_t row_hash(gs_cell id, gs_cell note) {
    return gs_hash(note.text, (size_t)note.size, gs_hash(id.text, (size_t)id.size, 0));
}

// Most line ends lie within quotes, before text that looks like a row. A quote within an unquoted
// cell opens nothing, so counting quotes would not do.
static const char *random_note(gs_pool *pool, gs_rng *rng) {
    static const char *const parts[] = {"\n", "\r\n", "\nm9,x\n", "\"", ",", "\n\"m8\",\"", "ab"};
    gs_text note = {.pool = pool};
    gs_text_add(&note, "a");
    for (int64_t count = gs_below(gs_next(rng), 30); count--;)
        gs_text_add(&note, "%s", parts[gs_below(gs_next(rng), GS_COUNT(parts))]);
    gs_text_add(&note, "z");
    return note.bytes;
}

static gs_text random_file(gs_pool *pool, gs_rng *rng, uint64_t *sum) {
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    const char *line_end = line_ends[gs_below(gs_next(rng), GS_COUNT(line_ends))];
    gs_text text = {.pool = pool};
    gs_text_add(&text, "id,note");
    for (int64_t row = gs_below(gs_next(rng), 12); row >= 0; row--) {
        const char *id = gs_format(pool, row % 3 ? "m%d" : "5\" m%d", (int)row);
        const char *note = random_note(pool, rng);
        gs_text_add(&text, "%s%s,", line_end, id);
        gs_text_add_cell(&text, note);
        *sum += row_hash(gs_cell_of(id), gs_cell_of(note));
    }
    return text;
}

static sample write_sample(gs_pool *pool, const gs_comm *comm, const char *folder, int number) {
    gs_rng rng = {.stream = gs_stream(1, "files", (uint64_t)number)};
    sample made = {0};
    for (int f = 0; f < FILES; f++) {
        const gs_text text = random_file(pool, &rng, &made.sum);
        made.files[f] = (gs_listed_file){gs_format(pool, "%s/%d.csv", folder, f), text.size};
        FILE *file = comm->rank ? NULL : fopen(made.files[f].path, "w");
        if (file) {
            fputs(text.bytes, file);
            fclose(file);
        }
    }
    return made;
}

static void check_sample(gs_job *job, const sample *made, int64_t *cuts_within_quotes) {
    GS_SCRATCH(scratch);
    const gs_options options = gs_default_options();
    gs_csv *csv;
    assert_ok(gs_csv_open(job, scratch, &options.input, made->files, FILES, "id|note", &csv),
              &job->error);
    uint64_t sum = 0;
    for (bool found = true; found;) {
        assert_ok(gs_csv_next(csv, &found, &job->error), &job->error);
        sum += found ? row_hash(csv->row.cells[0], csv->row.cells[1]) : 0;
    }
    *cuts_within_quotes += gs_total(job->comm, csv->files[csv->first_own].begins_in_quote);
    gs_sum_u64(job->comm, &sum, 1);
    assert_int_equal(sum, made->sum);
}

static uint64_t read_samples(gs_job *job, void *argument) {
    GS_SCRATCH(scratch);
    (void)argument;
    char *folder = gs_format(scratch, "%s/gridsift-XXXXXX", P_tmpdir);
    assert_true(job->comm->rank || mkdtemp(folder));
    gs_broadcast(job->comm, folder, (int64_t)strlen(folder), 0);
    int64_t cuts_within_quotes = 0;
    for (int number = 0; number < CASES; number++) {
        const sample made = write_sample(scratch, job->comm, folder, number);
        gs_barrier(job->comm);
        check_sample(job, &made, &cuts_within_quotes);
        for (int f = 0; f < FILES && job->comm->rank == 0; f++)
            unlink(made.files[f].path);
    }
    assert_true(job->comm->size == 1 || cuts_within_quotes > CASES / 4);
    assert_true(job->comm->rank || rmdir(folder) == 0);
    return 0;
}

TEST(rows_are_read_once_wherever_the_cuts_fall) {
    same_on_any_ranks(read_samples, NULL);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_are_read_once_wherever_the_cuts_fall)};
    return RUN_RANK_TESTS(argc, argv, tests);
}
