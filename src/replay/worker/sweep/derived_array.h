/* An array that the device makes of each point's output, so that a plain reduction of it gives a
 * measure with a slice, a reference or a mean. */
#ifndef CLR_REPLAY_WORKER_SWEEP_DERIVED_ARRAY_H
#define CLR_REPLAY_WORKER_SWEEP_DERIVED_ARRAY_H

#include "points/measure.h"
#include "replay/worker/sweep/reduction.h"

enum clr_derivation {
    CLR_NOT_DERIVED,
    CLR_SELECTED_ELEMENTS,
    CLR_DISTANCES,  /* from the reference, as doubles */
    CLR_DEVIATIONS, /* from the mean, as doubles */
};

struct clr_derived_array;

/* `of_output` is a reduction of the measure's whole output, whose program has the kernel. For
 * doubles it must have been made with CLR_PART_DIFFERENCES. */
struct clr_derived_array *clr_derived_array_new(struct clr_executor *executor,
                                                const struct clr_measure *measure,
                                                enum clr_derivation derivation,
                                                const struct clr_reduction *of_output);
void clr_derived_array_free(struct clr_derived_array *array);

/* These describe one point's array. */
struct clr_type clr_derived_type(const struct clr_derived_array *array);
size_t clr_derived_size(const struct clr_derived_array *array);

/* *from has the outputs, and gets the arrays. Deviations need `sums`, which has the CLR_PART_SUM of
 * the selected elements. */
int clr_derived_array_enqueue(struct clr_derived_array *array, struct clr_stretches *from,
                              struct clr_stretches sums, size_t points, struct clr_error *err);

/* Drops all that it keeps on the device. */
void clr_derived_array_forget(struct clr_derived_array *array);

#endif
