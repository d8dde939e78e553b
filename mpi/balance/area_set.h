// A data set owned by area. A rank holds the areas whose hash it owns, with all their meters, in
// order of their keys. The readings are set aside, and come back an area at a time.
#pragma once

#include "mpi/balance/row_store.h"
#include "mpi/comm/directory.h"
#include "mpi/data/source.h"
#include "src/balance/balance.h"
#include "src/options/options.h"

typedef struct {
    uint64_t area; // as recorded; 0 if the meter has none
    uint64_t key, content;
    int64_t row, id;      // places in the set's store and in its `ids`
    uint64_t likely_area; // where it has been moved to, out of its own area's fit; or 0
    gs_meter_finding finding;
    int32_t caught_day; // on which a crew ended the theft of its finding; or 0
} gs_area_meter;

// A meter of another area's records that has been found to hang here.
typedef struct {
    uint64_t key;
    int64_t row;
} gs_arrival;

typedef struct {
    uint64_t key;
    gs_area_meter *meters; // as recorded
    int64_t meter_count;
    int64_t unread_meters; // which --areas lists, but the readings lack
    const gs_arrival *arrivals;
    int64_t arrival_count;
    int64_t supply_row; // -1 if there is none
    gs_area_finding finding;
} gs_area_entry;

typedef struct {
    uint64_t key;
    char text[GS_ID_BYTES];
} gs_area_name;

typedef struct {
    gs_pool *pool;
    gs_columns calendar;
    gs_row_store *store;
    gs_area_meter *meters; // those without an area come first
    int64_t meter_count;
    gs_area_entry *areas;
    int64_t area_count;
    const char *ids;
    gs_directory names; // of gs_area_name
} gs_area_set;

// Collective. Reads --supply, and passes once over the readings, whose meters carry their areas.
gs_status gs_area_set_gather(gs_job *job, gs_pool *pool, const gs_options *options,
                             const gs_source *readings, gs_area_set *set);
// Collective. An area that no table names is called by its hash. The key 0 gives an empty name.
void gs_area_names_look_up(gs_comm *comm, const gs_directory *names, const uint64_t *keys,
                           int64_t count, gs_area_name *found);

// The rest is not collective.

static inline const char *gs_area_meter_id(const gs_area_set *set, const gs_area_meter *meter) {
    return set->ids + meter->id;
}

// Null if this rank has no such area.
gs_area_entry *gs_area_set_find(const gs_area_set *set, uint64_t key);
// The meters that have not been moved, and then the arrivals. `readings` has room for so many
// guests more.
gs_area gs_area_set_load(gs_pool *pool, const gs_area_set *set, const gs_area_entry *entry,
                         int64_t guest_room);
