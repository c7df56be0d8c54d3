/* A space as a search sees it. Each axis or column with several values is a `coordinate`, whose
 * `levels` are its distinct values, numbers in their order. So a list in any order, or the rows of
 * a points file, have the neighbours that their values suggest. */
#ifndef CLR_TOOLS_SEARCH_COORDINATES_H
#define CLR_TOOLS_SEARCH_COORDINATES_H

#include "points/space.h"

struct clr_coordinate {
    size_t axis;
    uint32_t count;  /* of levels */
    bool is_ordered; /* Its values are numbers. */
    /* Both are NULL for a long axis, whose levels are its indices. */
    uint32_t *levels;  /* by index */
    uint32_t *indices; /* by level: the first that has it */
};

struct clr_coordinates {
    const struct clr_space *space;
    size_t count, columns; /* The columns of the points file come first. */
    struct clr_coordinate *items;
    GHashTable *rows; /* by the GBytes of the columns' levels: one more than the row's index */
};

void clr_coordinates_make(struct clr_coordinates *coordinates, const struct clr_space *space);
void clr_coordinates_clear(struct clr_coordinates *coordinates);

/* `levels` has one for each coordinate. The second gives CLR_NO_POINT if the sweep lacks it. */
void clr_levels_of(const struct clr_coordinates *coordinates, uint64_t point, uint32_t *levels);
uint64_t clr_point_with(const struct clr_coordinates *coordinates, const uint32_t *levels);

/* The result may live in `room`. */
const char *clr_level_text(const struct clr_coordinates *coordinates, size_t coordinate,
                           uint32_t level, char room[CLR_VALUE_TEXT]);

/* The number that a value such as 2.5 or local:64 is, or NaN. */
double clr_number_in(const char *value);

#endif
