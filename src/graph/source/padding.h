/* The bytes of a value that belong to no member or lane. */
#ifndef CLR_GRAPH_SOURCE_PADDING_H
#define CLR_GRAPH_SOURCE_PADDING_H

#include "clc/layout.h"
#include "clc/parameter_use.h"
#include "graph/objects.h"

/* In an array of elements with this layout, copies the padding, or with NULL clears it. */
void clr_layout_copy_padding(const struct clr_layout *layout, const unsigned char *from,
                             unsigned char *to, size_t size);

/* Adds the bytes of one element that are not padding. */
void clr_layout_used(const struct clr_layout *layout, struct clr_spans *used);

/* Padding that is not all zeros, and that is cleared or kept as a whole: that of one argument's
 * values, or of the uploads that one buffer gets for one type. */
struct clr_padding_group {
    const char *name; /* It is interned, and reads as in blur.settings. */
    enum clr_padding_use use;
    bool is_chosen; /* It is to be cleared. */
};

/* Adds one to an array that frees it. */
struct clr_padding_group *clr_padding_group_add(GPtrArray *groups, const struct clr_kernel *kernel,
                                                size_t index);

/* Returns an interned text such as blur.settings. */
const char *clr_full_argument_name(const struct clr_kernel *kernel, size_t index);

/* The parameter's name and type, from the kernel's head if the driver would not tell them. Both are
 * interned, and "" if the text does not show them. */
struct clr_param clr_declared_param(const struct clr_kernel *kernel, size_t index);

#endif
