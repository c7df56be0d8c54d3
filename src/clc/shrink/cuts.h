/* Lists ways to make a source smaller. Any set of the cuts of one kind leaves valid syntax, so a
 * bisection over them wastes few tries. */
#ifndef CLR_CLC_SHRINK_CUTS_H
#define CLR_CLC_SHRINK_CUTS_H

#include "clc/shrink/cut.h"
#include "clc/shrink/syntax.h"

/* Returns each struct clr_cut, in the order of the source. */
GArray *clr_list_cuts(const struct clr_syntax *syntax, enum clr_cut_kind kind);

/* Returns the source after the cuts for which `is_taken` is set. It may be NULL. */
struct clr_syntax *clr_apply_cuts(const struct clr_syntax *syntax, const GArray *cuts,
                                  const bool *is_taken);

/* Returns the source without one of the function's `count` parameters. It is NULL if the body may
 * use that, or the head does not show it. */
struct clr_syntax *clr_without_parameter(const struct clr_syntax *syntax, const char *function,
                                         size_t index, size_t count);

#endif
