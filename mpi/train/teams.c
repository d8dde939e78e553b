#include "mpi/train/teams.h"

#include "mpi/comm/exchange.h"
#include "mpi/comm/mail.h"
#include "mpi/comm/node.h"
#include "mpi/comm/topology.h"
#include "src/base/numeric.h"
#include "src/base/text_buffer.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

// Beyond this, a rank has so much to do between messages that they cost little.
static const double MOST_BYTES_A_RANK = 100e6;
// A fit adds several times the copy's size, which the job's estimate of memory does not count.
static const double SHARE_OF_ROOM = 0.15;

struct gs_teams {
    gs_comm *all, *own;
    int count, own_number;
    gs_table table; // this rank's share of its team's copy
    // Where this rank's share of the table, and of the copy, begins among all rows.
    int64_t first_row, first_copied_row;
};

int gs_most_teams(gs_comm *comm, const gs_table *table, double room) {
    const double bytes = (double)(gs_total(comm, table->count) * table->width) * sizeof(float);
    const double allowed = fmin(MOST_BYTES_A_RANK, SHARE_OF_ROOM * room);
    return (int)gs_clamp((int64_t)(allowed * comm->size / fmax(bytes, 1)), 1, comm->size);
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

// On one node, a single copy in shared memory serves all teams. Null if there are several nodes, or
// no room.
static const float *share_values(gs_pool *pool, const gs_teams *teams, const gs_table *table) {
    const gs_topology *topology = gs_topology_of(teams->all);
    const int64_t row_bytes = table->width * (int64_t)sizeof(float),
                  bytes = gs_total(teams->all, table->count) * row_bytes;
    char *shared =
        topology->nodes == 1 && bytes ? gs_node_memory(pool, topology->node, bytes) : NULL;
    if (!shared)
        return NULL;
    if (table->count)
        memcpy(shared + teams->first_row * row_bytes, table->values, table->count * row_bytes);
    gs_node_publish(topology->node);
    return (const float *)(shared + teams->first_copied_row * row_bytes);
}

gs_teams *gs_teams_form(gs_pool *pool, gs_comm *comm, const gs_table *table, int count) {
    gs_teams *teams = GS_NEW(pool, gs_teams, 1);
    *teams = (gs_teams){.all = comm, .count = count, .table = *table};
    teams->own_number = (int)gs_even_part(comm->size, count, comm->rank);
    teams->own = gs_comm_split(pool, comm, teams->own_number);
    gs_table *copy = &teams->table;
    const int64_t rows = table->count;
    copy->key = copy_to_all(pool, teams, table->key, rows, sizeof *copy->key, &copy->count);
    copy->group = copy_to_all(pool, teams, table->group, rows, sizeof *copy->group, &copy->count);
    copy->target =
        copy_to_all(pool, teams, table->target, rows, sizeof *copy->target, &copy->count);
    teams->first_row = gs_total_before(comm, rows);
    teams->first_copied_row = gs_total_before(teams->own, copy->count);
    copy->values = share_values(pool, teams, table);
    if (!copy->values)
        copy->values = copy_to_all(pool, teams, table->values, rows,
                                   (size_t)table->width * sizeof(float), &copy->count);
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

// Precedes a part's name, and its values or its own parts. A name of size 0 ends a group.
typedef struct {
    int64_t name_size, type, rows, columns;
} part_head;

static int64_t bytes_of(const gs_state *part) {
    return part->rows * part->columns * (int64_t)gs_type_size(part->type);
}

static void pack_group(const gs_state *group, gs_text *packed) {
    for (const gs_state *part = group->first_child; part; part = part->next) {
        const part_head head = {(int64_t)strlen(part->name) + 1, part->type, part->rows,
                                part->columns};
        gs_text_append(packed, (const char *)&head, sizeof head);
        gs_text_append(packed, part->name, head.name_size);
        if (part->type == GS_GROUP)
            pack_group(part, packed);
        else if (bytes_of(part))
            gs_text_append(packed, part->data, bytes_of(part));
    }
    gs_text_append(packed, (const char *)&(part_head){0}, sizeof(part_head));
}

// Returns where the group ends.
static const char *unpack_group(const char *packed, gs_state *group) {
    for (part_head head;;) {
        memcpy(&head, packed, sizeof head);
        const char *name = packed + sizeof head, *rest = name + head.name_size;
        if (!head.name_size)
            return rest;
        packed = head.type == GS_GROUP
                     ? unpack_group(rest, gs_state_group(group, name))
                     : rest + bytes_of(gs_state_put(group, name, (gs_type)head.type, head.rows,
                                                    head.columns, rest));
    }
}

// `own` is the model of this rank's team.
static void share_models(const gs_teams *teams, const gs_state *own, gs_state *const *models) {
    GS_SCRATCH(scratch);
    gs_text packed = {.pool = scratch};
    pack_group(own, &packed);
    for (int team = 0; team < teams->count; team++) {
        const int root = first_rank_of(teams, team);
        int64_t size = packed.size;
        gs_broadcast(teams->all, &size, sizeof size, root);
        char *bytes = teams->all->rank == root ? packed.bytes : gs_alloc_unset(scratch, size, 1);
        gs_broadcast(teams->all, bytes, size, root);
        unpack_group(bytes, models[team]);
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
    gs_state *model = gs_state_create(scratch);
    const double earlier_seconds = teams->own->seconds;
    const gs_status status = fitter.fit(&team_job, fitter.self, &own, model);
    job->error = team_job.error;
    job->comm->seconds += teams->own->seconds - earlier_seconds;
    GS_TRY(gs_job_agree(job, status));
    share_models(teams, model, models);
    return GS_OK;
}
