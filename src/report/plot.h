/* Plots as SVG. Where points share a place, it shows the best of them. */
#ifndef CLR_REPORT_PLOT_H
#define CLR_REPORT_PLOT_H

#include <glib.h>
#include <stdbool.h>

/* The distinct values of a target, in order, and which of them each row has. */
struct clr_scale {
    const char *name;
    GPtrArray *levels; /* their texts */
    GArray *places;    /* by level: a double from 0 to 1 */
    guint *rows;
};

struct clr_series {
    const char *name;
    size_t count;
    const double *values; /* by row; NaN for none */
    bool maximize;
};

/* `texts` has one for each row. */
void clr_scale_make(struct clr_scale *scale, const char *name, const char *const *texts,
                    size_t count);
void clr_scale_clear(void *scale);

void clr_plot_line(GString *page, const struct clr_scale *x, const struct clr_series *series);
void clr_plot_heat(GString *page, const struct clr_scale *x, const struct clr_scale *y,
                   const struct clr_series *series);

#endif
