// What the balance says as of a date: the same on any ranks, and blind to what came later.
#include "mpi/balance/evidence.h"
#include "mpi/data/dataset.h"
#include "src/base/numeric.h"
#include "tests/support/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { AREAS = 4, SIZE = 12, METERS = AREAS * SIZE, DAYS = 200, ONSET = 100, LAST_CUTOFF = 150 };

static const int cutoff_days[] = {-5, 90, LAST_CUTOFF};
enum { CUTOFFS = GS_COUNT(cutoff_days) };

static int64_t time_of(int day) {
    return gs_date_time((gs_date){2013, 1, 1}) + (int64_t)day * GS_DAY;
}

// Each `future` gives other use from the last cut-off on.
static float use_of(int meter, int day, int future) {
    const uint64_t stream = gs_stream(day < LAST_CUTOFF ? 0 : future, "use", meter);
    return (float)(16 * exp(0.1 * gs_normal(gs_draw(stream, day))));
}

static gs_meter meter_numbered(int number) {
    char name[16];
    snprintf(name, sizeof name, "m%d", number);
    gs_meter meter = gs_meter_named(name);
    snprintf(name, sizeof name, "T%d", number / SIZE);
    meter.area = gs_hash_text(name);
    return meter;
}

static void write_supply(char *path, int future) {
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    fprintf(file, "area,date,supplied_kwh\n");
    for (int area = 0; area < AREAS; area++) {
        for (int day = 0; day < DAYS; day++) {
            double load = 0;
            for (int i = 0; i < SIZE; i++)
                load += use_of(area * SIZE + i, day, future);
            fprintf(file, "T%d,%s,%.2f\n", area, gs_format_time(time_of(day), false).text,
                    1.04 * load);
        }
    }
    assert_int_equal(fclose(file), 0);
}

// Meter 0 shows half of its use from the onset on.
static gs_source own_readings(gs_pool *pool, const gs_comm *comm, int future) {
    gs_dataset *data = GS_NEW(pool, gs_dataset, 1);
    *data = (gs_dataset){.calendar = {GS_STEP_SECONDS, DAYS, time_of(0), GS_DAY},
                         .width = DAYS,
                         .total = METERS,
                         .meters = GS_NEW(pool, gs_meter, METERS),
                         .values = GS_NEW(pool, float, METERS *DAYS)};
    for (int i = comm->rank; i < METERS; i += comm->size, data->count++) {
        data->meters[data->count] = meter_numbered(i);
        for (int day = 0; day < DAYS; day++)
            data->values[data->count * DAYS + day] =
                use_of(i, day, future) * (i == 0 && day >= ONSET ? 0.5f : 1);
    }
    return gs_dataset_source(pool, data, "readings");
}

static gs_balance_evidence measure(gs_job *job, gs_pool *pool, int future) {
    char path[] = "supply-XXXXXX";
    gs_directory requests = {pool, sizeof(gs_balance_request)};
    if (job->comm->rank == 0) {
        write_supply(path, future);
        for (int i = 0; i < METERS * CUTOFFS; i++) {
            gs_balance_request *request =
                gs_directory_add(&requests, meter_numbered(i / CUTOFFS).key);
            request->cutoff = time_of(cutoff_days[i % CUTOFFS]);
        }
    }
    gs_broadcast(job->comm, path, sizeof path, 0);
    gs_directory_settle(job->comm, &requests);
    gs_options options = gs_default_options();
    options.grid.supply = path;
    const gs_source readings = own_readings(pool, job->comm, future);
    gs_balance_evidence evidence;
    const gs_status status =
        gs_balance_evidence_measure(job, pool, &options, &readings, &requests, &evidence);
    if (job->comm->rank == 0)
        unlink(path);
    assert_ok(status, &job->error);
    return evidence;
}

static uint64_t judge_at_cutoffs(gs_job *job, void *future) {
    GS_SCRATCH(scratch);
    const gs_balance_evidence evidence = measure(job, scratch, *(int *)future);
    uint64_t keys[METERS * CUTOFFS], checksum = 0;
    int64_t cutoffs[METERS * CUTOFFS];
    for (int i = 0; i < METERS * CUTOFFS; i++) {
        keys[i] = meter_numbered(i / CUTOFFS).key;
        cutoffs[i] = time_of(cutoff_days[i % CUTOFFS]);
    }
    gs_balance_record *records = GS_NEW(scratch, gs_balance_record, METERS * CUTOFFS), at_the_end;
    gs_balance_evidence_look_up(job->comm, &evidence, keys, cutoffs, METERS * CUTOFFS, records);
    assert_true(isnan(records[0].features[GS_BALANCE_LOG_ODDS]));
    for (int i = 0; i < METERS * CUTOFFS; i++) {
        assert_int_equal(records[i].features[GS_BALANCE_LOG_ODDS] > 0, i == 2);
        checksum = gs_hash(records[i].features, sizeof records[i].features, checksum);
    }
    assert_near(records[2].features[GS_BALANCE_DAYS_OF_THEFT], LAST_CUTOFF - ONSET, 0);
    assert_near(records[2].features[GS_BALANCE_RISE_OVER_FALL], 1, 0.1);

    gs_balance_evidence_look_up(job->comm, &evidence, keys, NULL, 1, &at_the_end);
    assert_near(at_the_end.features[GS_BALANCE_DAYS_OF_THEFT], DAYS - ONSET, 0);
    assert_string_equal(gs_balance_reason(scratch, &evidence, &at_the_end),
                        "its transformer lost 8 kWh a day more from 2013-04-11, when this meter "
                        "fell by 8");
    gs_area_name name;
    gs_area_names_look_up(job->comm, &evidence.names, &at_the_end.area, 1, &name);
    assert_string_equal(name.text, "T0");
    return checksum;
}

TEST(evidence_uses_nothing_from_after_its_cutoff) {
    assert_int_equal(same_on_any_ranks(judge_at_cutoffs, &(int){1}),
                     on_ranks(2, judge_at_cutoffs, &(int){2}));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(evidence_uses_nothing_from_after_its_cutoff),
    };
    return RUN_RANK_TESTS(argc, argv, tests);
}
