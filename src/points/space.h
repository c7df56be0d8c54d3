/* The points of a sweep.
 *
 * The grid is the product of the axes, the last one fastest; the columns of a points file move
 * together, and come first. A `cell` is a place in the grid. The `points` count the cells that
 * --where keeps. A `position` is a cell's place in the best order of execution: structural axes
 * change slowest, so that each plan is made once, and slowest of all those that change programs.
 */
#ifndef CLR_POINTS_SPACE_H
#define CLR_POINTS_SPACE_H

#include "points/axis.h"
#include "points/settings.h"

#define CLR_NO_POINT UINT64_MAX

struct clr_dimension {
    struct clr_axis axis;
    uint64_t cell_stride, position_stride;
};

struct clr_space {
    size_t count, columns; /* of axes, and of those from a file */
    struct clr_dimension *dimensions;
    uint64_t cells, points;
    GArray *kept;    /* NULL, or runs of cells */
    uint64_t group;  /* how many positions in a row share their structural values */
    bool structural; /* Some axis is structural. */
    bool builds;     /* Some axis changes programs. */
    bool reordered;  /* Positions differ from cells. */
    /* Later calls of a function, or later generations of a search, may bring so many points. */
    uint64_t later_points;
};

/* Part of the list of points that a worker was asked for. */
struct clr_points {
    const uint32_t *items;
    size_t count;
    size_t first; /* the index of items[0] in the whole list */
};

/* The settings must outlive the space. Clear it even after a failure. */
int clr_space_make(struct clr_space *space, const struct clr_sweep_settings *settings,
                   struct clr_error *err);
void clr_space_clear(struct clr_space *space);

/* For a worker that has found all structural axes but those of programs to be files of one size
 * each: lets one plan serve all those files. Its positions then differ from the host's. */
void clr_space_open_contents(struct clr_space *space);

uint64_t clr_space_cell(const struct clr_space *space, uint64_t point);
/* Both give CLR_NO_POINT for a cell that is not kept. */
uint64_t clr_space_point(const struct clr_space *space, uint64_t cell);
uint64_t clr_space_point_at(const struct clr_space *space, uint64_t position);

uint64_t clr_space_position(const struct clr_space *space, uint64_t point);

uint64_t clr_space_index(const struct clr_space *space, size_t axis, uint64_t cell);
const char *clr_space_value(const struct clr_space *space, size_t axis, uint64_t cell,
                            char room[CLR_VALUE_TEXT]);

/* Whether two points have the same programs or, unless `builds`, all structural values. */
bool clr_space_alike(const struct clr_space *space, uint64_t one, uint64_t other, bool builds);

/* The value of each axis at a point, in one block to free. */
const char **clr_space_values(const struct clr_space *space, uint64_t point);

static inline struct clr_points clr_points_slice(struct clr_points points, size_t begin,
                                                 size_t count)
{
    return (struct clr_points){.items = points.items + begin,
                               .count = MIN(count, points.count - begin),
                               .first = points.first + begin};
}

#endif
