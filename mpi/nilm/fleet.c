#include "mpi/nilm/fleet.h"

#include "mpi/comm/exchange.h"
#include "mpi/files/file_list.h"
#include "mpi/job/progress.h"
#include "mpi/job/spill.h"
#include "mpi/nilm/intake.h"
#include "src/base/calendar.h"
#include "src/base/order.h"
#include "src/page/escape.h"

#include <inttypes.h>

// Paths are read in batches, which bounds the open headers and the readings on disk. Files of one
// batch settle an ambiguous order of dates together, so its size must not depend on the ranks.
enum { BATCH_PATHS = 128, MOST_WARNINGS = 10 };
// The rest of a batch goes to disk, which costs little beside estimating.
enum { HELD_BYTES = 1 << 20 };

typedef struct {
    gs_pool *pool;
    int first_path, end_path;
    gs_spool *spool;
    const gs_spooled_home *homes;
    int64_t count, done;
    int teams, own_team;
    gs_comm *team;
} batch;

struct gs_fleet {
    gs_pool *pool, *of_turn;
    const gs_houses_options *options;
    gs_house_request request;
    gs_spill spill;
    bool many, stems_differ;
    batch batch;
    gs_fleet_turn turn;
    gs_progress progress;
    int64_t seen, skipped;
    gs_quirks quirks; // of the houses whose team this rank led
    int64_t interval;
};

static bool stems_differ(const gs_house_request *request) {
    GS_SCRATCH(scratch);
    gs_keyed *stems = GS_NEW(scratch, gs_keyed, request->path_count);
    for (int i = 0; i < request->path_count; i++) {
        const gs_cell stem = gs_file_stem(request->paths[i]);
        stems[i] = (gs_keyed){gs_hash(stem.text, (size_t)stem.size, 0), i};
    }
    gs_sort_keyed(stems, request->path_count);
    for (int i = 1; i < request->path_count; i++)
        if (stems[i].key == stems[i - 1].key)
            return false;
    return true;
}

// A path without any rows gets a home too, so that it is not passed over in silence.
static void add_empty_homes(gs_comm *comm, batch *self) {
    const int paths = self->end_path - self->first_path;
    bool has_home[BATCH_PATHS] = {false};
    for (int64_t i = 0; i < self->count; i++)
        has_home[self->homes[i].source] = true;
    bool added = false;
    for (int source = 0; source < paths; source++)
        if (!has_home[source]) {
            gs_spool_home(self->spool, source, gs_cell_of(""));
            added = true;
        }
    if (added)
        self->homes = gs_spool_homes(self->pool, comm, self->spool, &self->count);
}

static gs_status read_batch(gs_job *job, gs_fleet *fleet) {
    GS_SCRATCH(scratch);
    batch *self = &fleet->batch;
    const int first = self->end_path,
              count = (int)gs_min(BATCH_PATHS, fleet->request.path_count - first);
    gs_pool_destroy(self->pool);
    *self = (batch){gs_pool_create(fleet->pool), first, first + count};
    self->spool = gs_spool_create(self->pool, fleet->spill);
    gs_intake intake = {
        job, scratch, scratch, fleet->options, &fleet->request.appliances, .spool = self->spool};
    GS_TRY(gs_intake_read(&intake, fleet->request.paths + first, count));
    GS_TRY(gs_job_agree(job, gs_spool_finish(self->spool, &job->error)));
    fleet->quirks.unsorted += intake.quirks.unsorted;
    self->homes = gs_spool_homes(self->pool, job->comm, self->spool, &self->count);
    add_empty_homes(job->comm, self);
    self->teams = (int)gs_min(self->count, job->comm->size);
    self->own_team = (int)gs_even_part(job->comm->size, self->teams, job->comm->rank);
    self->team = gs_comm_split(self->pool, job->comm, self->own_team);
    return GS_OK;
}

gs_status gs_fleet_open(gs_job *job, gs_pool *pool, const gs_houses_options *options,
                        gs_house_request request, gs_fleet **fleet) {
    GS_TIMED(job, GS_PHASE_READ);
    gs_fleet *self = *fleet = GS_NEW(pool, gs_fleet, 1);
    *self = (gs_fleet){pool, NULL, options, request, .stems_differ = stems_differ(&request)};
    self->spill = gs_choose_spill(job->comm, options->text.scratch);
    self->spill.memory = gs_min(self->spill.memory, HELD_BYTES);
    GS_TRY(read_batch(job, self));
    self->many = request.path_count > 1 || self->batch.count > 1 || options->text.id_column;
    self->progress = gs_progress_begin(job, "houses", 0);
    return GS_OK;
}

bool gs_fleet_has_many(const gs_fleet *fleet) {
    return fleet->many;
}

// Sends the readings of this turn's houses to their teams, each day of a house to one rank.
static gs_status deal_readings(gs_job *job, const batch *self, gs_intake *intake) {
    GS_SCRATCH(scratch);
    const gs_comm *comm = job->comm;
    gs_power_list leaving = {0};
    int64_t *ends = GS_NEW(scratch, int64_t, self->teams);
    gs_status status = GS_OK;
    for (int team = 0; team < self->teams; team++) {
        if (status == GS_OK && self->done + team < self->count)
            status = gs_spool_take(scratch, self->spool, &self->homes[self->done + team], &leaving,
                                   &job->error);
        ends[team] = leaving.count;
    }
    GS_TRY(gs_job_agree(job, status));
    int *ranks = GS_NEW(scratch, int, leaving.count);
    for (int64_t team = 0, i = 0; team < self->teams; team++) {
        const int64_t first = team * comm->size / self->teams;
        const int64_t size = (team + 1) * comm->size / self->teams - first;
        for (; i < ends[team]; i++) {
            leaving.items[i].source = leaving.items[i].home = 0;
            ranks[i] = (int)first + gs_day_owner(&leaving.items[i], size);
        }
    }
    gs_power_send(intake->pool, job->comm, &leaving, ranks, &intake->held);
    return GS_OK;
}

