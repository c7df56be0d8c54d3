/* Finds the buffers that a kernel fills in the order of its atomic operations. */
#ifndef CLR_CLC_APPENDS_H
#define CLR_CLC_APPENDS_H

#include "clc/outline.h"

/* Whether it stores into that argument at an index that comes from an atomic operation, and a value
 * that does not. Values are followed by their names, through assignments, calls and macros. */
bool clr_kernel_appends_to(const struct clr_outline *outline, const char *kernel,
                           const char *argument);

#endif
