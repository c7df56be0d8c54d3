/* Some points of a sweep that one trace is to serve, and the values that its axes have there. */
#ifndef CLR_INFER_REGION_H
#define CLR_INFER_REGION_H

#include "infer/law.h"
#include "points/space.h"

struct clr_region_axis {
    bool is_variable;
    bool is_numeric;
    GArray *values;  /* It has a double for each distinct value, rising if they are numbers. */
    uint32_t *ranks; /* For each point, this has the index of its value. */
};

struct clr_region {
    const struct clr_space *space;
    GArray *points; /* They are uint32_t. */
    struct clr_region_axis *axes;
    /* The variables that are numbers, and that vary here, are the inputs of laws. */
    size_t input_count, input_axes[CLR_LAUNCH_INPUT];
    const char *names[CLR_LAW_INPUTS];
};

/* It keeps a reference to the points. */
void clr_region_make(struct clr_region *region, const struct clr_space *space, GArray *points);
void clr_region_clear(struct clr_region *region);

static inline uint32_t clr_region_point(const struct clr_region *region, size_t index)
{
    return g_array_index(region->points, uint32_t, index);
}

static inline bool clr_region_varies(const struct clr_region *region, size_t axis)
{
    return region->axes[axis].values->len > 1;
}

/* The first takes an index among the region's points, and the second any point of the sweep. */
struct clr_law_inputs clr_region_inputs(const struct clr_region *region, size_t index);
struct clr_law_inputs clr_region_inputs_at(const struct clr_region *region, uint64_t point);

/* Returns an array of points for each combination of values on the chosen axes. */
GPtrArray *clr_region_split(const struct clr_region *region, const bool *is_chosen);

/* Returns about `most` points of a whole sweep, which have the ends of its axes among them. */
GArray *clr_points_across(const struct clr_space *space, size_t most);

#endif