static const char *name_of(const gs_fleet *fleet, const gs_spooled_home *home, const char *path) {
    if (*home->name)
        return home->name;
    return fleet->stems_differ ? gs_cell_copy(fleet->of_turn, gs_file_stem(path)) : path;
}

// A model knows an appliance by its switching, which readings this far apart do not show.
static gs_status check_interval(const gs_houses *house, gs_error *error) {
    if (house->interval < GS_COARSE_STEP || !gs_houses_are_blurred(house))
        return GS_OK;
    return GS_FAIL(error,
                   "%s: its readings are %" PRId64 " s apart, and the model needs steps of %" PRId64
                   " s; train one with --step %" PRId64 "s",
                   house->request.paths[0], house->interval, house->request.step, house->interval);
}

// By this rank's team alone, whose job the intake has.
static gs_status settle_house(gs_fleet *fleet, gs_intake *intake, const gs_spooled_home *home) {
    gs_pool *pool = fleet->of_turn;
    const char *path = fleet->request.paths[fleet->batch.first_path + home->source];
    const char *label = fleet->many && *home->name
                            ? gs_format(pool, "%s, home %s", path, gs_printable(pool, home->name))
                            : path;
    gs_house_request request = fleet->request;
    request.paths = gs_copy(pool, &label, 1, sizeof label);
    request.path_count = 1;
    intake->zoned = home->zoned;
    gs_houses house;
    GS_TRY(gs_intake_settle(intake, pool, request, &house));
    GS_TRY(check_interval(&house, &intake->job->error));
    gs_fleet_turn *turn = &fleet->turn;
    turn->house = house;
    turn->name = name_of(fleet, home, path);
    turn->universal = home->universal;
    fleet->interval = gs_max(fleet->interval, turn->house.interval);
    for (int i = 0; turn->team->rank == 0 && i < GS_QUIRKS; i++)
        ((int64_t *)&fleet->quirks)[i] += ((const int64_t *)&turn->house.quirks)[i];
    return GS_OK;
}

// `error` is null unless this rank led a team that could not use its house.
static void warn_of_skipped(gs_job *job, gs_fleet *fleet, const gs_error *error) {
    GS_SCRATCH(scratch);
    int64_t count;
    const gs_error *all =
        gs_gather_all(scratch, job->comm, error, error != NULL, sizeof *error, &count);
    for (int64_t i = 0; i < count; i++)
        if (fleet->skipped++ < MOST_WARNINGS)
            gs_warn(job, gs_format(scratch, "%s. This house is left out", all[i].message));
}

static gs_status take_turn(gs_job *job, gs_fleet *fleet) {
    GS_SCRATCH(scratch);
    batch *self = &fleet->batch;
    fleet->of_turn = gs_pool_create(fleet->pool);
    fleet->turn = (gs_fleet_turn){self->team};
    gs_job of_team = gs_job_begin(self->team);
    gs_intake intake = {&of_team, scratch, scratch, fleet->options, &fleet->request.appliances};
    GS_TRY(deal_readings(job, self, &intake));
    const int64_t own = self->done + self->own_team;
    const gs_status status =
        own < self->count ? settle_house(fleet, &intake, &self->homes[own]) : GS_OK;
    const int64_t taken = gs_min(self->teams, self->count - self->done);
    self->done += taken;
    fleet->seen += taken;
    if (!fleet->many) {
        job->error = of_team.error;
        return status;
    }
    warn_of_skipped(job, fleet, status != GS_OK && !self->team->rank ? &of_team.error : NULL);
    return GS_OK;
}

gs_status gs_fleet_next(gs_job *job, gs_fleet *fleet, const gs_fleet_turn **turn) {
    GS_TIMED(job, GS_PHASE_READ);
    const batch *self = &fleet->batch;
    const int paths_left = fleet->request.path_count - self->end_path;
    gs_pool_destroy(fleet->of_turn);
    fleet->of_turn = NULL;
    *turn = NULL;
    if (job->cancellable && gs_any(job->comm, gs_stop_requested(job)))
        return gs_job_cancel(job);
    if (fleet->many)
        gs_progress_show(&fleet->progress, fleet->seen,
                         fleet->seen + self->count - self->done + paths_left, "");
    if (self->done == self->count && !paths_left) {
        gs_progress_end(&fleet->progress);
        return fleet->skipped < fleet->seen
                   ? GS_OK
                   : GS_FAIL(&job->error, "none of the houses can be used");
    }
    if (self->done == self->count)
        GS_TRY(read_batch(job, fleet));
    *turn = &fleet->turn;
    return take_turn(job, fleet);
}

gs_houses gs_fleet_summary(gs_comm *comm, const gs_fleet *fleet, int64_t *skipped) {
    gs_houses all = {fleet->request, fleet->quirks, gs_largest(comm, fleet->interval),
                     .house_count = fleet->seen - fleet->skipped};
    gs_sum_i64(comm, (int64_t *)&all.quirks, GS_QUIRKS);
    *skipped = fleet->skipped;
    return all;
}
