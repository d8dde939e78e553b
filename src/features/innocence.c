#include "src/features/innocence.h"

#include "src/base/numeric.h"
#include "src/features/arrays.h"
#include "src/features/extractor.h"
#include "src/features/sorted_sample.h"

static const struct {
    const char *name;
    double discount;
    const char *before_date, *after_date;
} CAUSES[GS_INNOCENT_CAUSES] = {
    [GS_NO_CAUSE] = {"none", 1},
    [GS_SOLAR] = {"solar", 0.02, "solar panels since about ", " explain a fall in use"},
    [GS_NEW_TENANT] = {"new_tenant", 0.03, "use began again on ",
                       " after the place stood empty: may be a new tenant"},
    [GS_PAST_ABSENCE] = {"past_absence", 0.05, "use was back to normal from ",
                         ": may have been a long absence"},
    [GS_STANDING_EMPTY] = {"standing_empty", 0.15, "low and even use since ", ": may be vacant"},
    [GS_MOVED_OUT] = {"moved_out", 0.02, "the tenant moved out on ", ""},
    [GS_FOUND_HONEST] = {"found_honest", 0.1, "no theft was found on ",
                         ", and use has not fallen since"},
    [GS_NEW_HISTORY] = {"new_history", 0.1, "a new tenant or meter came on ",
                        ", and use has not fallen since"},
    [GS_SUMMER_FALL] = {"summer_fall", 0.15, "use fell in the summer from ",
                        ", but far less in the winter: may be solar panels"},
};

// An empty home uses at most this share of the meter's mean, for at least this many days.
static const float EMPTY_USE = 0.25f;
enum { FEWEST_EMPTY_DAYS = 21 };
// Its use changes from step to step by at most this share of what is usual for the meter.
static const float EMPTY_ROUGHNESS = 0.45f;
// Use below this share of an earlier level has fallen again, and an old cause does not explain it.
static const float FRESH_FALL = 0.62f;
// A negative reading smaller than this share of the usual use is a correction, not an export.
static const float LEAST_EXPORT = 0.03f;
// Panels leave at least this share of the use on a winter's highest days.
static const float DULL_DAYS_KEEP = 0.46f;
enum { LONGEST_SPAN = 121 }; // of a season, in steps

typedef struct {
    const gs_columns *history;
    const float *use, *log_season;
    int64_t first, end, month;
} series;

// Mean use between two steps, in a usual season. NaN without readings.
static float level_between(const series *meter, int64_t first, int64_t end) {
    float used = 0, usual = 0;
    for (int64_t t = gs_max(first, meter->first); t < gs_min(end, meter->end); t++)
        if (!isnan(meter->use[t])) {
            used += meter->use[t];
            usual += meter->log_season ? expf(meter->log_season[t]) : 1;
        }
    return gs_ratio(used, usual);
}

// Without the season, only a deeper fall can be told from a summer.
static float fresh_fall(const series *meter) {
    return meter->log_season ? FRESH_FALL : 0.45f;
}

// Whether the latest month lies far below the use between two steps.
static bool has_fallen_since(const series *meter, int64_t first, int64_t end) {
    const float now = level_between(meter, gs_max(meter->end - meter->month, first), meter->end);
    return now < fresh_fall(meter) * level_between(meter, first, end);
}

// A cause explains only the fall that follows it. This finds one in the two months before `step`.
static bool had_fallen_before(const series *meter, int64_t step) {
    const int64_t lately = step - 2 * meter->month;
    if (lately - meter->first < 2 * meter->month)
        return false;
    const float limit = fresh_fall(meter) * level_between(meter, meter->first, lately);
    return level_between(meter, lately, step) < limit &&
           level_between(meter, meter->end - meter->month, meter->end) < limit;
}

// The four months around a solstice, as steps.
typedef struct {
    int64_t first, end;
} season_span;

