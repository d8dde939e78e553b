// Packs the readings of a few meters into bytes, without loss and in the order in which they come.
//
// Exports are regular, so a reading's time and form can usually be predicted from the readings
// before it, and its value has four digits. Such a reading takes 3 bytes:
//
//     head     1 byte: the meter's number, GS_LONG_VALUE and GS_UNPREDICTED
//     time     4 bytes, and 1 byte of GS_NEW_FORM and GS_DOUBLE_VALUE, if GS_UNPREDICTED
//     form     4 bytes, if GS_NEW_FORM
//     value    a short code of 2 bytes; with GS_LONG_VALUE a float, or a double
//
// Use is rounded to a float, unless only a double shows whether it is an error code. Registers stay
// exact, and their short code is that of the rise since the meter's previous register.
#pragma once

#include "src/base/vector_math.h"
#include "src/readings/reading.h"

#include <string.h>

enum { GS_PACKED_METERS = 64, GS_LONGEST_PACKED = 18 };
enum { GS_LONG_VALUE = 64, GS_UNPREDICTED = 128 };
enum { GS_NEW_FORM = 1, GS_DOUBLE_VALUE = 2 };

// What the next reading is predicted from. Packing and unpacking both start with zeros.
typedef struct {
    uint32_t time, step, meter;
} gs_latest_reading;

typedef struct {
    uint32_t forms[GS_PACKED_METERS];
    int64_t registers[GS_PACKED_METERS]; // in thousandths
} gs_latest_of_meters;

// A short code holds 14 bits of digits, and then 2 bits that say how many of 3 decimals it lacks.
// Returns -1 if the value has none.
GS_INLINE int32_t gs_short_code(float value) {
    // The bits of positive floats sort as the floats do, and comparing them lets a loop vectorise.
    const uint32_t all_bits = gs_float_bits(value);
    const uint32_t bits = all_bits & -(uint32_t)(all_bits < gs_float_bits(16383));
    const int32_t lacks[] = {bits >= gs_float_bits(16.383f), bits >= gs_float_bits(163.83f),
                             bits >= gs_float_bits(1638.3f)};
    const float scale = (float)(1000 - 900 * lacks[0] - 90 * lacks[1] - 9 * lacks[2]);
    const int32_t digits = (int32_t)(gs_bits_float(bits) * scale + 0.5f);
    const int32_t differs = gs_float_bits((float)digits / scale) != all_bits;
    return digits << 2 | (lacks[0] + lacks[1] + lacks[2]) | -differs;
}

GS_INLINE float gs_value_of_code(uint32_t code) {
    static const float scales[] = {1000, 100, 10, 1};
    return (float)(code >> 2) / scales[code & 3];
}

GS_INLINE int64_t gs_thousandths_of_code(uint32_t code) {
    static const int64_t factors[] = {1, 10, 100, 1000};
    return (code >> 2) * factors[code & 3];
}

GS_INLINE int64_t gs_thousandths(double value) {
    return value >= 0 && value < 1e12 ? (int64_t)(value * 1000 + 0.5) : 0;
}

// Rows in order of time go through the meters, and rows in order of meter go through the times.
// Either way, the time moves on by a step unless the meter's number rises.
// The result is a mask, since a branch on it could not be predicted for rows in no order.
GS_INLINE uint32_t gs_time_moves_on(const gs_latest_reading *latest, uint32_t meter) {
    return -(uint32_t)(meter <= latest->meter);
}

GS_INLINE uint32_t gs_predict_time(const gs_latest_reading *latest, uint32_t meter) {
    return latest->time + (latest->step & gs_time_moves_on(latest, meter));
}

GS_INLINE void gs_correct_step(gs_latest_reading *latest, uint32_t meter, uint32_t time) {
    latest->step += (time - latest->time - latest->step) & gs_time_moves_on(latest, meter);
}

GS_INLINE char *gs_put_bytes(char *to, const void *bytes, size_t size) {
    memcpy(to, bytes, size);
    return to + size;
}

