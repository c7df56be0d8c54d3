/* How a device's compiler lays a type out in memory. */
#ifndef CLR_CLC_LAYOUT_H
#define CLR_CLC_LAYOUT_H

#include "clc/types.h"

enum { CLR_MAX_RANK = 6 };

/* An array of `rank` dimensions, which may be 0, of numbers, vectors or structs. The elements are
 * opaque if they have neither a type nor members. */
struct clr_layout {
    size_t size, element_size;
    size_t rank, lengths[CLR_MAX_RANK];
    struct clr_type type;
    const struct clr_members *members;
};

struct clr_member {
    const char *name; /* It is interned. */
    size_t offset;
    struct clr_layout layout;
};

struct clr_members {
    GArray *items; /* Each is a struct clr_member. */
    bool partial;  /* A macro may declare more. */
};

struct clr_layout clr_layout_of_type(struct clr_type type);

/* The layout of one item of an array's first dimension. */
struct clr_layout clr_layout_row(const struct clr_layout *array);

/* Spells it as in `float[5][80]`. */
char *clr_layout_name(const struct clr_layout *layout);

/* Lines with the offset, size, type and name of each member, and with the padding between them. */
char *clr_layout_table(const struct clr_layout *layout);

#endif
