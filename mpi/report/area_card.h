// One area in the report: its supply against its metered use, and who seems to hide the difference.
#pragma once

#include "mpi/balance/lists.h"
#include "src/page/page.h"

enum { GS_CARD_POINTS = 400, GS_CARD_SUSPECTS = 8 };

typedef enum {
    GS_CARD_SUPPLY,
    GS_CARD_METERED,
    GS_CARD_TECHNICAL,
    GS_CARD_HIDDEN,
    GS_CARD_LINES
} gs_card_line;

// Plain data, so that it can be sent.
typedef struct {
    int64_t position; // in the list of areas
    int64_t points, suspects;
    double time[GS_CARD_POINTS], kwh_a_day[GS_CARD_LINES][GS_CARD_POINTS];
    struct {
        gs_meter_finding finding;
        char id[GS_ID_BYTES];
    } suspect[GS_CARD_SUSPECTS];
} gs_area_card;

// Neither is collective. The first fits the area again, to get its series.
void gs_area_card_fill(const gs_area_set *set, const gs_area_entry *entry, const gs_priors *priors,
                       gs_area_card *card);
void gs_page_area_card(gs_page *page, const gs_area_card *card, const gs_listed_area *area,
                       const gs_columns *calendar);
