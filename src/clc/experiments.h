/* Rewrites a source to use one of the freedoms that OpenCL leaves to a driver. Whatever then
 * changes in a kernel's results may also differ between sound drivers. Each function returns a text
 * to free, or NULL if the source has nothing to change. */
#ifndef CLR_CLC_EXPERIMENTS_H
#define CLR_CLC_EXPERIMENTS_H

#include "clc/outline.h"

/* The imprecise functions get an error of up to 2^-11, which changes with each bit of their
 * results. With `is_relaxed`, so do those that relaxed math allows it. */
char *clr_imprecise_source(const struct clr_outline *outline, bool is_relaxed);

/* The ordinary math functions err by up to the ULP that OpenCL allows them. Each variant draws
 * other errors, and an odd one has the opposite signs of the even one before it. It gives NULL too
 * if that kernel calls none. */
char *clr_inexact_source(const struct clr_outline *outline, const char *kernel, unsigned variant);

/* No product is fused with a sum. */
char *clr_unfused_source(const struct clr_outline *outline);

/* The groups, and the work-items in each, take their ids in the opposite order. The groups must all
 * have one size. */
char *clr_reversed_source(const struct clr_outline *outline);

/* A kernel's argument that points to local memory. */
struct clr_local_argument {
    const char *name;
    size_t size;
};

/* Each variable that is declared without a value starts with that byte, and so does the memory of
 * each struct clr_local_argument of the kernel. */
char *clr_filled_source(const struct clr_outline *outline, const char *kernel,
                        const GArray *local_arguments, unsigned char filler);

#endif
