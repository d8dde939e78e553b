// The suspects at the top of the list, examined and explained. All collective.
#pragma once

#include "mpi/inspect/suspects.h"
#include "src/evidence/lead.h"

// Either this rank's own leads, or the first few of the list, in order and on every rank.
typedef struct {
    int64_t count;
    gs_lead *leads;
    float *histories; // [count][population.calendar.steps]
    gs_population population;
} gs_leads;

// What to expect from visiting them all.
typedef struct {
    int64_t leads;
    double thieves, unbilled_kwh;
    double recovery; // NaN without a tariff
} gs_prospect;

// Of the first `top` suspects, and of the `named` meters, which must all be listed. `readings` are
// as for gs_rescan.
gs_status gs_leads_build(gs_job *job, gs_pool *pool, gs_scoring *scoring, const gs_source *readings,
                         const gs_suspects *suspects, int64_t top, const gs_list *named,
                         gs_leads *own);
gs_leads gs_leads_head(gs_pool *pool, gs_comm *comm, const gs_leads *own, int64_t most);
gs_prospect gs_leads_prospect(gs_comm *comm, const gs_leads *own);
