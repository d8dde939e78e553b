#include "mpi/train/scale.h"
#include "tests/support/ranks.h"
#include "tests/support/synthetic.h"

enum { ROWS = 5000, WIDTH = 19 };

typedef struct {
    gs_scaling kind;
    gs_column_kind columns;
} scaler_case;

static void check_scaled(gs_scaling kind, const gs_table *table, const float *scaled) {
    double count = 0, sum = 0, squares = 0, least = INFINITY, most = -INFINITY;
    for (int64_t i = 0; i < table->count * WIDTH; i++) {
        const double x = scaled[i];
        assert_int_equal(!isnan(x), !isnan(table->values[i]));
        if (!isnan(x))
            count++, sum += x, squares += x * x, least = fmin(least, x), most = fmax(most, x);
    }
    if (kind == GS_SCALE_NONE) {
        assert_memory_equal(scaled, table->values, sizeof(float[ROWS][WIDTH]));
    } else if (kind == GS_SCALE_STANDARD || kind == GS_SCALE_LOG) {
        assert_near(sum / count, 0, 1e-4);
        assert_near(squares / count, 1, 1e-4);
    } else {
        assert_near(least, 0, 1e-6);
        assert_near(most, 1, 1e-6);
    }
    if (kind == GS_SCALE_QUANTILE)
        assert_near(squares / count, 1 / 3.0, 0.01);
}

static uint64_t fit_scaler(gs_job *job, void *argument) {
    const scaler_case *which = argument;
    GS_SCRATCH(scratch);
    gs_table *table = synthetic_table(scratch, job->comm, ROWS, WIDTH, 0.1, 1);
    table->columns = &(gs_columns){.kind = which->columns, .steps = WIDTH};
    gs_options options = gs_default_options();
    options.network.scaling = which->kind;
    const gs_training training = synthetic_training(scratch, table, &options, 0);
    gs_state *model = gs_state_create(scratch);
    gs_mapper mapper;
    assert_ok(gs_scale_stage.fit(job, &training, model), &job->error);
    assert_ok(gs_scale_stage.open(scratch, model, table->columns, &mapper, &job->error),
              &job->error);
    float *scaled = GS_NEW(scratch, float, WIDTH * table->count);
    mapper.apply(mapper.self, &training.train, scaled);
    if (job->comm->size == 1)
        check_scaled(which->kind, table, scaled);
    return gs_state_hash(model);
}

TEST(every_scaling_meets_its_definition_on_any_ranks) {
    for (gs_scaling kind = 0; kind < GS_SCALINGS; kind++) {
        same_on_any_ranks(fit_scaler, &(scaler_case){kind, GS_STEP_SECONDS});
        same_on_any_ranks(fit_scaler, &(scaler_case){kind, GS_NAMED_COLUMNS});
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_scaling_meets_its_definition_on_any_ranks),
    };
    return RUN_RANK_TESTS(argc, argv, tests);
}
