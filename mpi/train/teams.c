#include "mpi/train/teams.h"

#include "mpi/comm/exchange.h"
#include "mpi/comm/mail.h"
#include "src/base/numeric.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

// Beyond this, a rank has so much to do between messages that they cost little.
static const double MOST_BYTES_A_RANK = 100e6;

struct gs_teams {
    gs_comm *all, *own;
    int count, own_number;
    gs_table table; // this rank's share of its team's copy
    // Where this rank's share of the table, and of the copy, begins among all rows.
    int64_t first_row, first_copied_row;
};

int gs_most_teams(gs_comm *comm, const gs_table *table) {
    const double bytes = (double)(gs_total(comm, table->count) * table->width) * sizeof(float);
    return (int)gs_clamp((int64_t)(MOST_BYTES_A_RANK * comm->size / fmax(bytes, 1)), 1, comm->size);
}

static int first_rank_of(const gs_teams *teams, int team) {
    return (int)gs_even_start(teams->all->size, teams->count, team);
}

// The member of the team who gets a rank's rows. Each gets those of a run of ranks, so the rows
// stay in canonical order.
static int receiver_of(const gs_teams *teams, int team, int rank) {
    const int first = first_rank_of(teams, team), members = first_rank_of(teams, team + 1) - first;
    return first + (int)((int64_t)rank * members / teams->all->size);
}

// Sends `counts[t]` items from `items[t]` to each team t. Returns those that this rank receives, in
// the order of their senders, and sets `received` to their number.
static void *deal(gs_pool *pool, const gs_teams *teams, const void *const *items,
                  const int64_t *counts, size_t item_size, int64_t *received) {
    GS_SCRATCH(scratch);
    gs_comm *all = teams->all;
    gs_mail mail = {scratch, all};
    int64_t *arriving = GS_NEW(scratch, int64_t, all->size);
    for (int rank = 0; rank < all->size; rank++)
        if (receiver_of(teams, teams->own_number, rank) == all->rank)
            gs_mail_expect(&mail, &arriving[rank], sizeof *arriving, rank, 0);
    for (int team = 0; team < teams->count; team++)
        gs_mail_send(&mail, &counts[team], sizeof *counts, receiver_of(teams, team, all->rank), 0);
    gs_mail_finish(&mail);
    *received = 0;
    for (int rank = 0; rank < all->size; rank++)
        *received += arriving[rank];
    char *arrivals = gs_alloc_unset(pool, *received, item_size), *next = arrivals;
    for (int rank = 0; rank < all->size; next += arriving[rank++] * (int64_t)item_size)
        if (arriving[rank])
            gs_mail_expect(&mail, next, arriving[rank] * (int64_t)item_size, rank, 0);
    for (int team = 0; team < teams->count; team++)
        if (counts[team])
            gs_mail_send(&mail, items[team], counts[team] * (int64_t)item_size,
                         receiver_of(teams, team, all->rank), 0);
    gs_mail_finish(&mail);
    return arrivals;
}

static void *copy_to_all(gs_pool *pool, const gs_teams *teams, const void *items, int64_t count,
                         size_t item_size, int64_t *received) {
    GS_SCRATCH(scratch);
    const void **same = GS_NEW(scratch, const void *, teams->count);
    int64_t *counts = GS_NEW(scratch, int64_t, teams->count);
    for (int team = 0; team < teams->count; team++)
        same[team] = items, counts[team] = count;
    return deal(pool, teams, same, counts, item_size, received);
}

gs_teams *gs_teams_form(gs_pool *pool, gs_comm *comm, const gs_table *table, int count) {
    gs_teams *teams = GS_NEW(pool, gs_teams, 1);
    *teams = (gs_teams){.all = comm, .count = count, .table = *table};
    while (first_rank_of(teams, teams->own_number + 1) <= comm->rank)
        teams->own_number++;
    teams->own = gs_comm_split(pool, comm, teams->own_number);
    gs_table *copy = &teams->table;
    const int64_t rows = table->count;
    copy->values = copy_to_all(pool, teams, table->values, rows,
                               (size_t)table->width * sizeof(float), &copy->count);
    copy->key = copy_to_all(pool, teams, table->key, rows, sizeof *copy->key, &copy->count);
    copy->group = copy_to_all(pool, teams, table->group, rows, sizeof *copy->group, &copy->count);
    copy->target =
        copy_to_all(pool, teams, table->target, rows, sizeof *copy->target, &copy->count);
    teams->first_row = gs_total_before(comm, rows);
    teams->first_copied_row = gs_total_before(teams->own, copy->count);
    return teams;
}

