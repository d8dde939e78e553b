#include "mpi/inspect/leads.h"

#include "mpi/comm/exchange.h"
#include "mpi/grid/present_balance.h"
#include "mpi/inspect/rescan.h"
#include "mpi/model/explainer.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/random.h"

#include <stdlib.h>
#include <string.h>

// Below this probability, a meter that did not earn its place in the list is given no reasons.
static const double LEAST_SUSPICION = 0.01;

// What the owner of a meter's readings needs to know of its place in the list.
typedef struct {
    uint64_t key;
    int64_t position, place;
    double probability, recovery;
    gs_background background;
    int scored_by;
    bool flagged, is_unsuspected;
} pick;

typedef struct {
    const gs_scoring *scoring;
    gs_leads *own;
    gs_table table; // of the fetched meters
    int64_t *row;   // of each lead in it
    int *scored_by;
    double usual_share;
    const char **area_loss; // for each lead
} lead_work;

static bool is_named(const gs_list *named, const char *id) {
    for (int i = 0; i < named->count; i++)
        if (!strcmp(named->items[i], id))
            return true;
    return false;
}

// In order of key. `top` becomes their number.
static pick *share_picks(gs_pool *pool, gs_comm *comm, const gs_suspects *suspects,
                         const gs_list *named, int64_t *top) {
    const int64_t head = gs_clamp(*top - suspects->first, 0, suspects->count);
    pick *own = GS_NEW(pool, pick, head + named->count);
    int64_t count = 0;
    for (int64_t i = 0; i < (named->count ? suspects->count : head); i++) {
        const gs_suspect *suspect = gs_suspect_at(suspects, i);
        const bool is_unsuspected = (i >= head || suspect->section == 1) && !suspect->flagged &&
                                    suspect->probability < LEAST_SUSPICION;
        if (i < head || is_named(named, suspect->id))
            own[count++] = (pick){suspect->key,         suspects->first + i, 0,
                                  suspect->probability, suspect->recovery,   suspect->background,
                                  suspect->scored_by,   suspect->flagged,    is_unsuspected};
    }
    pick *picks = gs_gather_all(pool, comm, own, count, sizeof *own, top);
    for (int64_t i = 0; i < *top; i++)
        picks[i].place = i;
    qsort(picks, (size_t)*top, sizeof *picks, gs_rising_u64);
    return picks;
}

static gs_status refuse_unknown_meters(gs_job *job, const gs_scoring *scoring, const gs_list *named,
                                       const pick *picks, int64_t count) {
    for (int i = 0; i < named->count; i++)
        if (!bsearch(&(pick){gs_hash_text(named->items[i])}, picks, (size_t)count, sizeof *picks,
                     gs_rising_u64))
            return GS_FAIL(&job->error,
                           "%s: it has no meter '%s'; IDs must match letter for letter, with any "
                           "leading zeros",
                           scoring->readings.name, named->items[i]);
    return GS_OK;
}

// Null without a balance.
static const gs_balance_record *look_up_balances(gs_pool *pool, gs_comm *comm,
                                                 const gs_prepared *prepared, const gs_leads *own) {
    if (!prepared->balance)
        return NULL;
    uint64_t *keys = GS_NEW(pool, uint64_t, own->count);
    for (int64_t i = 0; i < own->count; i++)
        keys[i] = gs_hash_text(own->leads[i].id);
    return gs_present_balances(pool, comm, prepared->balance, &prepared->book, keys, NULL,
                               own->count);
}

static void keep_largest_factors(const float *values, const double *contributions, int64_t count,
                                 gs_factor *factors) {
    for (int64_t f = 0; f < count; f++) {
        gs_factor next = {(int32_t)f, values[f], (float)contributions[f]};
        for (int i = 0; i < GS_MOST_FACTORS; i++)
            if (fabsf(next.contribution) > fabsf(factors[i].contribution)) {
                const gs_factor displaced = factors[i];
                factors[i] = next;
                next = displaced;
            }
    }
}

