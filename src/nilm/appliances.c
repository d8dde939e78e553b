#include "src/nilm/appliances.h"

#include "src/base/numeric.h"
#include "src/schema/names.h"

enum { FRIDGE, WASHING_MACHINE, DISHWASHER, MICROWAVE, KETTLE, REFIT_KINDS };
enum { REFIT_HOUSES = 21, NO_MATCH = INT32_MAX, NUMBERED = 1000 };
static const double OTHER_ON_WATTS = 20;

static const struct {
    const char *name, *synonyms;
    double on_watts;
    int64_t run_seconds; // a longer step dilutes a run of the appliance; 0 if none does
} KINDS[] = {
    [FRIDGE] = {"fridge", "fridge|refrigerator|fridgefreezer", 50},
    [WASHING_MACHINE] = {"washing_machine", "washingmachine|washer|clotheswasher|washerdryer", 20},
    [DISHWASHER] = {"dishwasher", "dishwasher|dishwaser", 10}, // the second as REDD spells it
    [MICROWAVE] = {"microwave", "microwave", 200, 180},
    [KETTLE] = {"kettle", "kettle", 2000, 60},
    {"air_conditioner", "airconditioner|airconditioning|aircon|air|ac", 100},
    {"mains", GS_MAINS_NAMES, OTHER_ON_WATTS},
};

// For each house, a digit for each kind: the number of its plug. It is 0 where there is none, or
// where the data set's editions disagree.
static const char *const REFIT_PLUGS[REFIT_HOUSES + 1] = {
    "00000", "15600", "12358", "26589", "14089", "13478", "02367", "15609",
    "14089", "13467", "45680", "13467", "10000", "03489", "00000", "13470",
    "15600", "24078", "15690", "12045", "14589", "13400"};

static int kind_of(const char *name) {
    for (int kind = 0; kind < GS_COUNT(KINDS); kind++)
        if (gs_name_among(gs_cell_of(name), KINDS[kind].synonyms) >= 0)
            return kind;
    return -1;
}

// Returns 0 for the same name, 1 or more for a synonym (the best first), or NO_MATCH.
static int64_t plain_match(const char *name, const char *wanted) {
    if (gs_same_name(name, wanted))
        return 0;
    const int kind = kind_of(wanted);
    const int synonym = kind < 0 ? -1 : gs_name_among(gs_cell_of(name), KINDS[kind].synonyms);
    return synonym < 0 ? NO_MATCH : 1 + synonym;
}

static int64_t match(const char *name, const char *wanted) {
    GS_SCRATCH(scratch);
    const gs_cell stem = {name, (int64_t)strlen(name) - 1};
    const int64_t plain = plain_match(name, wanted);
    if (stem.size < 1 || !gs_is_digit(name[stem.size]) || gs_is_digit(name[stem.size - 1]))
        return plain;
    return gs_min(plain, NUMBERED + plain_match(gs_cell_copy(scratch, stem), wanted));
}

gs_channels gs_find_channels(const char *const *names, int64_t count, const char *wanted) {
    gs_channels found = {0};
    int64_t best = NO_MATCH - 1;
    for (int64_t i = 0; i < count; i++) {
        const int64_t quality = match(names[i], wanted);
        if (quality < best)
            best = quality, found.count = 0;
        if (quality == best && found.count < GS_MOST_PARTS)
            found.at[found.count++] = i;
    }
    return found;
}

double gs_usual_on_watts(const char *appliance, int64_t step) {
    for (int kind = 0; kind < GS_COUNT(KINDS); kind++) {
        const int64_t run = KINDS[kind].run_seconds ? gs_min(KINDS[kind].run_seconds, step) : step;
        if (match(appliance, KINDS[kind].name) != NO_MATCH)
            return KINDS[kind].on_watts * (double)run / (double)step;
    }
    return OTHER_ON_WATTS;
}

bool gs_same_appliance(const char *left, const char *right) {
    return plain_match(left, right) != NO_MATCH;
}

const char *gs_refit_appliance(int house, int plug) {
    for (int kind = 0; kind < REFIT_KINDS && house >= 1 && house <= REFIT_HOUSES; kind++)
        if (plug > 0 && REFIT_PLUGS[house][kind] - '0' == plug)
            return KINDS[kind].name;
    return NULL;
}
