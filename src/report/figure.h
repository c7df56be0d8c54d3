/* The frame, labels and keys of a plot. A figure is SVG that needs no style sheet, so that it can
 * be saved and put on a slide as it is. */
#ifndef CLR_REPORT_FIGURE_H
#define CLR_REPORT_FIGURE_H

#include "report/number_axis.h"

enum { CLR_PLOT_WIDTH = 600, CLR_PLOT_HEIGHT = 340 };

/* The figure takes the ticks. */
struct clr_figure_axis {
    const char *name;
    GArray *ticks;
    bool is_log;
};

struct clr_figure {
    /* The caller sets these. */
    const char *kind; /* It is the class of the SVG. */
    struct clr_figure_axis across, up;
    bool is_tiled; /* What it shows fills the frame, which then has no grid. */

    GString *svg;
    double left, right, bottom; /* These are the margins. */
};

void clr_figure_begin(struct clr_figure *figure);
/* Adds it to the page, with a link that saves it. `caption` may be NULL. */
void clr_figure_end(struct clr_figure *figure, GString *page, const char *caption);

/* These give the coordinates of a place along each axis. */
double clr_figure_x(const struct clr_figure *figure, double place);
double clr_figure_y(const struct clr_figure *figure, double place);

/* Each stands to the right of the frame, and takes the ticks. The colours of a bar go up to the
 * place `top`. A key has a line in one of the `colours` for each tick. */
void clr_figure_colour_bar(struct clr_figure *figure, struct clr_figure_axis axis, double top);
void clr_figure_key(struct clr_figure *figure, struct clr_figure_axis axis,
                    const unsigned *colours);

/* Adds a colour bar that lies by itself. It takes the ticks. */
void clr_add_lone_colour_bar(GString *page, struct clr_figure_axis axis);

/* Gives 0xRRGGBB, from dark violet over green to yellow, ever lighter. */
unsigned clr_colour_at(double place);

#endif
