/* Maps numbers to places along an axis or a colour bar, and labels it. */
#ifndef CLR_REPORT_NUMBER_AXIS_H
#define CLR_REPORT_NUMBER_AXIS_H

#include <glib.h>
#include <stdbool.h>

struct clr_number_axis {
    double low, high; /* Both are NaN without a finite value. */
    bool is_log;
    bool has_zero; /* A logarithmic axis then has a place for 0, below `low`. */
    bool is_whole; /* All its values are integers, and so are its ticks. */
};

/* A place goes from 0 to 1. */
struct clr_tick {
    double place;
    char text[112];
};

/* It is logarithmic if most of the values would crowd at the low end of a linear one. */
struct clr_number_axis clr_number_axis_for(const double *values, size_t count);

/* It is NaN for a value that is not finite. */
double clr_number_axis_place(const struct clr_number_axis *axis, double value);

/* Returns an array of struct clr_tick, at round numbers. */
GArray *clr_number_axis_ticks(const struct clr_number_axis *axis);

/* Writes a number for the eye, as in 0.25 or 3×10⁻⁷. */
void clr_tick_number(struct clr_tick *tick, double value, int digits);

#endif
