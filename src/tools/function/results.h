/* The results of one call of a function, as they are filled and as the caller keeps them. */
#ifndef CLR_TOOLS_FUNCTION_RESULTS_H
#define CLR_TOOLS_FUNCTION_RESULTS_H

#include "patch/ndarray.h"

#include <clreplay/function.h>

struct clr_results_in_progress {
    struct clr_function_results results; /* It is first, so that the caller's pointer leads here. */
    /* Both are NULL until a point has failed. */
    GHashTable *failures;
    GArray *failed_points;
    /* Each has the point first. Its data is NULL until its shape is known. */
    struct clr_ndarray outputs[];
};

struct clr_results_in_progress *clr_function_results_new(size_t outputs, size_t points);

/* Makes room for an output whose points each have this element and shape, or fails if it has
 * others already. */
int clr_function_results_shape(struct clr_results_in_progress *results, size_t output,
                               const struct clr_ndarray *one, struct clr_error *err);

static inline void *clr_function_result_at(struct clr_results_in_progress *results, size_t output,
                                           size_t point)
{
    const struct clr_ndarray *array = &results->outputs[output];

    return (char *)array->data + point * clr_ndarray_size(array, 1);
}

void clr_function_results_fail(struct clr_results_in_progress *results, size_t point,
                               const struct clr_error *failure);

/* Fills in the outputs of the failed points. All outputs must have their shapes. */
void clr_function_results_finish(struct clr_results_in_progress *results);

/* Puts a message of a sweep's worker into the terms of a function. Returns -1. */
int clr_fail_as_function(struct clr_error *err);

#endif
