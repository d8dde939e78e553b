#include "src/balance/meter_work.h"

#include <math.h>
#include <string.h>

gs_meter_work gs_meter_work_create(gs_pool *pool, gs_hypotheses *all) {
    const int64_t steps = all->books->steps;
    return (gs_meter_work){all, gs_meter_view_create(pool, all->books), steps,
                           GS_NEW(pool, float, steps), GS_NEW(pool, float, steps)};
}

int gs_grade_of(float value, const gs_grade_limits limits) {
    int grade = 0;
    while (grade < GS_GRADES - 1 && value >= limits[grade])
        grade++;
    return grade;
}

int gs_grade_of_change(gs_own_change change) {
    return gs_grade_of(change.clarity, (gs_grade_limits){1, 1.8f, 2.7f, 3.8f});
}

void gs_set_column_to_use(gs_meter_work *work, gs_hypothesis *draft) {
    memcpy(work->values, work->view.use, work->steps * sizeof *work->values);
    gs_hypothesis_set_column(work->all, draft, work->values);
}

void gs_add_with_own_size(gs_meter_work *work, const gs_hypothesis *draft, gs_own_change change) {
    // What is left of the readings after so deep a fall says nothing about the use.
    if (change.size > 2.8f)
        return;
    const float ratio = expf(fmaxf(0.2f, change.size));
    const float deviation = fminf(ratio * change.doubt, 0.7f * (ratio - 1));
    gs_hypotheses_add(work->all, draft, ratio - 1, deviation, 1);
}
