/* The distinct values of a sweep's target, as the axis or the colours of a plot. */
#ifndef CLR_REPORT_SCALE_H
#define CLR_REPORT_SCALE_H

#include "report/number_axis.h"

struct clr_level {
    const char *text;
    double number;
    struct clr_tick tick; /* It has a short form of the text. */
};

/* Numbers are in rising order, and other texts as they first appear. */
struct clr_scale {
    const char *name;
    GArray *levels;
    guint *rows; /* The level of each row. */
    bool is_numeric;
    struct clr_number_axis axis; /* It is only for numbers. */
};

/* `texts` has one for each row. */
void clr_scale_make(struct clr_scale *scale, const char *name, const char *const *texts,
                    size_t count);
void clr_scale_clear(void *scale);

static inline const struct clr_level *clr_level_at(const struct clr_scale *scale, size_t index)
{
    return &g_array_index(scale->levels, struct clr_level, index);
}

/* Both return an array of at most `most` struct clr_tick. For the second, the levels lie side by
 * side, whatever their numbers. */
GArray *clr_scale_ticks(const struct clr_scale *scale, size_t most);
GArray *clr_scale_tile_ticks(const struct clr_scale *scale, size_t most);

#endif
