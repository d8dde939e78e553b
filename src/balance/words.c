#include "src/balance/words.h"

#include "src/base/text_buffer.h"
#include "src/page/figure.h"

#include <inttypes.h>

// Below a probability of about 5%, the balance is no reason for a visit.
static const float least_log_odds = -3;

const char *const gs_area_verdict_names[GS_AREA_VERDICTS] = {
    "no_supply", "bad_supply",    "suspects", "no_meter_explains",
    "unclear",   "wrong_records", "balanced"};

bool gs_is_suspect(const gs_meter_finding *meter) {
    return meter->log_odds > least_log_odds && meter->hidden_kwh_a_day > 0;
}

const char *gs_date_of_step(gs_pool *pool, const gs_columns *calendar, int64_t step) {
    if (step < 0)
        return NULL;
    return gs_format(pool, "%s", gs_format_time(gs_step_time(calendar, step), false).text);
}

// Estimates do not bear three digits.
static gs_figure rough(double kwh) {
    const double unit = kwh >= 3 ? 1 : kwh >= 0.3 ? 10 : 1000;
    return gs_amount(round(kwh * unit) / unit);
}

// Empty for a step beyond the data.
static const char *word_date(gs_pool *pool, const gs_columns *calendar, const char *preposition,
                             int64_t step) {
    return step > 0 ? gs_format(pool, " %s %s", preposition, gs_date_of_step(pool, calendar, step))
                    : "";
}

const char *gs_loss_reason(gs_pool *pool, const gs_columns *calendar,
                           const gs_meter_finding *meter) {
    if (!gs_is_suspect(meter))
        return NULL;
    if (meter->onset > 0 && meter->end < 0 && meter->fall_kwh_a_day > 0 &&
        meter->loss_rise_kwh_a_day > 0.3f * meter->fall_kwh_a_day)
        return gs_format(
            pool, "its transformer lost %s kWh a day more from %s, when this meter fell by %s",
            rough(meter->loss_rise_kwh_a_day).text, gs_date_of_step(pool, calendar, meter->onset),
            rough(meter->fall_kwh_a_day).text);
    static const char *const links[GS_HIDINGS] = {
        [GS_HIDES_FIXED_SHARE] = "in step with this meter's use",
        [GS_HIDES_VARYING_SHARE] = "in step with this meter's use",
        [GS_HIDES_ABOVE_CAP] = "at the times when this meter is at its highest",
        [GS_HIDES_PART_TIME] = "at the times when this meter reads low",
        [GS_HIDES_EVERYTHING] = "while this meter reads next to nothing"};
    return gs_format(pool, "its transformer lost %s kWh a day%s%s, %s",
                     rough(meter->hidden_kwh_a_day).text,
                     word_date(pool, calendar, "from", meter->onset),
                     word_date(pool, calendar, "until", meter->end), links[meter->hiding]);
}

const char *gs_hiding_reason(gs_pool *pool, const gs_columns *calendar,
                             const gs_meter_finding *meter) {
    if (!gs_is_suspect(meter))
        return NULL;
    static const char *const ways[GS_HIDINGS] = {
        [GS_HIDES_FIXED_SHARE] = "as a fixed share",
        [GS_HIDES_VARYING_SHARE] = "as a share that varies",
        [GS_HIDES_ABOVE_CAP] = "by never reading above a cap",
        [GS_HIDES_PART_TIME] = "by a bypass that is used part of the time",
        [GS_HIDES_EVERYTHING] = "by hardly counting at all"};
    return gs_format(pool, "it seems to hide %s of its use, %s%s",
                     gs_percent(round(meter->hidden_share * 100.0) / 100).text, ways[meter->hiding],
                     meter->onset > 0 ? ""
                                      : gs_format(pool, ", since %s or earlier",
                                                  gs_date_of_step(pool, calendar, 0)));
}

const char *gs_misfiled_note(gs_pool *pool, const char *likely_area) {
    return *likely_area
               ? gs_format(pool,
                           "filed under the wrong transformer: its use shows in the supply of %s",
                           likely_area)
               : "filed under the wrong transformer: its use does not show in this area's supply";
}

// A loss that is beyond doubt, or has the marks of a hook, and of which the meters explain less
// than 70%.
static bool has_loss_beyond_suspects(const gs_area_finding *area) {
    const double rest = area->unexplained_kwh - area->suspects_kwh;
    return rest > 0.005 * area->supplied_kwh && rest > 0.3 * area->unexplained_kwh &&
           (area->hook_probability > 0.5 || rest > 3 * area->uncertainty_kwh);
}

