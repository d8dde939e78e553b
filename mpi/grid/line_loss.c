#include "mpi/grid/line_loss.h"

#include "mpi/csv/side_table.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/features/arrays.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

enum { AREA, DATE, SUPPLIED };

// Meters' use is summed as whole numbers of this, so that their order cannot matter.
static const double unit_kwh = 1e-4;

typedef struct {
    uint64_t key; // the area's
    int64_t time;
    double kwh;
} supply_row;

typedef struct {
    uint64_t key; // the area's
    int64_t meters;
    int64_t units[]; // of each day
} area_use;

typedef struct {
    uint64_t area, key;
    float use[]; // of each day
} meter_use;

typedef struct {
    const gs_days *days;
    gs_directory supply, areas;
    void *counted; // a search tree of the meters' keys, since a file may repeat a meter
} balance;

static size_t record_size(size_t head, int64_t days, size_t day_size) {
    return head + (size_t)gs_ceil_div(days * (int64_t)day_size, 8) * 8;
}

static void *item_at(void *items, size_t size, int64_t position) {
    return (char *)items + position * size;
}

static gs_status add_supply(void *self, const gs_field_value *values, gs_error *error) {
    (void)error;
    balance *books = self;
    const uint64_t area = values[AREA].key;
    if (area && !isnan(values[SUPPLIED].number) && gs_day_at(books->days, values[DATE].time) >= 0)
        *(supply_row *)gs_directory_add(&books->supply, area) =
            (supply_row){area, values[DATE].time, values[SUPPLIED].number};
    return GS_OK;
}

// An area's rows, and within them those of one time, end up adjacent on the rank that owns it.
static gs_status read_supply(gs_job *job, const gs_options *options, balance *books) {
    const gs_field fields[] = {
        [AREA] = {"area", GS_FIELD_TEXT, GS_AREA_NAMES},
        [DATE] = {"date", GS_FIELD_TIME, GS_TIME_NAMES, .chosen = options->input.time_column},
        [SUPPLIED] = {"supplied kWh", GS_FIELD_NUMBER,
                      "suppliedkwh|supplied|supplykwh|supply|供电量|" GS_VALUE_NAMES}};
    GS_TRY(gs_side_table_read(job, &options->input, options->grid.supply, fields, GS_COUNT(fields),
                              add_supply, books));
    gs_directory_settle(job->comm, &books->supply);
    const supply_row *rows = books->supply.records;
    gs_status status = GS_OK;
    for (int64_t i = 0; i < books->supply.count; i++)
        if (!i || rows[i].key != rows[i - 1].key)
            gs_directory_add(&books->areas, rows[i].key);
        else if (rows[i].time == rows[i - 1].time && rows[i].kwh != rows[i - 1].kwh && !status)
            status =
                GS_FAIL(&job->error, "%s: an area has both %.10g and %.10g kWh at %s; keep one",
                        options->grid.supply, rows[i - 1].kwh, rows[i].kwh,
                        gs_format_time(rows[i].time, rows[i].time % GS_DAY != 0).text);
    gs_directory_settle(job->comm, &books->areas);
    return gs_job_agree(job, status);
}

// Only a rise in loss is evidence, so the ends are guessed in the way that cannot make one: no use
// before the first reading, and the usual use after the last.
static void estimate_use(const gs_days *days, const float *readings, float *use) {
    gs_daily_use(days, readings, use);
    const float usual = (float)gs_mean_of_observed(use, days->count);
    bool installed = false;
    for (int64_t day = 0; day < days->count; day++) {
        installed |= !isnan(use[day]);
        use[day] = !installed ? 0 : isnan(use[day]) ? usual : use[day];
    }
}

static void add_meter(balance *books, const meter_use *meter) {
    area_use *area = gs_directory_find(&books->areas, meter->area);
    if (!area || tfind(&meter->key, &books->counted, gs_rising_u64))
        return;
    tsearch(gs_copy(books->areas.pool, &meter->key, 1, sizeof meter->key), &books->counted,
            gs_rising_u64);
    area->meters++;
    for (int64_t day = 0; day < books->days->count; day++)
        if (fabsf(meter->use[day]) < 1e8f) // no meter passes this, and the sums cannot overflow
            area->units[day] += (int64_t)(meter->use[day] / unit_kwh + 0.5);
}