// The selection of this rank's team. `offset` is that of the selection within a gs_training.
static gs_rows deal_rows(gs_pool *pool, const gs_teams *teams, const gs_training *trainings,
                         size_t offset) {
    GS_SCRATCH(scratch);
    const void **numbers = GS_NEW(scratch, const void *, teams->count);
    int64_t *counts = GS_NEW(scratch, int64_t, teams->count), count;
    // On the way, rows are numbered over all ranks.
    for (int team = 0; team < teams->count; team++) {
        const gs_rows *rows = (const gs_rows *)((const char *)&trainings[team] + offset);
        int64_t *number = GS_NEW(scratch, int64_t, rows->count);
        for (int64_t i = 0; i < rows->count; i++)
            number[i] = teams->first_row + rows->index[i];
        numbers[team] = number, counts[team] = rows->count;
    }
    int64_t *index = deal(pool, teams, numbers, counts, sizeof *index, &count);
    for (int64_t i = 0; i < count; i++)
        index[i] -= teams->first_copied_row;
    return (gs_rows){&teams->table, index, count};
}

// Fills the group, which is empty on all ranks but the root.
static void broadcast_group(gs_comm *comm, gs_state *group, int root) {
    enum { LONGEST_NAME = 63 };
    for (gs_state *part = group->first_child;; part = part->next) {
        struct {
            int64_t type, rows, columns;
            char name[LONGEST_NAME + 1]; // empty after the last part
        } head = {0};
        if (comm->rank == root && part) {
            head.type = part->type, head.rows = part->rows, head.columns = part->columns;
            strncpy(head.name, part->name, LONGEST_NAME);
        }
        gs_broadcast(comm, &head, sizeof head, root);
        if (!head.name[0])
            return;
        if (comm->rank != root)
            part = head.type == GS_GROUP ? gs_state_group(group, head.name)
                                         : gs_state_put(group, head.name, (gs_type)head.type,
                                                        head.rows, head.columns, NULL);
        if (!part)
            return;
        if (head.type == GS_GROUP)
            broadcast_group(comm, part, root);
        else
            gs_broadcast(comm, part->data,
                         head.rows * head.columns * (int64_t)gs_type_size(part->type), root);
    }
}

gs_status gs_teams_fit(gs_job *job, const gs_teams *teams, gs_fitter fitter,
                       const gs_training *trainings, gs_state *const *models) {
    GS_TIMED(job, GS_PHASE_FIT);
    GS_SCRATCH(scratch);
    gs_training own = trainings[teams->own_number];
    own.train = deal_rows(scratch, teams, trainings, offsetof(gs_training, train));
    own.validation = deal_rows(scratch, teams, trainings, offsetof(gs_training, validation));
    own.unlabelled = deal_rows(scratch, teams, trainings, offsetof(gs_training, unlabelled));
    own.practice = deal_rows(scratch, teams, trainings, offsetof(gs_training, practice));
    gs_job team_job = *job;
    team_job.comm = teams->own;
    team_job.quiet |= teams->own_number > 0;
    // A checkpoint holds one state, the same on all ranks, so a stop waits for the teams to finish.
    team_job.cancellable &= !job->checkpointer.write;
    team_job.checkpointer = (gs_checkpointer){0};
    gs_state *model = teams->own->rank ? gs_state_create(scratch) : models[teams->own_number];
    const double earlier_seconds = teams->own->seconds;
    const gs_status status = fitter.fit(&team_job, fitter.self, &own, model);
    job->error = team_job.error;
    job->comm->seconds += teams->own->seconds - earlier_seconds;
    GS_TRY(gs_job_agree(job, status));
    for (int team = 0; team < teams->count; team++)
        broadcast_group(job->comm, models[team], first_rank_of(teams, team));
    return GS_OK;
}
