// `host MODEL READINGS LIST NEW_MODEL` uses the library as another program would: it loads a model,
// lists the meters, and trains and saves a new model. After an injected failure, the same session
// must do all of that on a second try, and at the end no file may still be open.
#include "mpi/api/gridsift.h"
#include "tests/faults/probe.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MODEL = 2, READINGS, LIST, NEW_MODEL };
enum { SECOND_TRY_FAILED = 97, FILES_LEFT_OPEN = 98 };

static void show_fatal(void *unused, gridsift_level level, const char *line) {
    (void)unused;
    if (level == GRIDSIFT_FATAL)
        fprintf(stderr, "gridsift: %s\n", line);
}

// Those in the working folder, since MPI opens others as it needs them.
static int count_open_files(void) {
    char folder[PATH_MAX];
    glob_t links;
    int count = 0;
    if (!getcwd(folder, sizeof folder) || glob("/proc/self/fd/*", 0, NULL, &links))
        abort();
    for (size_t i = 0; i < links.gl_pathc; i++) {
        char path[PATH_MAX] = "";
        count += readlink(links.gl_pathv[i], path, sizeof path - 1) > 0 &&
                 !strncmp(path, folder, strlen(folder));
    }
    globfree(&links);
    return count;
}

static gridsift_status work(gridsift_session *session, const gridsift_input *input, char **words) {
    char output[PATH_MAX];
    snprintf(output, sizeof output, "output=%s", words[LIST]);
    gridsift_model *loaded, *trained = NULL;
    gridsift_result *list = NULL;
    gridsift_status status = gridsift_model_load(session, words[MODEL], &loaded);
    if (!status)
        status = gridsift_score(session, loaded, input, GRIDSIFT_OPTIONS(output, "top=2"), &list);
    if (!status)
        status = gridsift_train(session, input,
                                GRIDSIFT_OPTIONS("method=raw+gbdt", "trees=2", "holdout=0.2"),
                                &trained, NULL);
    if (!status)
        status = gridsift_model_save(session, trained, words[NEW_MODEL]);
    gridsift_result_destroy(list);
    gridsift_model_destroy(trained);
    gridsift_model_destroy(loaded);
    return status;
}

// Only a session can report a lack of memory, so calls are counted once it is open.
int run_host(char **words) {
    gridsift_session *session = gridsift_open_world();
    gridsift_input *input = gridsift_input_files((const char *[]){words[READINGS]}, 1);
    gridsift_set_callbacks(session, &(gridsift_callbacks){.log = show_fatal});
    const int open_before = count_open_files();
    begin_counting_calls();
    int status = work(session, input, words);
    end_counting_calls();
    if (status && gridsift_rank(session) == 0)
        fprintf(stderr, "gridsift: %s\n", gridsift_error(session));
    if (status && getenv("GRIDSIFT_FAIL") && work(session, input, words))
        status = SECOND_TRY_FAILED;
    gridsift_input_destroy(input);
    gridsift_close(session);
    return count_open_files() == open_before ? status : FILES_LEFT_OPEN;
}
