/* Rewrites kernels so that one launch runs many points of a sweep.
 *
 * Points are stacked along dimension 2, and the work-item functions are redefined to hide that.
 * Each kernel's head is replaced in place: a wrapper kernel
 * that called the original would race on its kernel-scope __local variables. */
#ifndef CLR_CLC_BATCH_SOURCE_H
#define CLR_CLC_BATCH_SOURCE_H

#include "clc/batch_features.h"
#include "clc/outline.h"
#include "trace/codec/records.h"

#define CLR_BATCH_PREFIX "clr_batch_"

/* This matches the words whose meaning the rewriting changes, or that get around it. */
#define CLR_REVEALING_WORDS \
    "^(__func__|__FUNCTION__|__PRETTY_FUNCTION__|__COUNTER__|_*asm_*)$|" \
    "^_Z\\d|^__spirv|^__nvvm|^__builtin_(amdgcn|IB)_"

/* This kernel checks a guard for each index in dimension 1:
 * (buffer, flag, ulong first, ulong length, ulong stride, uint old, uint next). It sets the flag
 * unless their words are `old`, and makes them `next`. A guard ends at a multiple of 16 bytes. Its
 * source can stand alone, or before any other. */
#define CLR_CHECK_KERNEL "clr_check_guards"
enum { CLR_CHECK_PARAMETERS = 7 };
extern const char clr_check_source[];

/* The rewritten kernel takes the same parameters, but a table by point for each swept value. After
 * them comes a ulong for each buffer: the distance in bytes from one point's copy to the next.
 *
 * A launch has one size for its local memory. So a kernel with such a swept parameter runs only
 * some points at a time, and has two more parameters: a list of points as uints, and the uint index
 * of the launch's first point in that. */
struct clr_batch_head {
    const char *name;
    struct clr_params params;
    bool *swept;         /* It has a flag for each parameter. */
    bool has_local_size; /* Its launches give one, so no work-group has items of two points. */
};

/* What is compiled in. */
struct clr_batch_shape {
    size_t dimensions;
    size_t depth;    /* It is one point's global size in dimension 2. */
    size_t groups;   /* It is one point's number of work-groups there. */
    size_t features; /* It has bits of enum clr_batch_feature. */
};

bool clr_param_is_buffer(const struct clr_param *param);
bool clr_batch_head_takes_list(const struct clr_batch_head *head);

char *clr_batch_source(const struct clr_outline *outline, const struct clr_batch_head *heads,
                       size_t count, struct clr_batch_shape shape);

#endif
