/* The values of one --vary. They are text, which each argument reads in its own type. */
#ifndef CLR_POINTS_AXIS_H
#define CLR_POINTS_AXIS_H

#include "clc/types.h"
#include "points/given.h"
#include "trace/codec/schema.h"

enum { CLR_MAX_POINTS = 1000000000 };

struct clr_axis {
    const char *assignment; /* as typed; NULL for a column */
    char *target;
    GArray *runs;
    /* In a function, these give the values in place of the runs: see given.h. */
    const struct clr_given *given;
    const char *(*given_value)(const struct clr_given *given, uint64_t index,
                               char room[CLR_VALUE_TEXT]);
    uint64_t count;
    bool structural;     /* Each value needs a plan of its own, as a buffer or a range does. */
    bool opens_contents; /* See clr_space_open_contents. */
    bool builds;         /* Each value needs programs of its own. */
};

/* Clear the axis even after a failure. */
int clr_axis_parse(struct clr_axis *axis, const char *assignment, struct clr_error *err);
/* Returns the item of a list that starts at *text, to free, and moves that to its end. That is a
 * comma outside brackets. A backslash makes a comma plain, and in a file: any of these signs. */
#define CLR_ITEM_SIGNS ",()[]{}"
char *clr_axis_take_item(const char **text);

/* One column of a table, whose cells are row after row. */
void clr_axis_of_column(struct clr_axis *axis, struct clr_texts columns, struct clr_texts cells,
                        size_t column);
void clr_axis_clear(void *axis);

/* The result may live in `room`. */
const char *clr_axis_value(const struct clr_axis *axis, uint64_t index, char room[CLR_VALUE_TEXT]);

/* The next index whose value needs a check of its own: a range of integers needs only its ends. */
uint64_t clr_axis_next_to_check(const struct clr_axis *axis, uint64_t index);
/* The index of the next item of the list, where a range is one item. */
uint64_t clr_axis_next_item(const struct clr_axis *axis, uint64_t index);

/* For bsearch: where a uint64_t lies, relative to the `count` numbers from `first` on. */
static inline int clr_compare_to_range(const void *key, uint64_t first, uint64_t count)
{
    if (*(const uint64_t *)key < first)
        return -1;
    return *(const uint64_t *)key - first < count ? 0 : 1;
}

static inline int clr_compare_uint64(const void *one, const void *other)
{
    return clr_compare_to_range(one, *(const uint64_t *)other, 1);
}

#endif
