#include "src/features/records.h"

#include "src/base/numeric.h"
#include "src/schema/names.h"

#include <string.h>

gs_records gs_records_before(gs_records records, int64_t time) {
    while (records.count && records.items[records.count - 1].time >= time)
        records.count--;
    return records;
}

static const gs_record *last_of(gs_records records, unsigned kinds) {
    for (int64_t i = records.count - 1; i >= 0; i--)
        if (kinds >> records.items[i].kind & 1)
            return &records.items[i];
    return NULL;
}

const gs_record *gs_last_record(gs_records records, gs_record_kind kind) {
    return last_of(records, 1u << kind);
}

const gs_record *gs_last_inspection(gs_records records) {
    return last_of(records, 1u << GS_CLEAN_INSPECTION | 1u << GS_THEFT_INSPECTION);
}

int64_t gs_history_start(gs_records records, const gs_columns *period) {
    const gs_record *last =
        last_of(records, 1u << GS_THEFT_INSPECTION | 1u << GS_MOVE_IN | 1u << GS_METER_SWAP);
    if (!last)
        return 0;
    const int64_t day_end = (gs_floor_div(last->time, GS_DAY) + 1) * GS_DAY;
    return gs_clamp(gs_step_at(period, day_end - 1) + 1, 0, period->steps);
}

gs_record_kind gs_kind_of_event(gs_cell type) {
    static const char *const spellings[] = {
        [GS_MOVE_IN] = "movein|movedin|newtenant",
        [GS_MOVE_OUT] = "moveout|movedout",
        [GS_SOLAR_PANELS] = "solar|solarpanels|pv",
        [GS_METER_SWAP] = "meterswap|meterswapped|meterchange|meterexchange|meterreplaced"};
    gs_record_kind kind = GS_MOVE_IN;
    while (kind < GS_OTHER_EVENT && gs_name_among(type, spellings[kind]) < 0)
        kind++;
    return kind;
}

bool gs_event_has_meaning(const char *type) {
    return gs_kind_of_event(gs_cell_of(type)) != GS_OTHER_EVENT;
}

const char *gs_record_name(gs_record_kind kind) {
    static const char *const names[] = {[GS_CLEAN_INSPECTION] = "inspection: no theft",
                                        [GS_THEFT_INSPECTION] = "inspection: theft",
                                        [GS_MOVE_IN] = "move_in",
                                        [GS_MOVE_OUT] = "move_out",
                                        [GS_SOLAR_PANELS] = "solar",
                                        [GS_METER_SWAP] = "meter_swap",
                                        [GS_OTHER_EVENT] = "event"};
    return names[kind];
}

bool gs_is_category(const gs_columns *columns, int64_t column) {
    return columns->kind == GS_NAMED_COLUMNS &&
           !strncmp(columns->names[column], GS_CATEGORY_PREFIX, strlen(GS_CATEGORY_PREFIX));
}

int64_t gs_find_balance_column(const gs_columns *columns) {
    int64_t column = columns->kind == GS_NAMED_COLUMNS ? 0 : columns->steps;
    while (column < columns->steps && strcmp(columns->names[column], "balance_log_odds") != 0)
        column++;
    return column;
}
