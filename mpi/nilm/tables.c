#include "mpi/nilm/tables.h"

#include "src/base/calendar.h"

enum { MOST_OTHER_COLUMNS = 5, WATT_DECIMALS = 1, KWH_DECIMALS = 4 };

// The values are the cells after the time.
typedef struct {
    const char *house;
    int64_t time;
    bool zoned;
    float values[];
} power_row;

typedef struct {
    const char *house;
    gs_energy_day day;
} daily_row;

static size_t power_row_size(const gs_growing_table *self) {
    return sizeof(power_row) + (size_t)gs_ceil_div(self->appliances + 1, 2) * sizeof(float[2]);
}

static void fill_power(const void *table, int64_t number, gs_pool *pool, gs_result_cell *cells) {
    const gs_growing_table *self = table;
    const power_row *row = (const power_row *)(self->rows + (size_t)number * power_row_size(self));
    if (self->has_house)
        cells++->text = row->house;
    cells++->text =
        gs_format(pool, "%s%s", gs_format_time(row->time, true).text, row->zoned ? "Z" : "");
    for (int i = 0; i <= self->appliances; i++)
        cells[i].number = row->values[i];
}

static void fill_daily(const void *table, int64_t number, gs_pool *pool, gs_result_cell *cells) {
    const gs_growing_table *self = table;
    const daily_row *row = (const daily_row *)self->rows + number;
    const gs_energy *energy = &row->day.energy;
    cells++->text = row->house;
    cells++->text = gs_format(pool, "%s", gs_format_time(row->day.midnight, false).text);
    cells++->number = energy->hours;
    cells++->number = energy->mains_kwh;
    for (int a = 0; a < self->appliances; a++)
        cells++->number = energy->kwh[a];
    cells->number = gs_other_kwh(energy);
}

static gs_growing_table *create(gs_pool *pool, const gs_nilm_model *model, const char *name,
                                gs_result_column **columns) {
    gs_growing_table *self = GS_NEW(pool, gs_growing_table, 1);
    *columns = GS_NEW(pool, gs_result_column, MOST_OTHER_COLUMNS + model->appliances.count);
    *self = (gs_growing_table){{name, *columns, .self = self},
                               pool,
                               .appliances = model->appliances.count,
                               .whole_house = model->whole_house};
    return self;
}

gs_growing_table *gs_power_table(gs_pool *pool, const gs_nilm_model *model, bool many_houses) {
    gs_result_column *next;
    gs_growing_table *self = create(pool, model, "power", &next);
    self->has_house = many_houses;
    if (many_houses)
        *next++ = (gs_result_column){"house", GS_TEXT_CELLS};
    *next++ = (gs_result_column){"time", GS_TEXT_CELLS};
    for (int a = 0; a < self->appliances; a++)
        *next++ = (gs_result_column){self->whole_house ? model->appliances.items[a] : "watts",
                                     WATT_DECIMALS};
    *next++ = self->whole_house ? (gs_result_column){"other", WATT_DECIMALS}
                                : (gs_result_column){"on_probability", 4};
    self->table.column_count = next - self->table.columns;
    self->table.fill_row = fill_power;
    return self;
}

gs_growing_table *gs_daily_table(gs_pool *pool, const gs_nilm_model *model) {
    gs_result_column *next;
    gs_growing_table *self = create(pool, model, "daily", &next);
    *next++ = (gs_result_column){"house", GS_TEXT_CELLS};
    *next++ = (gs_result_column){"date", GS_TEXT_CELLS};
    *next++ = (gs_result_column){"hours", 2};
    *next++ = (gs_result_column){"mains_kwh", KWH_DECIMALS};
    for (int a = 0; a < self->appliances; a++)
        *next++ =
            (gs_result_column){gs_format(pool, "%s_kwh", model->appliances.items[a]), KWH_DECIMALS};
    *next++ = (gs_result_column){"other_kwh", KWH_DECIMALS};
    self->table.column_count = next - self->table.columns;
    self->table.fill_row = fill_daily;
    return self;
}

// Makes room for more rows, and returns a name for them that lasts as long as they do.
static const char *make_room(gs_growing_table *self, int64_t rows, size_t size, const char *house) {
    if (!self->table.rows) {
        gs_pool_destroy(self->names);
        self->names = gs_pool_create(self->pool);
    }
    self->rows =
        gs_reserve(self->pool, self->rows, &self->capacity, self->table.rows + rows + 1, size);
    return gs_format(self->names, "%s", house);
}

void gs_power_table_add(gs_growing_table *power, const gs_fleet_turn *turn,
                        const gs_estimates *made) {
    const size_t size = power_row_size(power);
    const char *house = make_room(power, made->count, size, turn->name);
    for (int64_t i = 0; i < made->count; i++) {
        const gs_span_point *point = made->points + i * made->appliances;
        if (isnan(point->mains))
            continue;
        power_row *row = (power_row *)(power->rows + (size_t)power->table.rows++ * size);
        *row = (power_row){house, point->time, turn->house.zoned};
        float other = point->mains;
        for (int a = 0; a < made->appliances; a++)
            other -= row->values[a] = point[a].estimate.watts;
        row->values[made->appliances] = !power->whole_house ? point->estimate.on_probability
                                        : other > 0         ? other
                                                            : 0;
    }
}

void gs_daily_table_add(gs_growing_table *daily, const gs_fleet_turn *turn, gs_house_days days) {
    const char *house = make_room(daily, days.count, sizeof(daily_row), turn->name);
    for (int64_t i = 0; i < days.count; i++)
        ((daily_row *)daily->rows)[daily->table.rows++] = (daily_row){house, days.days[i]};
}
