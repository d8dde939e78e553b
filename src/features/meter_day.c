#include "src/features/meter_day.h"

#include "src/base/columns.h"
#include "src/base/numeric.h"
#include "src/base/random.h"

#include <stdio.h>

gs_status gs_meter_on_day(const gs_meter *meter, int64_t time, gs_meter *day, gs_error *error) {
    *day = *meter;
    const gs_time_text date = gs_format_time(time, false);
    if (snprintf(day->id, sizeof day->id, "%s@%s", meter->id, date.text) >= GS_ID_BYTES)
        return GS_FAIL(error, "meter '%s': with '@%s' added its ID passes %d bytes; shorten it",
                       meter->id, date.text, GS_ID_BYTES - 1);
    day->subject = gs_subject_of(meter);
    day->day = (int32_t)gs_floor_div(time, GS_DAY);
    day->key = gs_hash_text(day->id);
    return GS_OK;
}
