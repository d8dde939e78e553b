// Trains on readings in memory, and prints the top suspect. Under mpirun, the two halves of the
// ranks each do so at the same time, and both get the model that one process gets.
#include <gridsift.h>
#include <mpi.h>

#include <inttypes.h>
#include <stdio.h>

enum { METERS = 600, DAYS = 120 };

static char names[METERS][16];
static const char *ids[METERS];
static float kwh[METERS][DAYS];
static int8_t labels[METERS];

// Makes up this rank's share of the meters, and returns how many it has. One meter in ten steals.
static int make_meters(int rank, int ranks) {
    int count = 0;
    for (int meter = rank; meter < METERS; meter += ranks, count++) {
        snprintf(names[count], sizeof names[count], "M%04d", meter);
        ids[count] = names[count];
        labels[count] = meter % 10 == 0;
        for (int day = 0; day < DAYS; day++) {
            const float use = (float)(4 + meter % 7 + (meter + day * day) % 5);
            kwh[count][day] = labels[count] && day > 40 + meter % 37 ? use / 4 : use;
        }
    }
    return count;
}

static void print_top_suspect(const gridsift_model *model, const gridsift_result *result) {
    const gridsift_table *list = gridsift_result_table(result, "suspects");
    const double *ranks = gridsift_table_numbers(list, "rank");
    if (gridsift_table_rows(list) && ranks[0] == 1)
        printf("model %016" PRIx64 " suspects %s: %s\n", gridsift_model_checksum(model),
               gridsift_table_texts(list, "meter_id")[0],
               gridsift_table_texts(list, "reason_1")[0]);
}

static gridsift_status find_thieves(gridsift_session *session, const gridsift_input *readings) {
    gridsift_model *model = NULL;
    gridsift_result *result = NULL;
    gridsift_status status =
        gridsift_train(session, readings, GRIDSIFT_OPTIONS("trees=30"), &model, NULL);
    if (status == GRIDSIFT_OK)
        status = gridsift_score(session, model, readings, NULL, &result);
    if (status == GRIDSIFT_OK)
        print_top_suspect(model, result);
    else
        fprintf(stderr, "%s\n", gridsift_error(session));
    gridsift_result_destroy(result);
    gridsift_model_destroy(model);
    return status;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank, ranks;
    MPI_Comm half;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Comm_rank(half, &rank);
    MPI_Comm_size(half, &ranks);
    gridsift_session *session = gridsift_open_on(MPI_Comm_c2f(half));

    // A bad file gives a status and a message, and the program goes on.
    gridsift_model *absent;
    if (gridsift_model_load(session, argv[0], &absent) != GRIDSIFT_OK && rank == 0)
        printf("as expected: %s\n", gridsift_error(session));

    const int meters = make_meters(rank, ranks);
    gridsift_input *readings =
        gridsift_input_readings(meters, DAYS, ids, kwh[0], labels, "2024-01-01", "1d");
    const gridsift_status status = find_thieves(session, readings);
    gridsift_input_destroy(readings);
    gridsift_close(session);
    MPI_Comm_free(&half);
    MPI_Finalize();
    return (int)status;
}
