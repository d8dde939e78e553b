#include "src/readings/stamps.h"

#include "src/readings/clocks.h"
#include "src/readings/steps.h"
#include "src/readings/timeline.h"

static void note_offset(const gs_time_rules *rules, gs_moment *moment, gs_form *form) {
    if (rules->zone && moment->has_clock && !moment->has_offset)
        moment->offset_minutes = gs_zone_showings(rules->zone, moment->time).first;
    form->offset = (int16_t)moment->offset_minutes;
    form->flags |= moment->has_offset ? GS_OFFSET_WRITTEN : 0;
}

// An interval that ends as the clocks change ran on the old clock. Without an offset, a time that
// the clocks repeat does not show whether it is such an end.
static void put_end_on_its_clock(const gs_zone *zone, gs_moment *end) {
    const gs_showings showings = gs_zone_showings(zone, end->time);
    if (end->has_offset || showings.first == showings.second)
        gs_move_to_clock(end, gs_zone_offset(zone, end->time - 60 * end->offset_minutes - 1));
}

int64_t gs_read_stamp(const gs_time_rules *rules, gs_moment stamp, gs_form *form) {
    form->stamps = stamp.whole_month ? GS_UNSAID_STAMPS : rules->stamps;
    form->flags |= rules->cumulative && stamp.has_clock ? GS_CLOCK_WRITTEN : 0;
    note_offset(rules, &stamp, form);
    if (form->stamps != GS_END_STAMPS || rules->cumulative)
        return stamp.time;
    if (stamp.has_clock && rules->zone)
        put_end_on_its_clock(rules->zone, &stamp);
    form->offset = (int16_t)stamp.offset_minutes;
    return stamp.time + (!stamp.has_clock && rules->inclusive_end_dates ? GS_DAY : 0);
}

// The first moment after the interval: 00:59 and 00:59:59 mean 01:00.
static int64_t exclusive_end(const gs_time_rules *rules, int64_t start, gs_moment end) {
    enum { FIVE_MINUTES = 5 * GS_MINUTE };
    if (end.has_clock) {
        if (end.time % GS_MINUTE == GS_MINUTE - 1 && start % GS_MINUTE == 0)
            return end.time + 1;
        const bool just_short =
            end.time % FIVE_MINUTES == 4 * GS_MINUTE && start % FIVE_MINUTES == 0;
        return end.time + (just_short ? GS_MINUTE : 0);
    }
    if (!rules->inclusive_end_dates && end.time != start)
        return end.time;
    const gs_date day = gs_time_date(end.time);
    return end.whole_month ? gs_date_time((gs_date){day.year, day.month + 1, 1})
                           : end.time + GS_DAY;
}

// By how many seconds the clocks were set forward between two moments of a short interval.
static int64_t clock_change(const gs_time_rules *rules, const gs_moment *start,
                            const gs_moment *end) {
    if (start->has_offset && end->has_offset)
        return GS_MINUTE * (end->offset_minutes - start->offset_minutes);
    if (!rules->zone)
        return end->time <= start->time && gs_clocks_may_go_back(start->time) ? -GS_HOUR : 0;
    const gs_showings at_start = gs_zone_showings(rules->zone, start->time);
    if (end->time <= start->time)
        return at_start.first > at_start.second ? GS_MINUTE * (at_start.second - at_start.first)
                                                : 0;
    const int after = gs_zone_showings(rules->zone, end->time).first;
    return after > at_start.first ? GS_MINUTE * (after - at_start.first) : 0;
}

// An interval of up to an hour lasts as long as it really did, so that it lies within one showing
// of the clock. A longer one lasts as long as the clock shows, so that a day is a day.
int64_t gs_read_interval(const gs_time_rules *rules, gs_moment start, gs_moment end,
                         bool end_is_clock, gs_form *form) {
    end.time += end_is_clock ? start.time - start.time % GS_DAY : 0;
    end.time = exclusive_end(rules, start.time, end);
    int64_t seconds = end.time - start.time;
    const int64_t elapsed = seconds - clock_change(rules, &start, &end);
    if (elapsed > 0 && elapsed <= GS_HOUR)
        seconds = elapsed;
    else if (end_is_clock && seconds <= 0)
        seconds += GS_DAY, end.time += GS_DAY;
    if (seconds <= 0 || seconds > GS_LONGEST_READING)
        return -1;
    if (rules->cumulative) {
        end.has_clock = true;
        end.whole_month = false;
        gs_time_rules at_end = *rules;
        at_end.stamps = GS_END_STAMPS;
        return gs_read_stamp(&at_end, end, form);
    }
    form->seconds = (uint32_t)seconds;
    form->stamps = GS_START_STAMPS;
    note_offset(rules, &start, form);
    return start.time;
}

static int64_t instant_of_midnight(const gs_zone *zone, int64_t midnight) {
    return midnight - GS_MINUTE * gs_zone_showings(zone, midnight).first;
}

int64_t gs_length_of_day(const gs_zone *zone, int64_t midnight) {
    return zone ? instant_of_midnight(zone, midnight + GS_DAY) - instant_of_midnight(zone, midnight)
                : GS_DAY;
}

gs_moment gs_moment_into_day(const gs_zone *zone, int64_t midnight, int64_t seconds) {
    const int64_t instant = instant_of_midnight(zone, midnight) + seconds;
    const int offset = gs_zone_offset(zone, instant);
    return (gs_moment){.time = instant + GS_MINUTE * offset,
                       .offset_minutes = offset,
                       .has_clock = true,
                       .has_offset = true};
}
