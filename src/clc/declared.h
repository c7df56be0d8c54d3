/* Answers from an outline, for places where no compiler or driver can be asked. */
#ifndef CLR_CLC_DECLARED_H
#define CLR_CLC_DECLARED_H

#include "clc/outline.h"
#include "clc/types.h"
#include "trace/codec/records.h"

/* Each distinct struct clr_type that a name may stand for, through any chain of typedefs. */
GArray *clr_typedef_meanings(const struct clr_outline *outline, const char *name);

/* The name and type of a parameter of a kernel that has `count` of them. Both are interned, and ""
 * if the kernel's first head does not show them. */
struct clr_param clr_param_in_head(const struct clr_outline *outline, const char *kernel,
                                   size_t index, size_t count);

/* What an object-like macro stands for, without brackets: by the options, or else by the source's
 * #defines if they all agree. It is NULL otherwise. */
char *clr_macro_text(const struct clr_outline *outline, const char *name);

/* The name of the kernel that has a part in the line at this offset of the text, or NULL. */
char *clr_kernel_in_line(const struct clr_outline *outline, size_t offset);

/* The whole lines of each definition of a function, with an empty line after each. */
char *clr_definitions_text(const struct clr_outline *outline, const char *name);

#endif
