/* The brackets after an output, as in last[100:200] or last[::2,-1], and the elements that they
 * select. The rules are NumPy's, except that nothing is clipped and no selection is empty. */
#ifndef CLR_POINTS_SELECTION_H
#define CLR_POINTS_SELECTION_H

#include "graph/shape.h"
#include "points/measure_functions.h"

enum { CLR_MAX_SLICES = 8 };

/* An index has only a beginning. */
struct clr_slice {
    bool is_index, has_begin, has_end;
    int64_t begin, end, step;
};

/* It is all zeros if there are no brackets. */
struct clr_subscript {
    size_t count;
    size_t last_axes; /* So many of the slices follow a "...". */
    struct clr_slice slices[CLR_MAX_SLICES];
};

/* Elements are numbered in order, without padding. An axis with one element is left out. */
struct clr_selection {
    size_t first, count;
    size_t rank, sizes[CLR_MAX_SLICES];
    ptrdiff_t strides[CLR_MAX_SLICES];
};

/* The text is without its brackets. */
int clr_subscript_parse(struct clr_subscript *subscript, const char *text, struct clr_error *err);

/* `name` is the output's, for messages. */
int clr_select(struct clr_selection *selection, const struct clr_subscript *subscript,
               const struct clr_shape *shape, const char *name, struct clr_error *err);

/* Gives the selected elements side by side. If that takes a copy, *copy gets it, to free. */
struct clr_values clr_selected_values(const struct clr_values *all,
                                      const struct clr_selection *selection, void **copy);

#endif
