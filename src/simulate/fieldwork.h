// What happens around a meter in the field: tenants move, panels go up, and crews inspect on tips
// and on falls in use. A meter in which they find theft is repaired.
#pragma once

#include "src/base/columns.h"
#include "src/base/meter.h"
#include "src/base/text_buffer.h"

typedef enum { GS_INSPECTIONS, GS_EVENTS, GS_CUSTOMERS, GS_FIELD_TABLES } gs_field_table;

extern const char *const gs_field_headers[GS_FIELD_TABLES];

typedef struct {
    gs_columns period;
    uint64_t stream;
    bool inspects, has_events;
    gs_text *tables; // null, or one for each gs_field_table, which gets the meters' rows
} gs_fieldwork;

// Changes the readings and the true use in place. Afterwards the meter is a thief only if it still
// steals at the end. All follows from the stream and the meter's key.
void gs_do_fieldwork(const gs_fieldwork *work, gs_meter *meter, float *readings, float *true_use);