static gs_status add_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    GS_SCRATCH(scratch);
    balance *books = self;
    const size_t size = record_size(sizeof(meter_use), books->days->count, sizeof(float));
    void *sent = gs_alloc(scratch, block->count, size);
    int64_t count = 0;
    for (int64_t i = 0; i < block->count; i++) {
        if (!block->meters[i].area)
            continue;
        meter_use *meter = item_at(sent, size, count++);
        meter->area = block->meters[i].area;
        meter->key = block->meters[i].key;
        estimate_use(books->days, block->values + i * books->days->period.steps, meter->use);
    }
    const gs_route route = gs_route_by_hash(scratch, job->comm, sent, size, count);
    void *arrived = gs_route_deliver(scratch, &route, sent, size);
    for (int64_t i = 0; i < route.received; i++)
        add_meter(books, item_at(arrived, size, i));
    return GS_OK;
}

static void close_area(const balance *books, const area_use *area, int64_t reach,
                       gs_area_loss *loss) {
    GS_SCRATCH(scratch);
    const int64_t days = books->days->count;
    double *supplied = GS_NEW(scratch, double, days);
    const supply_row *first = gs_directory_find(&books->supply, area->key);
    const supply_row *end = (const supply_row *)books->supply.records + books->supply.count;
    for (const supply_row *row = first; row < end && row->key == area->key; row++)
        if (row == first || row->time != row[-1].time)
            supplied[gs_day_at(books->days, row->time)] += row->kwh;
    float *rate = GS_NEW(scratch, float, days);
    for (int64_t day = 0; day < days; day++) {
        const double metered = (double)area->units[day] * unit_kwh;
        // Meters that read over twice the supply show a fault in the data, not a loss.
        rate[day] = supplied[day] > fabs(metered) / 2 ? (float)(1 - metered / supplied[day]) : NAN;
    }
    loss->mean_rate = (float)gs_mean_of_observed(rate, days);
    gs_loss_rises(rate, days, reach, loss->rise);
}

static void leave_to_pool(void *key) {
    (void)key;
}

gs_status gs_line_loss_measure(gs_job *job, gs_pool *pool, const gs_options *options,
                               const gs_days *days, const gs_source *readings,
                               gs_directory *losses) {
    GS_SCRATCH(scratch);
    balance books = {days,
                     {scratch, sizeof(supply_row)},
                     {scratch, record_size(sizeof(area_use), days->count, sizeof(int64_t))}};
    GS_TRY(read_supply(job, options, &books));
    const gs_status status = gs_source_scan(job, readings, add_block, &books);
    tdestroy(books.counted, leave_to_pool);
    GS_TRY(status);
    *losses = (gs_directory){pool, record_size(sizeof(gs_area_loss), days->count, sizeof(float))};
    int64_t meters = 0;
    for (int64_t i = 0; i < books.areas.count; i++) {
        const area_use *area = item_at(books.areas.records, books.areas.record_size, i);
        meters += area->meters;
        if (area->meters)
            close_area(&books, area, options->clean.indicator_days,
                       gs_directory_add(losses, area->key));
    }
    gs_directory_settle(job->comm, losses);
    int64_t totals[] = {losses->count, meters};
    gs_sum_i64(job->comm, totals, GS_COUNT(totals));
    if (!totals[0])
        return GS_FAIL(&job->error,
                       "%s: it gives no supply in the %s to an area of any meter; check its dates, "
                       "and give the meters' areas with --areas",
                       options->grid.supply, gs_columns_describe(scratch, &days->period));
    gs_say(job, "%s: line loss of %" PRId64 " areas with %" PRId64 " meters", options->grid.supply,
           totals[0], totals[1]);
    return GS_OK;
}
