#include "mpi/grid/line_loss.h"

#include "mpi/balance/supply.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/features/arrays.h"

#include <inttypes.h>
#include <search.h>
#include <string.h>

// Meters' use is summed as whole numbers of this, so that their order cannot matter.
static const double unit_kwh = 1e-4;

typedef struct {
    uint64_t key; // the area's
    float kwh[];  // of each of the supply's steps
} area_supply;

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
    gs_days days;
    gs_columns calendar; // of the supply
    gs_directory supply, areas;
    void *counted; // a search tree of the meters' keys, since a file may repeat a meter
} balance;

static size_t record_size(size_t head, int64_t days, size_t day_size) {
    return head + (size_t)gs_ceil_div(days * (int64_t)day_size, 8) * 8;
}

static void *item_at(void *items, size_t size, int64_t position) {
    return (char *)items + position * size;
}

static gs_status add_supply(gs_job *job, void *self, gs_block *block) {
    (void)job;
    balance *books = self;
    const int64_t steps = books->calendar.steps;
    for (int64_t i = 0; i < block->count; i++) {
        area_supply *area = gs_directory_add(&books->supply, block->meters[i].area);
        memcpy(area->kwh, block->values + i * steps, steps * sizeof(float));
    }
    return GS_OK;
}

// A step of the supply that is longer than a day includes the days that are ignored.
static gs_days days_to_meter(gs_pool *pool, const gs_days *used, const gs_columns *supply) {
    const gs_columns *period = &used->period;
    if (gs_step_seconds(supply) <= gs_max(GS_DAY, gs_step_seconds(period)))
        return *used;
    const gs_used_steps all = {period->steps, GS_NEW(pool, int64_t, period->steps)};
    for (int64_t t = 0; t < all.count; t++)
        all.step[t] = t;
    return gs_days_plan(pool, period, all);
}

static gs_status read_supply(gs_job *job, const gs_options *options, const gs_source *readings,
                             balance *books) {
    GS_SCRATCH(scratch);
    gs_source source;
    GS_TRY(gs_supply_open(job, scratch, options, readings, GS_DAY, &source));
    books->calendar = source.calendar;
    books->days = days_to_meter(books->areas.pool, &books->days, &source.calendar);
    books->areas.record_size = record_size(sizeof(area_use), books->days.count, sizeof(int64_t));
    const size_t size = record_size(sizeof(area_supply), source.calendar.steps, sizeof(float));
    books->supply = (gs_directory){books->areas.pool, size};
    GS_TRY(gs_source_scan(job, &source, add_supply, books));
    gs_directory_settle(job->comm, &books->supply);
    gs_status status = GS_OK;
    for (int64_t i = 0; i < books->supply.count; i++) {
        const area_supply *area = item_at(books->supply.records, size, i);
        const area_supply *before = item_at(books->supply.records, size, gs_max(0, i - 1));
        if (!i || before->key != area->key)
            gs_directory_add(&books->areas, area->key);
        else if (memcmp(before, area, size) != 0)
            status = GS_FAIL(&job->error,
                             "%s: an area is repeated with another supply; keep one of its rows",
                             source.name);
    }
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
    for (int64_t day = 0; day < books->days.count; day++)
        if (fabsf(meter->use[day]) < 1e8f) // no meter passes this, and the sums cannot overflow
            area->units[day] += (int64_t)(meter->use[day] / unit_kwh + 0.5);
}

static gs_status add_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    GS_SCRATCH(scratch);
    balance *books = self;
    const size_t size = record_size(sizeof(meter_use), books->days.count, sizeof(float));
    void *sent = gs_alloc(scratch, block->count, size);
    int64_t count = 0;
    for (int64_t i = 0; i < block->count; i++) {
        if (!block->meters[i].area)
            continue;
        meter_use *meter = item_at(sent, size, count++);
        meter->area = block->meters[i].area;
        meter->key = block->meters[i].key;
        estimate_use(&books->days, block->values + i * books->days.period.steps, meter->use);
    }
    const gs_route route = gs_route_by_hash(scratch, job->comm, sent, size, count);
    void *arrived = gs_route_deliver(scratch, &route, sent, size);
    for (int64_t i = 0; i < route.received; i++)
        add_meter(books, item_at(arrived, size, i));
    return GS_OK;
}

// Each day gets the rate of the supply's step that holds it. Returns whether the meters read more
// than was supplied.
static bool close_area(const balance *books, const area_use *area, const gs_days *used,
                       int64_t reach, gs_area_loss *loss) {
    GS_SCRATCH(scratch);
    const float *supplied =
        ((const area_supply *)gs_directory_find(&books->supply, area->key))->kwh;
    const int64_t steps = books->calendar.steps;
    double *metered = GS_NEW(scratch, double, steps), lost = 0;
    for (int64_t day = 0; day < books->days.count; day++) {
        const int64_t step = gs_step_at(&books->calendar, books->days.start[day]);
        if (step >= 0 && step < steps)
            metered[step] += (double)area->units[day] * unit_kwh;
    }
    float *rate = GS_NEW(scratch, float, used->count);
    for (int64_t day = 0; day < used->count; day++) {
        const int64_t step = gs_step_at(&books->calendar, used->start[day]);
        const bool known = step >= 0 && step < steps && !isnan(supplied[step]);
        lost += known ? supplied[step] - metered[step] : 0;
        // Meters that read over twice the supply show a fault in the data, not a loss.
        rate[day] = known && supplied[step] > fabs(metered[step]) / 2
                        ? (float)(1 - metered[step] / supplied[step])
                        : NAN;
    }
    loss->mean_rate = (float)gs_mean_of_observed(rate, used->count);
    gs_loss_rises(rate, used->count, reach, loss->rise);
    return lost < 0;
}

static void leave_to_pool(void *key) {
    (void)key;
}

gs_status gs_line_loss_measure(gs_job *job, gs_pool *pool, const gs_options *options,
                               const gs_days *days, const gs_source *readings,
                               gs_directory *losses) {
    GS_SCRATCH(scratch);
    balance books = {*days, .areas = {scratch}};
    GS_TRY(read_supply(job, options, readings, &books));
    const gs_status status = gs_source_scan(job, readings, add_block, &books);
    tdestroy(books.counted, leave_to_pool);
    GS_TRY(status);
    *losses = (gs_directory){pool, record_size(sizeof(gs_area_loss), days->count, sizeof(float))};
    int64_t meters = 0, gaining = 0;
    for (int64_t i = 0; i < books.areas.count; i++) {
        const area_use *area = item_at(books.areas.records, books.areas.record_size, i);
        meters += area->meters;
        if (area->meters)
            gaining += close_area(&books, area, days, options->clean.indicator_days,
                                  gs_directory_add(losses, area->key));
    }
    gs_directory_settle(job->comm, losses);
    int64_t totals[] = {losses->count, meters, gaining};
    gs_sum_i64(job->comm, totals, GS_COUNT(totals));
    if (!totals[0])
        return GS_FAIL(&job->error,
                       "%s: it gives no supply in the %s to an area of any meter; check its dates, "
                       "and give the meters' areas with --areas",
                       options->grid.supply, gs_columns_describe(scratch, &days->period));
    gs_say(job, "%s: line loss of %" PRId64 " areas with %" PRId64 " meters", options->grid.supply,
           totals[0], totals[1]);
    if (totals[2])
        gs_warn(
            job,
            gs_format(
                scratch,
                "%s: in %" PRId64
                " area(s) the meters read more than was supplied; `gridsift balance` names them",
                options->grid.supply, totals[2]));
    return GS_OK;
}