gs_area_verdict gs_area_verdict_of(const gs_area_finding *area, gs_area_counts counts) {
    if (area->supply != GS_SUPPLY_SOUND)
        return area->supply == GS_SUPPLY_ABSENT ? GS_AREA_NO_SUPPLY : GS_AREA_BAD_SUPPLY;
    if (counts.flagged)
        return GS_AREA_SUSPECTS;
    if (has_loss_beyond_suspects(area) ||
        area->unexplained_kwh > 3 * area->uncertainty_kwh + 0.01 * area->supplied_kwh)
        return GS_AREA_NO_METER_EXPLAINS;
    if (area->unexplained_kwh > fmax(area->uncertainty_kwh, 0.01 * area->supplied_kwh))
        return GS_AREA_UNCLEAR;
    return counts.misfiled || counts.arrived ? GS_AREA_WRONG_RECORDS : GS_AREA_BALANCED;
}

static gs_text *next_part(gs_text *note) {
    gs_text_add(note, "%s", note->size ? "; " : "");
    return note;
}

const char *gs_area_note(gs_pool *pool, const gs_area_finding *area, gs_area_counts counts) {
    static const char *const faults[] = {
        [GS_SUPPLY_ABSENT] = "no step has both a supply and readings",
        [GS_SUPPLY_TOO_LOW] = "the meters read more than the supply: check the supply meter, its "
                              "multiplier and the area's records",
        [GS_SUPPLY_TOO_HIGH] = "the supply is a multiple of what the meters read: check the "
                               "supply meter's multiplier and unit",
        [GS_SUPPLY_UNRELATED] = "the supply does not follow what the meters read: the supply meter "
                                "may be stuck, or belong to another transformer",
        [GS_SUPPLY_SHIFTED] = "the supply is one step ahead of the meters or behind them: check "
                              "the supply meter's clock"};
    gs_text note = {.pool = pool};
    const gs_area_verdict verdict = gs_area_verdict_of(area, counts);
    if (area->supply != GS_SUPPLY_SOUND)
        gs_text_add(&note, "%s", faults[area->supply]);
    else if (has_loss_beyond_suspects(area))
        gs_text_add(&note, "no meter explains %s kWh a day: it may be a hook on the line",
                    rough((area->unexplained_kwh - area->suspects_kwh) / area->days).text);
    else if (verdict == GS_AREA_NO_METER_EXPLAINS)
        gs_text_add(&note,
                    "no one meter stands out: it may be any of several, or a hook on the line");
    else if (verdict == GS_AREA_UNCLEAR)
        gs_text_add(&note, "it loses more than is usual, but that may be technical loss or chance");
    if (counts.misfiled)
        gs_text_add(next_part(&note),
                    "%" PRId64 " meter(s) filed here seem to hang on another transformer",
                    counts.misfiled);
    if (counts.arrived)
        gs_text_add(next_part(&note), "it seems to feed %" PRId64 " meter(s) filed elsewhere",
                    counts.arrived);
    if (counts.unread)
        gs_text_add(next_part(&note),
                    "%" PRId64 " listed meter(s) have no readings, and count as loss",
                    counts.unread);
    return note.bytes;
}

const char *gs_area_summary(gs_pool *pool, const gs_area_finding *area, gs_area_counts counts) {
    static const char *const summaries[GS_AREA_VERDICTS] = {
        [GS_AREA_NO_SUPPLY] = "no supply",
        [GS_AREA_BAD_SUPPLY] = "the supply cannot be right",
        [GS_AREA_NO_METER_EXPLAINS] = "no meter explains it",
        [GS_AREA_UNCLEAR] = "too noisy to tell",
        [GS_AREA_WRONG_RECORDS] = "wrong records",
        [GS_AREA_BALANCED] = "balanced"};
    const gs_area_verdict verdict = gs_area_verdict_of(area, counts);
    if (verdict != GS_AREA_SUSPECTS)
        return summaries[verdict];
    return gs_format(pool, "%" PRId64 " suspect%s%s", counts.flagged, counts.flagged > 1 ? "s" : "",
                     has_loss_beyond_suspects(area) ? ", and more that no meter explains" : "");
}
