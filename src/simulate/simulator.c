#include "src/simulate/simulator.h"

#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/base/vector_math.h"
#include "src/features/extractor.h"
#include "src/simulate/attack.h"
#include "src/simulate/draws.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { DRIFT_DAYS = 32 }; // between the turning points of a meter's slow drift

typedef struct {
    const char *category;
    double share, daily_kwh;
    float weekend, climate, noise; // effects on the logarithm of use
    float peak_hour;
} customer_type;

static const customer_type customer_types[] = {
    {"residential", 0.80, 7, 0.08f, 0.35f, 0.22f, 19},
    {"commercial", 0.13, 35, -0.25f, 0.25f, 0.15f, 13},
    {"industrial", 0.04, 300, -0.7f, 0.05f, 0.18f, 11},
    {"agricultural", 0.03, 20, 0, 0.6f, 0.45f, 8},
};

enum { TYPES = GS_COUNT(customer_types) };

struct gs_simulator {
    gs_province province;
    int64_t steps;
    uint64_t meter_stream, area_stream, alarm_stream;
    float *cold, *heat;   // of each step, from about 0 to 1
    float *rhythm[TYPES]; // the week's and the day's effect at each step
};

gs_province gs_default_province(int64_t meters, int64_t days, uint64_t seed) {
    return (gs_province){meters, days, 1, gs_date_time((gs_date){2014, 1, 1}), 50, 0.085, seed};
}

gs_columns gs_province_calendar(const gs_province *province) {
    return (gs_columns){GS_STEP_SECONDS, province->days * province->steps_a_day, province->start,
                        GS_DAY / province->steps_a_day};
}

gs_simulated_name gs_simulated_area_name(int64_t area) {
    gs_simulated_name name;
    snprintf(name.text, sizeof name.text, "T%07" PRId64, area + 1);
    return name;
}

static void set_step(gs_simulator *simulator, int64_t step, int64_t time, double weather) {
    const double winter = cos(2 * M_PI * (double)(time - 15 * GS_DAY) / GS_YEAR) + weather;
    simulator->cold[step] = (float)fmax(winter, 0);
    simulator->heat[step] = (float)fmax(-winter - 0.3, 0);
    const double hour = (double)(time - simulator->province.start) / GS_HOUR;
    for (int type = 0; type < TYPES; type++) {
        const customer_type *customer = &customer_types[type];
        const double daily = 0.6 * cos(2 * M_PI * (hour - customer->peak_hour) / 24);
        simulator->rhythm[type][step] = (gs_weekday(time) >= 5 ? customer->weekend : 0) +
                                        (simulator->province.steps_a_day > 1 ? (float)daily : 0);
    }
}

gs_simulator *gs_simulator_create(gs_pool *pool, const gs_province *province) {
    const gs_columns calendar = gs_province_calendar(province);
    gs_simulator *simulator = GS_NEW(pool, gs_simulator, 1);
    *simulator = (gs_simulator){*province,
                                calendar.steps,
                                gs_stream(province->seed, "simulated meter", 0),
                                gs_stream(province->seed, "simulated area", 0),
                                gs_stream(province->seed, "simulated alarm", 0),
                                GS_NEW(pool, float, calendar.steps),
                                GS_NEW(pool, float, calendar.steps)};
    for (int type = 0; type < TYPES; type++)
        simulator->rhythm[type] = GS_NEW(pool, float, calendar.steps);
    gs_rng rng = {.stream = gs_stream(province->seed, "simulated weather", 0)};
    double weather = 0;
    for (int64_t step = 0; step < calendar.steps; step++) {
        if (step % province->steps_a_day == 0)
            weather = 0.8 * weather + 0.12 * gs_normal(gs_next(&rng));
        set_step(simulator, step, gs_step_time(&calendar, step), weather);
    }
    return simulator;
}

static gs_rng draws_of_meter(const gs_simulator *simulator, int64_t number) {
    return (gs_rng){.stream = gs_draw(simulator->meter_stream, (uint64_t)number)};
}

static int draw_type(gs_rng *rng) {
    double left = gs_draw_between(rng, 0, 1);
    int type = 0;
    while (type + 1 < TYPES && (left -= customer_types[type].share) >= 0)
        type++;
    return type;
}

const char *gs_simulated_category(const gs_simulator *simulator, int64_t number) {
    gs_rng rng = draws_of_meter(simulator, number);
    return customer_types[draw_type(&rng)].category;
}