// The latest that began at least six weeks before `end`. It is June's if `june` is 1.
static season_span solstice_span(const series *meter, int64_t end, int june) {
    const int64_t year = (int64_t)(365.25 * GS_DAY), half_span = 60 * GS_DAY;
    const int64_t origin = -10 * GS_DAY + june * year / 2 - half_span;
    const int64_t latest = gs_step_time(meter->history, end) - 6 * GS_WEEK;
    const int64_t start = origin + gs_floor_div(latest - origin, year) * year;
    return (season_span){
        gs_clamp(gs_step_at(meter->history, start), meter->first, end),
        gs_clamp(gs_step_at(meter->history, start + 2 * half_span), meter->first, end)};
}

// NaN with less than a month of readings.
static float mean_in(const series *meter, season_span span) {
    const int64_t first = gs_max(span.first, meter->first),
                  count = gs_min(span.end, meter->end) - first;
    if (count < meter->month)
        return NAN;
    const gs_observed_sum read = gs_sum_observed(meter->use + first, count);
    return read.count < meter->month ? NAN : gs_observed_mean(read);
}

// Mean use at this time of the three years before.
static float usual_in(const series *meter, season_span span) {
    const int64_t year = gs_steps_in(meter->history, GS_YEAR);
    float sum = 0, years = 0;
    for (int64_t back = year; year && back <= 3 * year; back += year) {
        const float mean = mean_in(meter, (season_span){span.first - back, span.end - back});
        if (!isnan(mean))
            sum += mean, years++;
    }
    return gs_ratio(sum, years);
}

// A meter that counts only import shows panels as a summer that fell far deeper than the winter
// after it. The hemisphere is not known, so the summer is the half in which the home used less:
// a fall in the half in which it used more is as likely a bypass for the heating or the cooling.
static gs_explanation find_summer_fall(const series *meter) {
    for (int june = 0; june < 2; june++) {
        const season_span winter = solstice_span(meter, meter->end, !june),
                          summer = solstice_span(meter, winter.first, june);
        const float usual_winter = usual_in(meter, winter),
                    winter_kept = mean_in(meter, winter) / usual_winter;
        if (!(winter_kept > 0.4f && usual_in(meter, summer) < usual_winter))
            continue;
        // The panels may have gone up at any time of that summer.
        for (int64_t t = summer.first; t <= summer.end - meter->month; t += meter->month) {
            const season_span part = {t, t + 2 * meter->month};
            if (mean_in(meter, part) < 0.4f * fminf(winter_kept, 1) * usual_in(meter, part))
                return (gs_explanation){GS_SUMMER_FALL, t};
        }
    }
    return (gs_explanation){GS_NO_CAUSE};
}

// The use that a tenth of a span's readings exceed. NaN with less than a month of them.
static float high_use_in(const series *meter, season_span span) {
    float observed[LONGEST_SPAN];
    const int64_t first = gs_max(span.first, meter->first);
    const int64_t count =
        gs_copy_observed(meter->use + first, gs_clamp(span.end - first, 0, LONGEST_SPAN), observed);
    gs_sorted_sample sorted;
    gs_sort_sample(observed, count, &sorted);
    return count < meter->month ? NAN : gs_quantile(&sorted, 0.9f);
}

// Panels give next to nothing on a dull day, so they leave the highest days of a winter nearly as
// they were. Where they export even then, nothing can be told.
static bool hides_another_fall(const series *meter, int64_t installed) {
    const season_span spans[] = {solstice_span(meter, meter->end, 0),
                                 solstice_span(meter, meter->end, 1)};
    const season_span winter = spans[mean_in(meter, spans[1]) > mean_in(meter, spans[0])];
    const int64_t year = gs_steps_in(meter->history, GS_YEAR), steps = winter.end - winter.first;
    if (4 * gs_array_count_below(meter->use + winter.first, steps, 0) >=
        gs_count_observed(meter->use + winter.first, steps))
        return false;
    const float high = high_use_in(meter, winter);
    const float earlier = mean_in(
        meter, (season_span){meter->first, gs_min(meter->first + 6 * meter->month, installed)});
    return high < 0.5f * earlier ||
           (gs_step_seconds(meter->history) == GS_DAY &&
            high < DULL_DAYS_KEEP *
                       high_use_in(meter, (season_span){winter.first - year, winter.end - year}));
}

