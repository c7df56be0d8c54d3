/* Rewrites kernels so that one launch runs many points of a sweep.
 *
 * Points are stacked along dimension 2, and the work-item functions are redefined to hide that.
 * Each kernel's head is replaced in place: a wrapper kernel
 * that called the original would race on its kernel-scope __local variables. */
#ifndef CLR_CLC_BATCH_SOURCE_H
#define CLR_CLC_BATCH_SOURCE_H

#include "trace/codec/records.h"

#define CLR_BATCH_PREFIX "clr_batch_"
/* The build fails with this name if the source calls printf, whose lines would get mixed. */
#define CLR_NO_PRINTF "clr_no_printf"

/* Each rewritten source also has this kernel, which checks a guard for each index in dimension 1:
 * (buffer, flag, ulong first, ulong length, ulong stride, uint old, uint next). It sets the flag
 * unless their words are `old`, and makes them `next`. A guard ends at a multiple of 16 bytes. */
#define CLR_CHECK_KERNEL "clr_check_guards"
enum { CLR_CHECK_PARAMETERS = 7 };

/* The rewritten kernel takes the same parameters, but a table by point for each swept one. After
 * them comes a ulong for each buffer: the distance in bytes from one point's copy to the next. */
struct clr_batch_head {
    const char *name;
    struct clr_params params;
    bool *swept; /* It has a flag for each parameter. */
};

/* The part of an NDRange that is compiled in. */
struct clr_batch_shape {
    size_t dimensions;
    size_t depth;  /* It is one point's global size in dimension 2. */
    size_t groups; /* It is one point's number of work-groups there. */
};

bool clr_param_is_buffer(const struct clr_param *param);

char *clr_batch_source(const char *source, const char *options, const struct clr_batch_head *heads,
                       size_t count, struct clr_batch_shape shape);

#endif
