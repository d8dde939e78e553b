#include "src/page/figure.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

static gs_figure in_thousands(double value) {
    char digits[24];
    const int count = snprintf(digits, sizeof digits, "%.0f", fabs(value));
    gs_figure figure = {"-"};
    char *end = figure.text + (value < 0);
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return figure;
}

gs_figure gs_amount(double value) {
    if (fabs(value) >= 100 && fabs(value) < 1e15)
        return in_thousands(value);
    gs_figure figure;
    snprintf(figure.text, sizeof figure.text, "%.3g", value == 0 ? 0 : value);
    return figure;
}

gs_figure gs_percent(double share) {
    const double percent = 100 * share;
    if (percent > 0 && percent < 0.1)
        return (gs_figure){"under 0.1%"};
    if (percent > 99.9 && percent < 100)
        return (gs_figure){"over 99.9%"};
    const bool near_an_end = (percent > 0 && percent < 1) || (percent >= 99.5 && percent < 100);
    gs_figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*f%%", near_an_end,
             percent > -1 && percent <= 0 ? 0 : percent);
    return figure;
}