// A meter that was turned round runs backwards about as fast as it ran forwards. If it is turned to
// and fro, its readings jump across zero, where those of a home with panels pass through it.
static bool is_reversed(const series *meter, int64_t first_export, int64_t exporting) {
    const float *use = meter->use + first_export;
    const int64_t steps = meter->end - first_export;
    int64_t importing = 0, observed = 0;
    float size = 0;
    for (int64_t t = 0; t < steps; t++)
        if (!isnan(use[t]))
            importing += use[t] > 0, size += fabsf(use[t]), observed++;
    if (importing) {
        const float small = 0.3f * size / (float)observed;
        const int64_t near_zero =
            gs_array_count_below(use, steps, small) - gs_array_count_below(use, steps, -small);
        return 10 * (near_zero + 1) <= gs_min(importing, exporting);
    }
    const float pace = -level_between(meter, first_export, first_export + meter->month) /
                       level_between(meter, first_export - meter->month, first_export);
    return exporting >= 5 * meter->month ||
           (exporting >= meter->month && pace > 0.7f && pace < 1.4f);
}

static gs_explanation find_solar(const series *meter) {
    const float *use = meter->use + meter->first;
    const int64_t steps = meter->end - meter->first, fewest = gs_max(2, meter->month / 8);
    const float least =
        -LEAST_EXPORT *
        fabsf(gs_observed_mean(gs_sum_observed(use, gs_min(steps, 3 * meter->month))));
    const int64_t exporting = gs_array_count_below(use, steps, least);
    if (exporting < fewest)
        return find_summer_fall(meter);
    int64_t first = meter->first;
    while (!(meter->use[first] < least))
        first++;
    const bool is_theft = is_reversed(meter, first, exporting) || hides_another_fall(meter, first);
    return (gs_explanation){is_theft ? GS_NO_CAUSE : GS_SOLAR, first};
}

// The latest run of steps at which the place looks empty. `first` equals `end` if there is none.
static void find_empty_run(const series *meter, int64_t *first, int64_t *end) {
    const float limit = EMPTY_USE * gs_observed_mean(gs_sum_observed(meter->use + meter->first,
                                                                     meter->end - meter->first));
    const int64_t shortest = gs_max(2, gs_steps_in(meter->history, FEWEST_EMPTY_DAYS * GS_DAY));
    for (*end = meter->end; *end - shortest >= meter->first; *end = *first - 1) {
        // Any run that ends here and is long enough holds this step.
        *first = *end - shortest + 1;
        if (meter->use[*first - 1] > limit)
            continue;
        int64_t low = 0;
        for (*first = *end; *first > meter->first && !(meter->use[*first - 1] > limit); --*first)
            low += !isnan(meter->use[*first - 1]);
        if (low >= shortest && *first > meter->first)
            return;
    }
    *first = *end = meter->first;
}

static gs_explanation find_vacancy(const series *meter) {
    int64_t first, end;
    find_empty_run(meter, &first, &end);
    if (first == end || 4 * gs_array_count_below(meter->use + first, end - first, 0) > end - first)
        return (gs_explanation){GS_NO_CAUSE};
    // A meter that reads nothing at all has no roughness.
    const int64_t earlier = gs_max(meter->first, first - 3 * meter->month);
    const double roughness = gs_roughness(meter->use + first, end - first),
                 usual = gs_roughness(meter->use + earlier, first - earlier);
    const bool has_ended = gs_count_observed(meter->use + end, meter->end - end) > 0;
    if (!has_ended)
        return (gs_explanation){
            roughness > 0 && roughness < EMPTY_ROUGHNESS * usual ? GS_STANDING_EMPTY : GS_NO_CAUSE,
            first};
    // One higher reading does not end a deep theft, and a slowed meter is as rough as it was.
    const double during = gs_mean_of_observed(meter->use + first, end - first),
                 after =
                     gs_mean_of_observed(meter->use + end, gs_min(meter->month, meter->end - end));
    if (roughness > 0.8f * usual || !(after > 2.5 * during) ||
        has_fallen_since(meter, end, end + 2 * meter->month))
        return (gs_explanation){GS_NO_CAUSE};
    const float kept = level_between(meter, end, end + 2 * meter->month) /
                       level_between(meter, first - 2 * meter->month, first);
    if (!(kept > 0.75f && kept < 1.33f))
        return (gs_explanation){GS_NEW_TENANT, end};
    return (gs_explanation){had_fallen_before(meter, first) ? GS_NO_CAUSE : GS_PAST_ABSENCE, end};
}

