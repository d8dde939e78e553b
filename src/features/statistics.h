// `stats`: the same few statistics of the whole period and of each of its years, quarters and
// months; in a short period, of its weeks, days or hours. Windows count back from the end.
#pragma once

#include "src/features/extractor.h"

// Takes the first `statistics` of: mean, deviation, maximum, minimum, median, trend, skew,
// kurtosis.
gs_extractor gs_statistics_extractor(gs_pool *pool, const gs_columns *period, int64_t statistics);
