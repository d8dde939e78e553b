// How well appliances' power is estimated, exactly over all ranks.
#pragma once

#include "mpi/nilm/houses.h"
#include "src/nilm/decode.h"

typedef enum {
    GS_NILM_MAE,
    GS_NILM_SAE, // NaN if the appliance used no energy
    GS_NILM_ACCURACY,
    GS_NILM_PRECISION,
    GS_NILM_RECALL,
    GS_NILM_F1,
    GS_NILM_FIGURES
} gs_nilm_figure;

typedef struct {
    const char *key, *title;
    int decimals;
} gs_nilm_figure_name;

extern const gs_nilm_figure_name gs_nilm_figure_names[GS_NILM_FIGURES];

typedef struct {
    int64_t cells; // without any, the figures mean nothing
    double of_model[GS_NILM_FIGURES], of_zero[GS_NILM_FIGURES]; // the second always estimates 0 W
} gs_nilm_figures;

typedef struct {
    gs_nilm_figures of[GS_MOST_APPLIANCES];
    gs_nilm_figures mean; // of those appliances that have the figure; its cells have any appliance
} gs_nilm_scores;

// Collective. Over the labelled cells of a portion.
gs_nilm_scores gs_nilm_measure(gs_job *job, const gs_decoder *decoder, const gs_houses *houses,
                               gs_portion portion);
