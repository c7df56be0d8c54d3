/* Lists ways to make a source smaller. Any set of the cuts of one kind leaves valid syntax, so a
 * bisection over them wastes few tries. */
#ifndef CLR_CLC_SHRINK_CUTS_H
#define CLR_CLC_SHRINK_CUTS_H

#include "clc/shrink/syntax.h"

enum clr_cut_kind {
    /* A statement goes. The users of a variable get one that it was computed from, or zero. */
    CLR_CUT_KERNEL_STATEMENTS,
    CLR_CUT_HELPER_STATEMENTS,
    CLR_CUT_FRAMES,         /* A branch, loop or block becomes its body. */
    CLR_CUT_LATER_TERMS,    /* `a + b` becomes `a`. */
    CLR_CUT_EARLIER_TERMS,  /* `a + b` becomes `b`, and so does `f(a, b)`. */
    CLR_CUT_CALLS,          /* `f(a, b)` becomes `a`. */
    CLR_CUT_INITIALISERS,   /* A variable starts as zero. */
    CLR_CUT_ANY_STATEMENTS, /* A statement, member, function or directive goes as it is. */
};

/* The numbers are those of words. */
struct clr_cut {
    struct {
        size_t first, end;
    } gone[3];
    size_t zeroed; /* Unless this is 0, that word becomes a zero. */
    /* Unless `name` is 0, that variable becomes `heir` up to the end of its scope. */
    size_t name, heir, scope_end;
};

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
