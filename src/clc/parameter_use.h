/* What a kernel's text suggests that it does with the bytes of a parameter. */
#ifndef CLR_CLC_PARAMETER_USE_H
#define CLR_CLC_PARAMETER_USE_H

#include "clc/outline.h"
#include "trace/codec/records.h"

/* Whether the kernel may take a buffer as another type than its parameter's: it casts the pointer,
 * or hands it on in a source that casts any pointer. */
bool clr_pointer_may_be_cast(const struct clr_outline *outline, const char *kernel,
                             const char *name);

/* The uses of a value that has padding, from the safest on. */
enum clr_padding_use {
    CLR_USE_MEMBERS, /* The kernel only names members or lanes, so the padding reaches nothing. */
    CLR_USE_WHOLE,   /* It may copy the value, or hand it on. */
    CLR_USE_MIXED,   /* It may read the bytes as another type. */
};

enum clr_padding_use clr_padding_use_of(const struct clr_outline *outline, const char *kernel,
                                        const struct clr_param *param);

#endif
