// Takes readings from the readers of any layout, and sends each day of a house to one rank, or else
// sets them aside.
#pragma once

#include "mpi/job/job.h"
#include "mpi/nilm/houses.h"
#include "mpi/nilm/spool.h"
#include "src/base/text_buffer.h"
#include "src/readings/error_codes.h"
#include "src/readings/period.h"
#include "src/text/date.h"

typedef struct {
    gs_job *job;
    gs_pool *pool, *lasting; // the second holds the appliance_names
    const gs_houses_options *options;
    gs_list *appliances; // reading applies --appliance-column to it
    gs_period period;
    gs_power_list read, held; // by this rank: not sent on yet, and those of its own days
    gs_quirks quirks;
    int64_t interval; // the usual seconds between readings of the mains, once they are tidy
    bool zoned;       // a time had an offset from UTC
    gs_text
        *appliance_names; // for each source, the appliances that this rank saw in it, a line each
    gs_spool *spool;      // may be null; otherwise it takes the readings, and numbers the homes
} gs_intake;

static inline bool gs_is_unix_time(double seconds) {
    return seconds >= 0 && seconds < UINT32_MAX;
}

// Plugs write -1 where they have no reading. Other negative values are noise around zero.
static inline bool gs_marks_lost_plug(double value) {
    return value == -1 || (value < 0 && gs_is_error_code(value));
}

// Not collective. Makes room for one more reading.
gs_power *gs_power_list_add(gs_pool *pool, gs_power_list *list);
// Collective. Sends `leaving->items[i]` to `ranks[i]`, and empties the list.
void gs_power_send(gs_pool *pool, gs_comm *comm, gs_power_list *leaving, const int *ranks,
                   gs_power_list *arrived);

// Collective. Sends each reading to the rank that tidies its day, and empties the list.
void gs_intake_hold(gs_intake *intake, gs_power_list *readings);
// Not collective. Which of so many ranks that is.
int gs_day_owner(const gs_power *reading, int64_t ranks);

// Not collective. The number of a home within one of the user's paths. Its name may be empty.
// Without a spool it is the `usual` one.
uint32_t gs_intake_home(gs_intake *intake, uint32_t source, gs_cell name, uint32_t usual);
// Not collective. Takes a value, unless it is NaN or outside the period that the user asked for.
// `channel` lacks its time and value.
void gs_intake_add(gs_intake *intake, gs_power channel, gs_moment moment, double value);
// Not collective. Notes the name of an appliance, once.
void gs_note_appliance(gs_text *appliance_names, const char *name);

// Not collective. Adds the readings of one row, or clears `more`.
typedef gs_status gs_row_reader(void *self, bool *more, gs_error *error);
// Collective. Reads until no rank has more rows.
gs_status gs_intake_drain(gs_intake *intake, gs_row_reader *read_row, void *self);

// The two halves of gs_houses_load, both collective. The first takes the readings of some
// paths, and the second puts those that the ranks hold on a grid.
gs_status gs_intake_read(gs_intake *intake, const char *const *paths, int count);
gs_status gs_intake_settle(gs_intake *intake, gs_pool *pool, gs_house_request request,
                           gs_houses *houses);

// Collective. Gives houses whose step is settled their stretches, and gives up the tidy readings.
void gs_intake_lay_out(gs_intake *intake, gs_pool *pool, gs_houses *houses);

// The readers, both collective. Each takes those of the user's paths that are not null.
gs_status gs_read_csv_houses(gs_intake *intake, const char *const *paths, int count);
gs_status gs_read_channel_houses(gs_intake *intake, const char *const *paths, int count);

// Not collective. Whether the path is a folder in the layout of UK-DALE and REDD.
bool gs_is_channel_folder(const char *path);
