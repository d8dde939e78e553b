// From the user's paths to stretches: read, tidy by days, settle the grid, and share out.
#include "mpi/comm/exchange.h"
#include "mpi/nilm/intake.h"
#include "src/nilm/metering.h"
#include "src/page/figure.h"

#include <inttypes.h>

// On a finer grid, a window would span too little of most activations.
enum { LEAST_USUAL_STEP = 6 };
// However far apart readings are, fewer equal ones in a row may be chance.
enum { LEAST_STUCK_READINGS = 30 };
// No house stays below this, but one whose kilowatts are taken for watts does.
static const float LEAST_PEAK_WATTS = 25;

gs_status gs_intake_read(gs_intake *intake, const char *const *paths, int count) {
    GS_SCRATCH(scratch);
    gs_job *job = intake->job;
    GS_TRY(gs_period_parse(&intake->options->text, &intake->period, &job->error));
    if (intake->options->text.cumulative && intake->options->text.not_cumulative)
        return GS_FAIL_USAGE(&job->error, "give --cumulative or --not-cumulative, but not both");
    const char *column = intake->options->appliance_column;
    if (column && intake->appliances->count > 1)
        return GS_FAIL_USAGE(&job->error, "--appliance-column can stand for only one appliance");
    if (column)
        intake->appliances->items[0] = column;
    intake->appliance_names = GS_NEW(intake->lasting, gs_text, count);
    const char **tables = GS_NEW(scratch, const char *, count);
    const char **folders = GS_NEW(scratch, const char *, count);
    for (int i = 0; i < count; i++) {
        intake->appliance_names[i].pool = intake->lasting;
        const bool folder =
            gs_any(job->comm, job->comm->rank == 0 && gs_is_channel_folder(paths[i]));
        (folder ? folders : tables)[i] = paths[i];
    }
    GS_TRY(gs_read_csv_houses(intake, tables, count));
    return gs_read_channel_houses(intake, folders, count);
}

// Readings that need their neighbours visit one rank for each house, and return as power.
static void convert_metering(gs_intake *intake, gs_metering_doubts *doubts) {
    GS_SCRATCH(scratch);
    gs_comm *comm = intake->job->comm;
    gs_power_list *held = &intake->held, leaving = {0}, arrived = {0};
    int64_t kept = 0;
    for (int64_t i = 0; i < held->count; i++)
        if (gs_needs_neighbours(&held->items[i]))
            *gs_power_list_add(scratch, &leaving) = held->items[i];
        else
            held->items[kept++] = held->items[i];
    held->count = kept;
    int *ranks = GS_NEW(scratch, int, leaving.count);
    for (int64_t i = 0; i < leaving.count; i++)
        ranks[i] = gs_owner(comm, gs_draw(leaving.items[i].source, leaving.items[i].home));
    gs_power_send(scratch, comm, &leaving, ranks, &arrived);
    arrived.count = gs_metering_to_power(arrived.items, arrived.count, &intake->quirks, doubts);
    gs_intake_hold(intake, &arrived);
}

// Null if there is none.
static const char *find_misreading(const gs_metering_doubts *doubts, bool not_cumulative) {
    if (2 * doubts->registers_like_use > doubts->registers)
        return "its mains fall about as often as they rise, so they are no register; drop "
               "--cumulative, or give --not-cumulative if their column is named as one";
    if (doubts->rising > doubts->not_rising && !not_cumulative)
        return "its mains only rise, as a register does; give --cumulative, or --not-cumulative "
               "if they really are use";
    if (doubts->ends_in_doubt)
        return "its times run from just after midnight to midnight, as if each marked the end of "
               "its interval; if so, give --stamps end, and else --stamps start";
    return NULL;
}

// Leaves the readings sorted and in watts.
static gs_status convert(gs_intake *intake, gs_house_request request) {
    GS_SCRATCH(scratch);
    gs_job *job = intake->job;
    gs_metering_doubts *doubts = GS_NEW(scratch, gs_metering_doubts, request.path_count);
    convert_metering(intake, doubts);
    gs_sort_power(intake->held.items, intake->held.count);
    gs_count_rising_days(intake->held.items, intake->held.count, doubts);
    gs_sum_i64(job->comm, (int64_t *)doubts, (int64_t)request.path_count * GS_METERING_DOUBTS);
    for (int i = 0; i < request.path_count; i++) {
        const char *complaint = find_misreading(&doubts[i], intake->options->text.not_cumulative);
        if (complaint)
            return GS_FAIL(&job->error, "%s: %s", request.paths[i], complaint);
    }
    return GS_OK;
}

static gs_status check_mains(gs_job *job, const gs_power_list *held, gs_house_request request) {
    GS_SCRATCH(scratch);
    double *peak = GS_NEW(scratch, double, request.path_count);
    for (const gs_power *reading = held->items; reading < held->items + held->count; reading++)
        if (reading->signal == GS_MAINS && reading->value > peak[reading->source])
            peak[reading->source] = reading->value;
    gs_max_f64(job->comm, peak, request.path_count);
    for (int i = 0; i < request.path_count; i++) {
        if (peak[i] == 0)
            return GS_FAIL(&job->error,
                           "%s: it has no readings of the mains above zero that lie at most an "
                           "hour apart, or none within --from, --to and --home",
                           request.paths[i]);
        if (peak[i] < LEAST_PEAK_WATTS)
            return GS_FAIL(&job->error,
                           "%s: its mains never pass %g W; if they are in kilowatts, end the "
                           "columns' names with (kW), or give --unit kW or kWh",
                           request.paths[i], peak[i]);
    }
    return GS_OK;
}

