/* What a kernel's text suggests that it does with an argument that has padding. */
#ifndef CLR_TRIAGE_PADDING_USE_H
#define CLR_TRIAGE_PADDING_USE_H

#include "graph/objects.h"

/* From the safest case on. */
enum clr_padding_use {
    CLR_USE_MEMBERS, /* it only names members or lanes, so the padding reaches nothing */
    CLR_USE_WHOLE,   /* it may copy the value, or hand it on */
    CLR_USE_MIXED,   /* it may read the bytes as another type */
};

enum clr_padding_use clr_padding_use_of(const struct clr_kernel *kernel, size_t index);

#endif