static void examine_picks(lead_work *work, const gs_dataset *histories, const pick *picks,
                          int64_t top) {
    GS_SCRATCH(scratch);
    gs_leads *own = work->own;
    const gs_examiner examiner = gs_examiner_create(scratch, &own->population);
    for (int64_t row = 0; row < histories->count; row++) {
        const gs_meter *meter = &histories->meters[row];
        const pick *found =
            bsearch(&(pick){meter->key}, picks, (size_t)top, sizeof *found, gs_rising_u64);
        if (!found)
            continue;
        const float *use = histories->values + row * histories->width;
        gs_lead *lead = &own->leads[own->count];
        *lead = (gs_lead){found->position,           found->place,
                          found->probability,        found->recovery,
                          found->background,         gs_examine(&examiner, use),
                          .flagged = found->flagged, .is_unsuspected = found->is_unsuspected};
        if (lead->evidence.onset < 0 && !lead->is_unsuspected)
            gs_assume_usual_theft(&lead->evidence, work->usual_share);
        memcpy(lead->id, meter->id, sizeof lead->id);
        memcpy(own->histories + own->count * histories->width, use, histories->width * sizeof *use);
        work->row[own->count] = row;
        work->scored_by[own->count++] = found->scored_by;
    }
}

// Learned features, single readings and rescaled readings mean nothing to a crew.
static bool has_quotable_features(const gs_model *model) {
    return model->columns.kind == GS_NAMED_COLUMNS && !model->setup.method.features.stage &&
           model->setup.options.clean.meter_scaling == GS_KEEP_LEVEL;
}

// Adds what model `number` has to say of each lead, in calibrated log-odds.
static gs_status add_one_model(const lead_work *work, int number, double *contributions,
                               gs_error *error) {
    GS_SCRATCH(scratch);
    const gs_model *model = work->scoring->model;
    int64_t *lead = GS_NEW(scratch, int64_t, work->own->count), count = 0;
    int64_t *row = GS_NEW(scratch, int64_t, work->own->count);
    for (int64_t i = 0; i < work->own->count; i++)
        if (gs_takes_part(work->scored_by[i], number)) {
            lead[count] = i;
            row[count++] = work->row[i];
        }
    gs_explainer explainer;
    GS_TRY(gs_explainer_open(scratch, model, number, &explainer, error));
    const gs_rows inputs =
        gs_chain_features(scratch, &model->chains[number], &(gs_rows){&work->table, row, count});
    const double *own = gs_explain(scratch, &explainer, &inputs);
    const int64_t width = model->columns.steps + 1;
    for (int64_t i = 0; i < count; i++)
        for (int64_t f = 0; f < width; f++)
            contributions[lead[i] * width + f] += model->calibrations[number].slope * *own++;
    return GS_OK;
}

static gs_status give_model_reasons(gs_pool *pool, const lead_work *work, gs_error *error) {
    const gs_model *model = work->scoring->model;
    const int64_t width = model->columns.steps + 1;
    double *contributions = GS_NEW(pool, double, width * work->own->count);
    for (int k = 0; k < model->count; k++)
        GS_TRY(add_one_model(work, k, contributions, error));
    const gs_reason_writer *writer = gs_reason_writer_create(
        pool, &work->own->population, &model->columns, &work->scoring->judged);
    for (int64_t i = 0; i < work->own->count; i++) {
        gs_lead *lead = &work->own->leads[i];
        const float *values = work->table.values + work->row[i] * work->table.width;
        if (lead->background.standing == GS_TOO_SPARSE)
            continue;
        keep_largest_factors(values, contributions + i * width, width - 1, lead->factors);
        lead->reasons = gs_reasons_from_model(writer, &lead->evidence, values,
                                              contributions + i * width, work->area_loss[i]);
        lead->from_model = lead->reasons.sentence[0][0] != 0;
    }
    return GS_OK;
}

static gs_status give_reasons(const lead_work *work, gs_error *error) {
    GS_SCRATCH(scratch);
    const gs_leads *own = work->own;
    if (own->count && has_quotable_features(work->scoring->model))
        GS_TRY(give_model_reasons(scratch, work, error));
    for (gs_lead *lead = own->leads; lead < own->leads + own->count; lead++)
        if (lead->is_unsuspected)
            lead->reasons = (gs_reasons){0};
        else if (!lead->from_model)
            lead->reasons = gs_reasons_from_readings(&own->population, &lead->evidence);
    return GS_OK;
}

