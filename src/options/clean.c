#include "src/options/clean.h"

#define AT(member) offsetof(gs_clean_options, member)

const gs_option gs_clean_option_table[] = {
    {"min-readings", GS_INT, AT(min_readings), "N", NULL, 1, 1e6,
     "list meters with fewer readings as 'not enough data' (default: two weeks' worth, or a "
     "quarter of a short period)"},
    {"max-missing", GS_REAL, AT(max_missing), "SHARE", "1", 0, 1,
     "leave meters that lack more than this share of readings out of training"},
    {"max-step-missing", GS_REAL, AT(max_step_missing), "SHARE", "1", 0, 1,
     "ignore the dates that more than this share of the meters lack"},
    {"use-days", GS_CHOICE, AT(days), "all|working", "all",
     .help = "'working' ignores Saturdays and Sundays"},
    {"category", GS_TEXT, AT(category), "NAME,...", "residential",
     .help = "with --categories, train only on meters of these"},
    {"outliers", GS_CHOICE, AT(outliers), "keep|drop|repair", "keep",
     .help = "make negative and three-sigma readings missing, or give them their neighbours' mean"},
    {"fill", GS_CHOICE, AT(fill), "none|linear|average|newton|lagrange", "none",
     .help = "how to fill gaps"},
    {"fill-neighbours", GS_INT, AT(fill_neighbours), "N", NULL, 1, GS_MOST_NEIGHBOURS,
     "steps that filling looks at on each side (default 5; newton 2)"},
    {"meter-scaling", GS_CHOICE, AT(meter_scaling), "none|minmax", "none",
     .help = "scale each meter to its own range, which loses its level"},
    {"statistics", GS_INT, AT(statistics), "N", "6", 1, 8,
     "how many statistics of each year, quarter and month 'stats' takes"},
    {"indicator-days", GS_INT, AT(indicator_days), "M", "5", 1, 100,
     "days that an indicator looks at on each side of a day"},
    {"loss-rise", GS_REAL, AT(loss_rise), "RATE", "0.01", 0, 1,
     "the rise in an area's loss rate that sets the line-loss indicator"},
    {"alarm-types", GS_TEXT, AT(alarm_types), "NAME,...",
     .help = "count only these types of alarm (default: all)"},
    {"usual-alarms", GS_REAL, AT(usual_alarms), "N", "0", 0, 1e6,
     "count only the alarms in a window beyond this many"},
    {0},
};
