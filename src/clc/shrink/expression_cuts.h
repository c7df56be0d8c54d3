/* The cuts of cuts.h that are inside a statement. */
#ifndef CLR_CLC_SHRINK_EXPRESSION_CUTS_H
#define CLR_CLC_SHRINK_EXPRESSION_CUTS_H

#include "clc/shrink/cut.h"
#include "clc/shrink/syntax.h"

/* Returns the cut of that kind at an operator or a call. Without one, all its members are 0. */
struct clr_cut clr_expression_cut(const struct clr_syntax *syntax, size_t word,
                                  enum clr_cut_kind kind);

#endif
