// What is usual among the meters, from a sample of them: what each suspect is compared with.
#pragma once

#include "src/base/columns.h"

// A sample's rows, such as its histories or its features.
typedef struct {
    gs_columns columns;
    int64_t count;
    const float *values; // [count][columns.steps]
} gs_sampled_rows;

typedef struct {
    gs_columns calendar; // of the histories; named columns where the input is a table of features
    int64_t sampled;
    float *season;  // use at each step against a meter's own level; NaN where too few were read
    float *missing; // the share of meters without a reading at each step
    bool has_season;
    double level;      // the median meter's mean use a step
    double low_level;  // which a tenth of the meters lie below
    float *typical;    // the median of each feature
    float *low, *high; // a tenth of the meters lie beyond each
} gs_population;

gs_population gs_population_describe(gs_pool *pool, const gs_sampled_rows *histories,
                                     const gs_sampled_rows *features);

// A meter's use over steps [0, end) against the season's. NaN if they share no step.
double gs_level_against(const float *season, const float *use, int64_t end);