static gs_explanation find_in_records(const series *meter, gs_records records) {
    const gs_record *out = gs_last_record(records, GS_MOVE_OUT),
                    *in = gs_last_record(records, GS_MOVE_IN);
    const gs_record *solar = gs_last_record(records, GS_SOLAR_PANELS),
                    *visit = gs_last_inspection(records);
    if (out && (!in || in->time < out->time)) {
        const int64_t step = gs_step_at(meter->history, out->time);
        // After a year, or once use is back and has fallen again, the records have missed a tenant.
        const bool is_lived_in = level_between(meter, step, step + 2 * meter->month) >
                                 0.8f * level_between(meter, step - 2 * meter->month, step);
        if (meter->end - step < 12 * meter->month && !is_lived_in &&
            !has_fallen_since(meter, gs_min(step + meter->month, meter->end),
                              meter->end - meter->month))
            return (gs_explanation){GS_MOVED_OUT, step};
    }
    if (solar) {
        const int64_t step = gs_step_at(meter->history, solar->time),
                      year = gs_steps_in(meter->history, GS_YEAR);
        const int64_t then = meter->end - year;
        if ((then - meter->month < step || !has_fallen_since(meter, then - meter->month, then)) &&
            !had_fallen_before(meter, step - meter->month) && !hides_another_fall(meter, step))
            return (gs_explanation){GS_SOLAR, step};
    }
    if (visit && visit->kind == GS_CLEAN_INSPECTION) {
        const int64_t step = gs_step_at(meter->history, visit->time);
        if (step > meter->first &&
            !has_fallen_since(meter, step - meter->month, step + meter->month / 2))
            return (gs_explanation){GS_FOUND_HONEST, step};
    }
    const gs_record *starts[] = {in, gs_last_record(records, GS_METER_SWAP)};
    for (int i = 0; i < GS_COUNT(starts); i++) {
        const int64_t step = starts[i] ? gs_step_at(meter->history, starts[i]->time) : 0;
        if (step > 0 && meter->end - step < 12 * meter->month &&
            !has_fallen_since(meter, step, step + meter->month))
            return (gs_explanation){GS_NEW_HISTORY, step};
    }
    return (gs_explanation){GS_NO_CAUSE};
}

gs_explanation gs_find_explanation(const gs_columns *history, const float *use,
                                   const float *log_season, int64_t first, int64_t end,
                                   gs_records records) {
    if (gs_step_seconds(history) < GS_DAY)
        return (gs_explanation){GS_NO_CAUSE};
    const series meter = {history, use, log_season,
                          first,   end, gs_max(1, gs_steps_in(history, GS_MONTH))};
    gs_explanation found = find_in_records(&meter, records);
    if (end <= first)
        return found;
    if (!found.cause)
        found = find_solar(&meter);
    return found.cause ? found : find_vacancy(&meter);
}

void gs_note_explanation(gs_meter *meter, const gs_columns *history, gs_explanation found) {
    meter->cause = found.cause;
    meter->cause_day =
        found.cause ? (int32_t)gs_floor_div(gs_step_time(history, found.step), GS_DAY) : 0;
}

double gs_usual_discount(gs_innocent_cause cause) {
    return CAUSES[cause].discount;
}

const char *gs_cause_name(gs_innocent_cause cause) {
    return CAUSES[cause].name;
}

const char *gs_explanation_note(gs_pool *pool, gs_innocent_cause cause, const char *date) {
    return cause ? gs_format(pool, "%s%s%s", CAUSES[cause].before_date, date,
                             CAUSES[cause].after_date)
                 : NULL;
}
