// The energy balance of one area: how much of its loss is technical, and who explains the rest.
#pragma once

#include "src/balance/area.h"
#include "src/balance/priors.h"

enum { GS_PROBES = 2 };

// The caller gives the arrays. All but `meters` may be null.
typedef struct {
    gs_area_finding area;
    gs_meter_finding *meters; // of the meters and then the guests
    gs_tally *tally;          // is added to
    // [GS_PROBES][steps]: the loss that is unexplained before and after the meters are fitted. See
    // gs_meter_signature.
    float *probes;
    // [steps] each, and NaN without a supply: the meters' sum, the technical loss, and what the
    // meters are expected to hide.
    float *metered, *technical, *hidden;
} gs_balance;

// A quick fit is enough to judge guests. It seeks fewer kinds of theft, and takes the most probable
// set of thieves for granted.
typedef enum { GS_FIT_QUICKLY, GS_FIT_FULLY } gs_fit_effort;

// The result depends on the order of the meters, so give them in a canonical one.
void gs_balance_area(const gs_area *area, const gs_priors *priors, gs_fit_effort effort,
                     gs_balance *result);

// The part of a meter's use that sets it apart from the rest of its area, scaled to a length of 1.
// Its product with another area's probe is, in standard errors, how well it matches the loss there.
void gs_meter_signature(const gs_area *area, int64_t meter, float *signature);
