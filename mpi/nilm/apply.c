#include "mpi/nilm/apply.h"

#include "mpi/job/progress.h"
#include "src/base/calendar.h"

#include <math.h>

// A day's sums are of whole milliwatts, so that they do not depend on the ranks.
enum { STEPS, MAINS, FIRST_APPLIANCE, MILLIWATTS = 1000 };

static void add_stretch(gs_estimates *made, const gs_nilm_model *model, const gs_stretch *stretch) {
    GS_SCRATCH(scratch);
    gs_estimate(*of)[GS_STRETCH_CELLS] = gs_alloc_unset(scratch, made->appliances, sizeof *of);
    const gs_cells own = gs_own_cells(stretch, GS_TEST_TIME);
    gs_decode(&model->decoder, stretch, own, of);
    for (int64_t cell = own.first; cell < own.end; cell++, made->count++)
        for (int a = 0; a < made->appliances; a++) {
            // Rounded down as they are written, the columns too stay within the mains.
            if (model->whole_house)
                of[a][cell].watts = floorf(10 * of[a][cell].watts) / 10;
            made->points[made->count * made->appliances + a] = (gs_span_point){
                gs_cell_time(stretch, cell), stretch->watts[GS_MAINS][cell],
                a < stretch->appliances ? stretch->watts[GS_APPLIANCE + a][cell] : NAN,
                of[a][cell]};
        }
}

gs_estimates gs_nilm_apply(gs_job *job, gs_pool *pool, const gs_nilm_model *model,
                           const gs_houses *house, bool shows_progress) {
    GS_TIMED(job, GS_PHASE_SCORE);
    const int appliances = model->appliances.count;
    gs_estimates made = {
        appliances,
        gs_alloc_unset(pool, GS_OWN_CELLS * house->own_count * appliances, sizeof(gs_span_point))};
    gs_progress progress = gs_progress_begin(job, "estimating", 0);
    for (int64_t i = 0; i < house->own_count; i++) {
        add_stretch(&made, model, &house->own[i]);
        if (shows_progress)
            gs_progress_show(&progress, i + 1, house->own_count, "");
    }
    gs_progress_end(&progress);
    return made;
}

static int64_t day_of(int64_t time, const gs_zone *zone) {
    return gs_floor_div(time + (zone ? 60L * gs_zone_offset(zone, time) : 0), GS_DAY);
}

static gs_energy_day day_from_sums(int64_t day, const int64_t *sums, int appliances, int64_t step) {
    const double hours = (double)step / 3600, kwh = hours / 1000 / MILLIWATTS;
    gs_energy_day found = {day * GS_DAY, {(double)sums[STEPS] * hours, (double)sums[MAINS] * kwh}};
    for (int a = 0; a < appliances; a++)
        found.energy.kwh[a] = (double)sums[FIRST_APPLIANCE + a] * kwh;
    return found;
}

gs_house_days gs_sum_days(gs_pool *pool, const gs_fleet_turn *turn, const gs_estimates *made,
                          const gs_zone *zone) {
    GS_SCRATCH(scratch);
    zone = turn->universal ? zone : NULL;
    const gs_span_point *end = made->points + made->count * made->appliances;
    // No zone is a day or more from UTC.
    int64_t first = made->count ? day_of(made->points->time, NULL) - 1 : INT32_MAX;
    gs_min_i64(turn->team, &first, 1);
    const int64_t days =
        gs_largest(turn->team, made->count ? day_of(end[-1].time, NULL) + 2 - first : 0);
    const int64_t width = FIRST_APPLIANCE + made->appliances;
    int64_t *sums = GS_NEW(scratch, int64_t, days * width);
    for (const gs_span_point *point = made->points; point < end; point += made->appliances) {
        if (isnan(point->mains))
            continue;
        int64_t *of_day = sums + (day_of(point->time, zone) - first) * width;
        of_day[STEPS]++;
        of_day[MAINS] += llrint((double)point->mains * MILLIWATTS);
        for (int a = 0; a < made->appliances; a++)
            of_day[FIRST_APPLIANCE + a] += llrint((double)point[a].estimate.watts * MILLIWATTS);
    }
    gs_sum_i64(turn->team, sums, days * width);
    gs_house_days found = {GS_NEW(pool, gs_energy_day, days)};
    for (int64_t day = 0; turn->team->rank == 0 && day < days; day++)
        if (sums[day * width + STEPS])
            found.days[found.count++] = day_from_sums(first + day, sums + day * width,
                                                      made->appliances, turn->house.request.step);
    return found;
}
