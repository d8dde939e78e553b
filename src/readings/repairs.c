#include "src/readings/repairs.h"

#include "src/readings/steps.h"
#include "src/schema/names.h"

#include <math.h>

const gs_repair_title gs_repair_titles[GS_REPAIR_KINDS] = {
    [GS_ERROR_CODES] = {"error_codes",
                        "reading(s) are error codes, such as 999999, and count as missing"},
    [GS_ROLLOVERS] = {"rollovers", "time(s) a register rolled over, and the use is counted"},
    [GS_REGISTER_JUMPS] = {"register_jumps",
                           "step(s) are missing, since a register was replaced or misread"},
    [GS_STRAY_DATES] = {"stray_dates", "reading(s) lie far from the other dates, and are not used"},
    [GS_PARTIAL_STEPS] = {"partial_steps", "step(s) lack up to a tenth, and are scaled up"},
    [GS_EXACT_REPEATS] = {"exact_repeats", "reading(s) repeat another exactly, and count once"},
    [GS_REPEATED_HOURS] = {"repeated_hours",
                           "reading(s) share the hour that clocks repeat, and both count"},
    [GS_SPREAD_READINGS] = {"spread_readings", "reading(s) are spread over several steps"},
    [GS_OPEN_BILLS] = {"open_bills", "bill(s) lack a start or an end, and are not used"},
    [GS_SUMMED_ROWS] = {"summed_rows", "reading(s) are added to another by --repeats sum"},
    [GS_REPLACED_ROWS] = {"replaced_rows", "reading(s) are replaced by a later row"},
    [GS_ROWS_LEFT_OUT] = {"rows_left_out", "row(s) are left out, by --where or as other channels"},
    [GS_MARKED_MISSING] = {"marked_missing", "reading(s) are marked as missing"},
    [GS_IMPOSSIBLE_TIMES] = {"impossible_times",
                             "reading(s) lie beyond the end of their day, and are not used"},
    [GS_UNJOINED_METERS] =
        {"unjoined_meters",
         "meter(s) lack the use between two files, since one file keeps no registers or dates of "
         "bills; start the later export one reading earlier"},
};

gs_status gs_repairs_parse(const char *allowed, gs_repairs *repairs, gs_error *error) {
    *repairs = (gs_repairs){0};
    if (!allowed || !strcmp(allowed, "all"))
        return GS_OK;
    int listed = 1, known = 0;
    for (const char *at = allowed; *at; at++)
        listed += *at == ',';
    for (gs_repair kind = GS_ERROR_CODES; kind <= GS_PARTIAL_STEPS; kind++) {
        const bool wanted = gs_name_is_listed(gs_cell_of(gs_repair_titles[kind].name), allowed);
        repairs->forbidden |= (unsigned)!wanted << kind;
        known += wanted;
    }
    if (known == listed || !strcmp(allowed, "none"))
        return GS_OK;
    return GS_FAIL_USAGE(error,
                         "--repairs takes all, none, or some of error-codes, rollovers, "
                         "register-jumps, stray-dates and partial-steps, not '%s'",
                         allowed);
}

double gs_repair_step(gs_repairs *repairs, double sum, int64_t observed, int64_t expected) {
    if (observed >= expected)
        return sum;
    const double whole =
        gs_may_repair(repairs, GS_PARTIAL_STEPS) ? gs_whole_step(sum, observed, expected) : NAN;
    repairs->count[GS_PARTIAL_STEPS] += !isnan(whole);
    return whole;
}