// The short code of a register, or -1. The register becomes its meter's latest.
GS_INLINE int32_t gs_code_register(int64_t *latest, double value) {
    static const double shares[] = {1, 0.1, 0.01, 0.001};
    const int64_t now = gs_thousandths(value), rise = now - *latest;
    *latest = now;
    if (rise < 0 || rise >= 16383000 || (double)now / 1000 != value)
        return -1;
    const int32_t lacking = (rise >= 16383) + (rise >= 163830) + (rise >= 1638300);
    const int32_t code = (int32_t)((double)rise * shares[lacking] + 0.5) << 2 | lacking;
    return gs_thousandths_of_code((uint32_t)code) == rise ? code : -1;
}

// `code` is the short code of the value, or -1. Without one, use is stored as a float unless it
// `needs_double`. There must be GS_LONGEST_PACKED bytes of room. Returns the end of what was
// written.
GS_INLINE char *gs_pack_reading(char *to, gs_latest_reading *latest, uint32_t latest_form,
                                bool registers, uint32_t meter, gs_reading reading, int32_t code,
                                bool needs_double) {
    const bool is_long = code < 0;
    const bool new_form = reading.form != latest_form;
    const bool unpredicted =
        reading.time != gs_predict_time(latest, meter) || new_form || needs_double;
    if (unpredicted)
        gs_correct_step(latest, meter, reading.time);
    latest->time = reading.time;
    latest->meter = meter;
    *to++ = (char)(meter | is_long * GS_LONG_VALUE | unpredicted * GS_UNPREDICTED);
    if (unpredicted) {
        to = gs_put_bytes(to, &reading.time, sizeof reading.time);
        *to++ = (char)(new_form * GS_NEW_FORM | needs_double * GS_DOUBLE_VALUE);
        memcpy(to, &reading.form, sizeof reading.form);
        to += new_form * sizeof reading.form;
    }
    if (!is_long)
        return gs_put_bytes(to, &(uint16_t){(uint16_t)code}, sizeof(uint16_t));
    return needs_double || registers
               ? gs_put_bytes(to, &reading.value, sizeof(double))
               : gs_put_bytes(to, &(float){(float)reading.value}, sizeof(float));
}

// The reading's meter is then `latest->meter`. Returns where the next reading starts.
GS_INLINE const char *gs_unpack_reading(const char *at, gs_latest_reading *latest,
                                        gs_latest_of_meters *meters, bool registers,
                                        gs_reading *reading) {
    const uint32_t head = (uint8_t)*at++, meter = head % GS_PACKED_METERS;
    bool is_double = registers;
    uint32_t time = gs_predict_time(latest, meter);
    if (head & GS_UNPREDICTED) {
        memcpy(&time, at, sizeof time);
        const char flags = at[sizeof time];
        at += sizeof time + 1;
        if (flags & GS_NEW_FORM) {
            memcpy(&meters->forms[meter], at, sizeof(uint32_t));
            at += sizeof(uint32_t);
        }
        is_double |= flags & GS_DOUBLE_VALUE;
        gs_correct_step(latest, meter, time);
    }
    latest->time = time;
    latest->meter = meter;
    *reading = (gs_reading){.time = time, .form = meters->forms[meter]};
    if (!(head & GS_LONG_VALUE)) {
        uint16_t code;
        memcpy(&code, at, sizeof code);
        reading->value =
            registers ? (double)(meters->registers[meter] += gs_thousandths_of_code(code)) / 1000
                      : gs_value_of_code(code);
        return at + sizeof code;
    }
    if (is_double) {
        memcpy(&reading->value, at, sizeof(double));
        meters->registers[meter] = gs_thousandths(reading->value);
        return at + sizeof(double);
    }
    float rounded;
    memcpy(&rounded, at, sizeof rounded);
    reading->value = rounded;
    return at + sizeof rounded;
}