// Also settles the intake's interval and the request's step.
static gs_status tidy(gs_intake *intake, gs_house_request *request) {
    GS_SCRATCH(scratch);
    gs_job *job = intake->job;
    gs_quirks *quirks = &intake->quirks;
    gs_intervals *intervals = GS_NEW(scratch, gs_intervals, GS_SIGNAL_KINDS);
    intake->held.count = gs_tidy_power(intake->held.items, intake->held.count,
                                       intake->options->most_watts, quirks, intervals);
    gs_sum_i64(job->comm, (int64_t *)quirks, GS_QUIRKS);
    for (int signal = 0; signal < GS_SIGNAL_KINDS; signal++)
        gs_sum_i64(job->comm, intervals[signal].count, GS_COUNT(intervals->count));
    GS_TRY(check_mains(job, &intake->held, *request));
    intake->interval = gs_median_interval(&intervals[GS_MAINS]);
    const int64_t sparser = gs_max(intake->interval, gs_median_interval(&intervals[GS_APPLIANCE]));
    request->step = request->step ? request->step : gs_max(sparser, LEAST_USUAL_STEP);
    const char *culprit = request->path_count == 1 ? request->paths[0] : "the houses";
    if (!intake->interval)
        return GS_FAIL(&job->error, "%s: no two readings of the mains lie within an hour", culprit);
    if (intake->interval > 1 && 4 * quirks->conflicting > quirks->readings)
        return GS_FAIL(&job->error,
                       "%s: %s readings differ from another of the same time; give each house a "
                       "path of its own or name its column with --id-column, choose one channel "
                       "with --where, and write times with their seconds",
                       culprit, gs_amount((double)quirks->conflicting).text);
    return GS_OK;
}

static void drop_stuck_mains(const gs_intake *intake, gs_houses *houses) {
    const double hours = intake->options->stuck_hours;
    const int64_t step = houses->request.step;
    const int64_t seconds =
        gs_max((int64_t)(3600 * hours), LEAST_STUCK_READINGS * gs_max(intake->interval, step));
    int64_t dropped = 0;
    for (int64_t i = 0; hours > 0 && i < houses->own_count; i++)
        dropped += gs_stretch_drop_stuck(&houses->own[i], gs_ceil_div(seconds, step));
    houses->quirks.stuck = gs_total(intake->job->comm, dropped);
}

void gs_houses_describe(const gs_job *job, const gs_houses *houses) {
    const int64_t interval = houses->interval;
    const gs_quirks *quirks = &houses->quirks;
    gs_say(job,
           "%" PRId64 " house%s, %s readings about %" PRId64 " s apart, on a grid of %" PRId64 " s",
           houses->house_count, houses->house_count == 1 ? "" : "s",
           gs_amount((double)quirks->readings).text, interval, houses->request.step);
    const struct {
        int64_t count;
        const char *what;
    } notes[] = {
        {quirks->unsorted, "unsorted rows, put in order"},
        {quirks->repeated, "repeated times, averaged"},
        {quirks->clock_changes, "clock changes, whose doubled hour is left out"},
        {quirks->outages, "outages, such as mains of zero watts, left out"},
        {quirks->spikes, "spikes above --most-watts, dropped"},
        {quirks->stuck, "steps with the mains stuck on one value (--stuck-hours), left out"}};
    for (int i = 0; i < GS_COUNT(notes); i++)
        if (notes[i].count)
            gs_say(job, "  %s: %s", notes[i].what, gs_amount((double)notes[i].count).text);
    if (gs_houses_are_blurred(houses))
        gs_say(job, "  these readings are far coarser than the grid, which blurs every switching");
}

gs_status gs_intake_settle(gs_intake *intake, gs_pool *pool, gs_house_request request,
                           gs_houses *houses) {
    GS_TRY(convert(intake, request));
    GS_TRY(tidy(intake, &request));
    *houses = (gs_houses){request, intake->quirks, intake->interval,
                          gs_any(intake->job->comm, intake->zoned),
                          .appliance_names = intake->appliance_names};
    gs_intake_lay_out(intake, pool, houses);
    drop_stuck_mains(intake, houses);
    return GS_OK;
}

gs_status gs_houses_load(gs_job *job, gs_pool *pool, const gs_houses_options *options,
                         gs_house_request request, gs_houses *houses) {
    GS_TIMED(job, GS_PHASE_READ);
    GS_SCRATCH(scratch);
    gs_intake intake = {job, scratch, pool, options, &request.appliances};
    GS_TRY(gs_intake_read(&intake, request.paths, request.path_count));
    GS_TRY(gs_intake_settle(&intake, pool, request, houses));
    gs_houses_describe(job, houses);
    return GS_OK;
}
