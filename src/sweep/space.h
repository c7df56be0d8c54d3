/* The points of a sweep: the product of its axes, the last one fastest.
 *
 * A point's `position` is its place in the order of execution. That differs from its number only
 * in that structural axes change slowest, so that each graph is made once, and among them those
 * that change programs. */
#ifndef CLR_SWEEP_SPACE_H
#define CLR_SWEEP_SPACE_H

#include "sweep/axis.h"
#include "trace/schema.h"

struct clr_dimension {
    struct clr_axis axis;
    uint64_t point_stride, position_stride;
};

struct clr_space {
    size_t count;
    struct clr_dimension *dimensions;
    uint64_t points;
    uint64_t group;        /* how many positions in a row share their structural values */
    uint64_t build_stride; /* and their programs; 0 if no axis changes those */
    bool structural;       /* some axis is */
};

/* The assignments must outlive the space. Clear it even after a failure. */
int clr_space_parse(struct clr_space *space, struct clr_texts assignments, struct clr_texts sets,
                    struct clr_error *err);
void clr_space_clear(struct clr_space *space);

const char *clr_space_value(const struct clr_space *space, size_t axis, uint64_t position,
                            char room[CLR_VALUE_TEXT]);
uint64_t clr_space_point(const struct clr_space *space, uint64_t position);

#endif
