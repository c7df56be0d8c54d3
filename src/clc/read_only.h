/* Proves from its text that a kernel cannot store through a const pointer.
 *
 * The compiler refuses a store to const, so it takes a pointer without const: a cast, a conversion,
 * or the address of an element. The proof accepts only uses that give none of those. */
#ifndef CLR_CLC_READ_ONLY_H
#define CLR_CLC_READ_ONLY_H

#include "clc/outline.h"
#include "trace/codec/records.h"

/* The driver must have described the parameter as a const pointer. If the source `has_changed`
 * since then, the kernel's head must itself show the const. */
bool clr_is_only_read(const struct clr_outline *outline, const char *kernel,
                      struct clr_params params, size_t index, bool has_changed);

#endif