gs_status gs_leads_build(gs_job *job, gs_pool *pool, gs_scoring *scoring, const gs_source *readings,
                         const gs_suspects *suspects, int64_t top, const gs_list *named,
                         gs_leads *own) {
    GS_TIMED(job, GS_PHASE_SCORE);
    GS_SCRATCH(scratch);
    const pick *picks = share_picks(scratch, job->comm, suspects, named, &top);
    GS_TRY(refuse_unknown_meters(job, scoring, named, picks, top));
    uint64_t *keys = GS_NEW(scratch, uint64_t, top);
    for (int64_t i = 0; i < top; i++)
        keys[i] = picks[i].key;
    gs_rescanned fetched;
    GS_TRY(gs_rescan(job, pool, scoring, readings, gs_total(job->comm, suspects->count), keys, top,
                     &fetched));
    const int64_t most = fetched.histories.count;
    *own = (gs_leads){0, GS_NEW(pool, gs_lead, most),
                      GS_NEW(pool, float, fetched.histories.width *most), fetched.population};
    lead_work work = {scoring,
                      own,
                      gs_dataset_table(scratch, &fetched.rows),
                      GS_NEW(scratch, int64_t, most),
                      GS_NEW(scratch, int, most),
                      suspects->usual_share};
    examine_picks(&work, &fetched.histories, picks, top);
    if (gs_total(job->comm, own->count) != top)
        return gs_refuse_changed_input(job, scoring);
    const gs_balance_evidence *balance = scoring->prepared.balance;
    const gs_balance_record *balances =
        look_up_balances(scratch, job->comm, &scoring->prepared, own);
    work.area_loss = GS_NEW(scratch, const char *, own->count);
    for (int64_t i = 0; balance && i < own->count; i++)
        work.area_loss[i] = gs_balance_reason(scratch, balance, &balances[i]);
    GS_TRY(gs_job_agree(job, give_reasons(&work, &job->error)));
    // This comes last, since the reasons quote the meter's own fall.
    for (int64_t i = 0; balance && i < own->count; i++)
        gs_balance_size_theft(balance, &balances[i], &own->population.calendar,
                              &own->leads[i].evidence);
    return GS_OK;
}

gs_leads gs_leads_head(gs_pool *pool, gs_comm *comm, const gs_leads *own, int64_t most) {
    GS_SCRATCH(scratch);
    const int64_t steps = own->population.calendar.steps;
    const size_t size = sizeof(gs_lead) + (size_t)steps * sizeof(float); // a lead, then its history
    char *parcels = gs_alloc(scratch, gs_min(own->count, most), size);
    int64_t count = 0;
    for (int64_t i = 0; i < own->count; i++)
        if (own->leads[i].place < most) {
            char *parcel = memcpy(parcels + count++ * size, &own->leads[i], sizeof(gs_lead));
            memcpy(parcel + sizeof(gs_lead), own->histories + i * steps, size - sizeof(gs_lead));
        }
    const char *parcel = gs_gather_all(scratch, comm, parcels, count, size, &count);
    const gs_leads head = {count, GS_NEW(pool, gs_lead, count), GS_NEW(pool, float, steps *count),
                           own->population};
    for (int64_t i = 0; i < count; i++, parcel += size) {
        gs_lead lead;
        memcpy(&lead, parcel, sizeof lead);
        head.leads[lead.place] = lead;
        memcpy(head.histories + lead.place * steps, parcel + sizeof lead, size - sizeof lead);
    }
    return head;
}

gs_prospect gs_leads_prospect(gs_comm *comm, const gs_leads *own) {
    gs_exact sums[3] = {0};
    for (const gs_lead *lead = own->leads; lead < own->leads + own->count; lead++) {
        gs_exact_add(&sums[0], lead->probability);
        gs_exact_add(&sums[1], lead->probability * lead->evidence.unbilled_kwh);
        gs_exact_add(&sums[2], lead->recovery);
    }
    gs_sum_exact(comm, sums, GS_COUNT(sums));
    return (gs_prospect){gs_total(comm, own->count), gs_exact_value(&sums[0]),
                         gs_exact_value(&sums[1]), gs_exact_value(&sums[2])};
}
