/* How a device's compiler lays a type out in memory. */
#ifndef CLR_GRAPH_SOURCE_LAYOUT_H
#define CLR_GRAPH_SOURCE_LAYOUT_H

#include "clc/types.h"
#include "graph/spans.h"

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
    const char *name; /* interned */
    size_t offset;
    struct clr_layout layout;
};

struct clr_members {
    GArray *items; /* of struct clr_member */
    bool partial;  /* a macro may declare more */
};

struct clr_layout clr_layout_of_type(struct clr_type type);

/* The layout of one item of an array's first dimension. */
struct clr_layout clr_layout_row(const struct clr_layout *array);

/* As in `float[5][80]`. */
char *clr_layout_name(const struct clr_layout *layout);

/* Lines with the offset, size, type and name of each member, and with the padding between them. */
char *clr_layout_table(const struct clr_layout *layout);

/* In an array of such elements, copies the padding, or with NULL clears it. */
void clr_layout_copy_padding(const struct clr_layout *layout, const unsigned char *from,
                             unsigned char *to, size_t size);

/* Adds the bytes of one element that are not padding. */
void clr_layout_used(const struct clr_layout *layout, struct clr_spans *used);

#endif