// Bell-shaped, with deviation 1: the sum of the four bytes of a 32-bit hash, which vectorises.
GS_INLINE float noise_at(uint32_t key, uint32_t step) {
    uint32_t bits = key + step * 0x9e3779b9u;
    bits = (bits ^ bits >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    bits ^= bits >> 16;
    const uint32_t pairs = (bits & 0xff00ff) + (bits >> 8 & 0xff00ff);
    return (float)((int32_t)((pairs & 0xffff) + (pairs >> 16)) - 510) * (1 / 147.8f);
}

GS_VECTORISED static void draw_use(const gs_simulator *simulator, gs_rng *rng,
                                   float *restrict use) {
    const int type = draw_type(rng);
    const customer_type *customer = &customer_types[type];
    const float *rhythm = simulator->rhythm[type], *cold = simulator->cold, *heat = simulator->heat;
    const float level = (float)(log(customer->daily_kwh / (double)simulator->province.steps_a_day) +
                                0.7 * gs_normal(gs_next(rng)));
    const float heating = customer->climate * (float)gs_draw_between(rng, 0, 2);
    const float cooling = customer->climate * (float)gs_draw_between(rng, 0, 3);
    const float habit = (float)gs_draw_between(rng, 0.3, 1.5);
    const float noise = customer->noise * (float)gs_draw_between(rng, 0.6, 1.8);
    const uint32_t key = (uint32_t)gs_next(rng);
    const int32_t steps = (int32_t)simulator->steps;
    const int32_t stretch = DRIFT_DAYS * (int32_t)simulator->province.steps_a_day;
    float drift = 0;
    for (int32_t first = 0; first < steps; first += stretch) {
        const float next = 0.8f * drift + (float)gs_draw_between(rng, -0.2, 0.2);
        const float slope = (next - drift) / (float)stretch;
        for (int32_t t = first, end = (int32_t)gs_min(steps, first + stretch); t < end; t++)
            use[t] = gs_exp(level + drift + slope * (float)(t - first) + habit * rhythm[t] +
                            heating * cold[t] + cooling * heat[t] + noise * noise_at(key, t));
        drift = next;
    }
}

// Multiplies a run of up to `most_days` days. A factor of NaN makes it a gap.
static void scale_run(const gs_simulator *simulator, gs_rng *rng, int64_t most_days, float factor,
                      float *use) {
    const gs_province *province = &simulator->province;
    const int64_t first = gs_below(gs_next(rng), province->days);
    const int64_t end = gs_min(province->days, first + 1 + gs_below(gs_next(rng), most_days));
    for (int64_t t = first * province->steps_a_day; t < end * province->steps_a_day; t++)
        use[t] *= factor;
}

// How many events the period holds, if they come once in `days` days.
static int64_t draw_count(const gs_simulator *simulator, gs_rng *rng, double days) {
    return (int64_t)((double)simulator->province.days / days + gs_draw_between(rng, 0, 1));
}

// Honest reasons for low use: trips, and homes that stand empty.
static void add_absences(const gs_simulator *simulator, gs_rng *rng, float *use) {
    for (int64_t trips = draw_count(simulator, rng, 240); trips > 0; trips--)
        scale_run(simulator, rng, 14, 0.3f, use);
    if (gs_happens(rng, 0.06))
        scale_run(simulator, rng, 400, gs_happens(rng, 0.5) ? 0 : 0.06f, use);
}

GS_VECTORISED static void round_to_hundredths(float *use, int64_t steps) {
    for (int64_t t = 0; t < steps; t++)
        use[t] = (float)(int32_t)(use[t] * 100 + 0.5f) / 100;
}

// Gaps of the meter's own and of its whole area, and the time before it was installed.
static void add_gaps(const gs_simulator *simulator, gs_rng *rng, int64_t area, float *readings) {
    for (int64_t gaps = draw_count(simulator, rng, gs_draw_between(rng, 20, 200)); gaps > 0; gaps--)
        scale_run(simulator, rng, gs_happens(rng, 0.9) ? 2 : 20, NAN, readings);
    gs_rng shared = {.stream = gs_draw(simulator->area_stream, (uint64_t)area)};
    for (int64_t outages = draw_count(simulator, &shared, 300); outages > 0; outages--)
        scale_run(simulator, &shared, 3, NAN, readings);
    const int64_t installed =
        gs_happens(rng, 0.15) ? gs_below(gs_next(rng), simulator->steps / 2) : 0;
    for (int64_t t = 0; t < installed; t++)
        readings[t] = NAN;
}

static void add_theft(const gs_simulator *simulator, gs_rng *rng, float *readings,
                      gs_meter *meter) {
    const gs_province *province = &simulator->province;
    const gs_columns calendar = gs_province_calendar(province);
    gs_attack attack = {.cycle = gs_attack_cycle(&calendar),
                        .least_factor = 0.2,
                        .most_factor = 0.8,
                        .resolution = 0.01};
    attack.kind = GS_SCALE_ALL + (int)gs_below(gs_next(rng), GS_SCALE_MEAN);
    attack.onset =
        (int64_t)(gs_draw_between(rng, 0.2, 0.85) * (double)province->days) * province->steps_a_day;
    attack.stream = gs_next(rng);
    gs_attack_apply(&attack, readings, simulator->steps, meter);
}

gs_meter gs_simulate_meter(const gs_simulator *simulator, int64_t number, float *readings,
                           float *true_use) {
    const int64_t area = number / simulator->province.area_size;
    gs_simulated_name id;
    snprintf(id.text, sizeof id.text, "M%09" PRId64, number + 1);
    gs_meter meter = gs_meter_named(id.text);
    meter.label = GS_HONEST;
    meter.area = gs_hash_text(gs_simulated_area_name(area).text);
    gs_rng rng = draws_of_meter(simulator, number);
    draw_use(simulator, &rng, readings);
    add_absences(simulator, &rng, readings);
    round_to_hundredths(readings, simulator->steps);
    if (true_use)
        memcpy(true_use, readings, (size_t)simulator->steps * sizeof *readings);
    add_gaps(simulator, &rng, area, readings);
    if (gs_happens(&rng, simulator->province.thief_share))
        add_theft(simulator, &rng, readings, &meter);
    gs_meter_fingerprint(&meter, readings, simulator->steps);
    return meter;
}

bool gs_simulated_alarm(const gs_simulator *simulator, const gs_meter *meter, int64_t day) {
    const int64_t since_onset = day - meter->onset / simulator->province.steps_a_day;
    const bool tampering = meter->attack && since_onset >= -1 && since_onset <= 3;
    return gs_uniform(gs_draw(gs_draw(simulator->alarm_stream, meter->key), (uint64_t)day)) <
           (tampering ? 0.35 : 0.004);
}

double gs_simulated_supply(const gs_simulator *simulator, int64_t area, int64_t day, double use) {
    const uint64_t key = gs_draw(simulator->area_stream, ~(uint64_t)area);
    const double loss = 0.03 + 0.04 * gs_uniform(key) + 0.003 * gs_normal(gs_draw(key, day));
    return use / (1 - loss);
}
