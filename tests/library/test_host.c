// libgridsift as a host sees it, in a process that has not started MPI.
#include "mpi/api/gridsift.h"
#include "tests/support/check.h"

#include <cblas.h>
#include <fcntl.h>
#include <hdf5.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static gridsift_session *session;
static gridsift_input *town;

typedef struct {
    int notes, warnings, reports, asked, stop_after;
    int64_t last_done, last_total;
} heard;

static void hear_log(void *user, gridsift_level level, const char *line) {
    heard *count = user;
    count->notes += level == GRIDSIFT_NOTE;
    count->warnings += level == GRIDSIFT_WARNING && strstr(line, "--epochs");
}

static void hear_progress(void *user, const char *title, int64_t done, int64_t total) {
    heard *count = user;
    count->reports += strstr(title, "boosting") != NULL;
    count->last_done = done;
    count->last_total = total;
}

static int stop_when_due(void *user) {
    heard *count = user;
    return count->stop_after ? ++count->asked >= count->stop_after : count->reports > 0;
}

static void assert_status(gridsift_status status, gridsift_status expected, const char *words) {
    if (status != expected || (words && !strstr(gridsift_error(session), words)))
        fail_msg("status %d: %s", status, gridsift_error(session));
}

static gridsift_model *small_model(void) {
    gridsift_model *model;
    assert_status(gridsift_train(session, town, GRIDSIFT_OPTIONS("trees=5", "learning-rate=0.25"),
                                 &model, NULL),
                  GRIDSIFT_OK, NULL);
    return model;
}

static void a_saved_model_gives_the_same_list(void **unused) {
    (void)unused;
    gridsift_model *models[] = {small_model(), NULL};
    assert_status(gridsift_model_save(session, models[0], "model.h5"), GRIDSIFT_OK, NULL);
    assert_status(gridsift_model_load(session, "model.h5", &models[1]), GRIDSIFT_OK, NULL);
    assert_true(gridsift_model_checksum(models[0]) == gridsift_model_checksum(models[1]));
    gridsift_result *results[2];
    const double *probabilities[2];
    for (int i = 0; i < 2; i++) {
        assert_status(gridsift_score(session, models[i], town, NULL, &results[i]), GRIDSIFT_OK,
                      NULL);
        gridsift_model_destroy(models[i]);
        const gridsift_table *list = gridsift_result_table(results[i], "suspects");
        assert_int_equal(gridsift_table_rows(list), 400);
        assert_string_equal(gridsift_table_column_name(list, 1), "meter_id");
        assert_null(gridsift_table_column_name(list, gridsift_table_columns(list)));
        assert_null(gridsift_table_numbers(list, "meter_id"));
        probabilities[i] = gridsift_table_numbers(list, "probability");
    }
    assert_true(probabilities[0][0] > probabilities[0][399]);
    assert_memory_equal(probabilities[0], probabilities[1], 400 * sizeof(double));
    assert_near(gridsift_result_number(results[0], "inspection.suspects"), 100, 0);
    assert_true(isnan(gridsift_result_number(results[0], "no.such.key")));
    assert_non_null(strstr(gridsift_result_json(results[0]), "\"meters\": 400"));
    gridsift_result_destroy(results[0]);
    gridsift_result_destroy(results[1]);
}

static void mistakes_give_a_status_and_a_message(void **unused) {
    (void)unused;
    gridsift_model *model;
    assert_status(gridsift_model_load(session, "town.csv", &model), GRIDSIFT_FAILED, "not an HDF5");
    assert_null(model);
    assert_status(gridsift_train(session, town, GRIDSIFT_OPTIONS("tres=5"), NULL, NULL),
                  GRIDSIFT_USAGE, "--tres");
    assert_status(gridsift_train(session, town, GRIDSIFT_OPTIONS("trees"), NULL, NULL),
                  GRIDSIFT_USAGE, "--trees");
    assert_status(gridsift_train(session, NULL, NULL, NULL, NULL), GRIDSIFT_USAGE, "needs input");
    assert_status(gridsift_score(session, NULL, town, NULL, NULL), GRIDSIFT_USAGE, "needs a model");
    assert_status(gridsift_ingest(session, town, NULL, NULL), GRIDSIFT_USAGE, "'output'");
    assert_status(gridsift_ingest(session, town, GRIDSIFT_OPTIONS("output=town.csv"), NULL),
                  GRIDSIFT_USAGE, "also an input");
}

static void assert_arrays_refused(gridsift_input *input, const char *words) {
    assert_status(gridsift_info(session, input, NULL, NULL), GRIDSIFT_FAILED, words);
    gridsift_input_destroy(input);
}

