/* The names that an expression has for the values that a sweep varies or sets. */
#ifndef CLR_POINTS_POINT_NAMES_H
#define CLR_POINTS_POINT_NAMES_H

#include "base/texts.h"
#include "clc/types.h"

struct clr_point_names {
    GPtrArray *targets;    /* those of the axes, and then those of the sets */
    GPtrArray *values;     /* NULL for an axis */
    GHashTable *variables; /* those that are set, as clr_variables_of gives them */
};

/* What one name means. It lasts as long as the sets do. */
struct clr_point_name {
    size_t target;
    size_t part;       /* 1 + the dimension of a size such as 16x8, or 0 */
    const char *fixed; /* NULL for an axis */
};

/* `axes` has the target of each axis, and `sets` each TARGET=VALUE. */
struct clr_point_names clr_point_names_new(struct clr_texts axes, struct clr_texts sets);
void clr_point_names_clear(struct clr_point_names *names);

/* It also takes short names, such as TILE for define:TILE. */
int clr_point_name_find(const struct clr_point_names *names, const char *text,
                        struct clr_point_name *name, struct clr_error *err);

/* `values` has the value of each axis. */
int clr_point_name_read(const struct clr_point_name *name, const char *const *values,
                        struct clr_number *number, struct clr_error *err);

#endif
