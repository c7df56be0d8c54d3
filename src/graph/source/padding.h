/* What a kernel's text suggests that it does with an argument that has padding. */
#ifndef CLR_GRAPH_SOURCE_PADDING_H
#define CLR_GRAPH_SOURCE_PADDING_H

#include "graph/objects.h"

/* From the safest case on. */
enum clr_padding_use {
    CLR_USE_MEMBERS, /* it only names members or lanes, so the padding reaches nothing */
    CLR_USE_WHOLE,   /* it may copy the value, or hand it on */
    CLR_USE_MIXED,   /* it may read the bytes as another type */
};

/* Padding that is not all zeros, and that is cleared or kept as a whole: that of one argument's
 * values, or of the uploads that one buffer gets for one type. */
struct clr_padding_group {
    const char *name; /* as in blur.settings; interned */
    enum clr_padding_use use;
    bool is_chosen; /* to be cleared */
};

/* Adds one to an array that frees it. */
struct clr_padding_group *clr_padding_group_add(GPtrArray *groups, const struct clr_kernel *kernel,
                                                size_t index);

/* As in blur.settings. Interned. */
const char *clr_full_argument_name(const struct clr_kernel *kernel, size_t index);

/* The parameter's name and type, from the kernel's head if the driver would not tell them. Both are
 * interned, and "" if the text does not show them. */
struct clr_param clr_declared_param(const struct clr_kernel *kernel, size_t index);

#endif
