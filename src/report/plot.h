/* The plots of a sweep's page. Where points share a place, a plot shows the best of them. */
#ifndef CLR_REPORT_PLOT_H
#define CLR_REPORT_PLOT_H

#include "report/scale.h"

/* A measure that has one number for each row. */
struct clr_plotted {
    const char *name;
    size_t count;
    const double *values; /* by row; NaN for none */
    bool maximize;
    bool is_goal;        /* Its best value gets a mark. */
    const char *caption; /* It may be NULL. */
};

void clr_plot_line(GString *page, const struct clr_scale *x, const struct clr_plotted *plotted);
void clr_plot_heat(GString *page, const struct clr_scale *x, const struct clr_scale *y,
                   const struct clr_plotted *plotted);

/* Draws a line over `x` for each level of `colours`, if those are few. */
void clr_plot_lines(GString *page, const struct clr_scale *x, const struct clr_scale *colours,
                    const struct clr_plotted *plotted);

struct clr_curve {
    size_t row;
    size_t begin, count; /* These are among the values of all curves. */
    char *title;
};

/* A measure that has a series for each row. Value i belongs to the number first + i * step. */
struct clr_curves {
    const char *name, *across, *caption;
    double first, step;
    bool is_linear; /* The values get no log scale, however far they spread. */
    GArray *curves; /* of struct clr_curve */
    GArray *values; /* of double */
};

void clr_plot_curves(GString *page, const struct clr_scale *colours,
                     const struct clr_curves *curves);

#endif
