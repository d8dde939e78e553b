#include "tests/simgrid/link_load.h"

#ifdef GS_SIMULATED
#include <math.h>
#include <simgrid/link.h>
#include <simgrid/plugins/load.h>
#include <stdlib.h>
#include <string.h>

double busiest_link_bytes(bool is_first_call) {
    sg_link_t *links = sg_link_list();
    double most = 0;
    for (size_t i = 0; i < sg_link_count(); i++) {
        if (!strstr(sg_link_get_name(links[i]), "_UP"))
            continue;
        if (is_first_call)
            sg_link_load_track(links[i]);
        most = fmax(most, sg_link_get_cum_load(links[i]));
    }
    free(links);
    return most;
}
#else
double busiest_link_bytes(bool is_first_call) {
    (void)is_first_call;
    return 0;
}
#endif