static void bad_arrays_are_refused(void **unused) {
    (void)unused;
    const char *ids[] = {"a", "b"}, *twice[] = {"a", "a"}, *blank[] = {"a", ""};
    const float values[] = {1, 2, 3, 2}, infinite[] = {1, 2, INFINITY, 2};
    const char *day = "2024-01-01";
    assert_arrays_refused(gridsift_input_readings(2, 2, ids, infinite, NULL, day, "1d"),
                          "'b' has an infinite");
    assert_arrays_refused(gridsift_input_readings(2, 2, blank, values, NULL, day, "1d"),
                          "ID of row 1");
    assert_arrays_refused(gridsift_input_readings(2, 2, twice, values, NULL, day, "1d"),
                          "repeated");
    assert_arrays_refused(gridsift_input_readings(2, 2, ids, values, (int8_t[]){0, 2}, day, "1d"),
                          "label 2");
    assert_arrays_refused(gridsift_input_readings(2, 2, ids, values, NULL, NULL, "1d"), "a start");
    assert_arrays_refused(gridsift_input_readings(2, 2, ids, NULL, NULL, day, "1d"),
                          "IDs and values");
    assert_arrays_refused(gridsift_input_features(2, 2, ids, values, NULL, twice), "two columns");
}

static void callbacks_hear_of_the_work_and_can_stop_it(void **unused) {
    (void)unused;
    heard count = {0};
    gridsift_set_callbacks(session,
                           &(gridsift_callbacks){&count, hear_log, hear_progress, stop_when_due});
    const gridsift_options endless =
        GRIDSIFT_OPTIONS("method=profile+gbdt", "trees=100000", "validation=0", "epochs=3");
    assert_status(gridsift_train(session, town, endless, NULL, NULL), GRIDSIFT_STOPPED,
                  "cancelled");
    assert_true(count.notes > 0 && count.warnings == 1 && count.reports == 2);
    assert_true(count.last_done == 100000 && count.last_total == 100000);
    count = (heard){.stop_after = 1};
    assert_status(gridsift_info(session, town, NULL, NULL), GRIDSIFT_STOPPED, "cancelled");
    assert_status(
        gridsift_train(session, town, GRIDSIFT_OPTIONS("checkpoint=run.ckpt"), NULL, NULL),
        GRIDSIFT_STOPPED, "checkpoint saved");
    assert_int_equal(unlink("run.ckpt"), 0);
    gridsift_set_callbacks(session, NULL);
}

static uint64_t process_state(void) {
    H5E_auto2_t printer;
    void *stream;
    struct sigaction on_term;
    H5Eget_auto2(H5E_DEFAULT, &printer, &stream);
    sigaction(SIGTERM, NULL, &on_term);
    uint64_t hash = (uintptr_t)printer + (uintptr_t)on_term.sa_handler +
                    (uintptr_t)uselocale(NULL) + (uint64_t)openblas_get_num_threads();
    for (char **variable = environ; *variable; variable++)
        for (const char *letter = *variable; *letter; letter++)
            hash = hash * 31 + (uint8_t)*letter;
    return hash;
}

static void the_host_is_left_as_it_was_and_nothing_is_printed(void **unused) {
    (void)unused;
    openblas_set_num_threads(2);
    const uint64_t before = process_state();
    fflush(NULL);
    const int log = open("printed", O_WRONLY | O_CREAT | O_TRUNC, 0600), out = dup(1), err = dup(2);
    dup2(log, 1);
    dup2(log, 2);
    const gridsift_status trained = gridsift_train(
        session, town,
        GRIDSIFT_OPTIONS("trees=5", "epochs=1", "time-zone=Europe/Berlin", "output=cut.h5"), NULL,
        NULL);
    const int cut = truncate("cut.h5", 5000);
    const gridsift_status loaded = gridsift_model_load(session, "cut.h5", NULL);
    fflush(NULL);
    dup2(out, 1);
    dup2(err, 2);
    assert_true(trained == GRIDSIFT_OK && !cut && loaded == GRIDSIFT_FAILED);
    assert_int_equal(lseek(log, 0, SEEK_END), 0);
    assert_true(process_state() == before);
}

static void a_locale_with_a_decimal_comma_changes_nothing(void **unused) {
    (void)unused;
    gridsift_model *plain = small_model();
    setenv("LOCPATH", ".", 1);
    if (system("localedef -i de_DE -f UTF-8 ./comma 2>/dev/null") ||
        !setlocale(LC_NUMERIC, "comma"))
        skip();
    gridsift_model *german = small_model();
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
    assert_true(gridsift_model_checksum(plain) == gridsift_model_checksum(german));
    gridsift_model_destroy(plain);
    gridsift_model_destroy(german);
}

int main(void) {
    mkdir("library-host", 0700);
    if (chdir("library-host") != 0)
        return 1;
    unlink("cut.h5");
    session = gridsift_open();
    town = gridsift_input_files((const char *[]){"town.csv"}, 1);
    if (gridsift_simulate(session, GRIDSIFT_OPTIONS("meters=400", "days=60", "output=town.csv"),
                          NULL))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_saved_model_gives_the_same_list),
        cmocka_unit_test(mistakes_give_a_status_and_a_message),
        cmocka_unit_test(bad_arrays_are_refused),
        cmocka_unit_test(callbacks_hear_of_the_work_and_can_stop_it),
        cmocka_unit_test(the_host_is_left_as_it_was_and_nothing_is_printed),
        cmocka_unit_test(a_locale_with_a_decimal_comma_changes_nothing),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    gridsift_input_destroy(town);
    gridsift_close(session);
    return failed;
}
