// What must hold for any bytes that are taken as a zone's file, or as a meter's readings. Each
// returns the property that is broken, or null.
#pragma once

#include <stdint.h>

const char *broken_zone_property(const uint8_t *bytes, int64_t size);
// Three bytes choose the rules, and each further three make a reading.
const char *broken_assembly_property(const uint8_t *bytes, int64_t size);
