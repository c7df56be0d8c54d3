/* One way to make a source smaller. */
#ifndef CLR_CLC_SHRINK_CUT_H
#define CLR_CLC_SHRINK_CUT_H

#include <stddef.h>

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

#endif
