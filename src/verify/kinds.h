/* What sort of difference a culprit is. A kind orders and explains a report, and never changes its
 * status. docs/differences.md has the evidence that each needs. */
#ifndef CLR_VERIFY_KINDS_H
#define CLR_VERIFY_KINDS_H

#include <stdint.h>

/* A difference is wrong until evidence shows that it is of another kind. */
enum clr_difference_kind {
    CLR_KIND_WRONG,
    CLR_KIND_UNINITIALISED,
    CLR_KIND_RACY,
    CLR_KIND_ORDER,
    CLR_KIND_ROUNDING,
    CLR_DIFFERENCE_KINDS
};

/* It takes any number that a worker may have sent. */
const char *clr_difference_kind_name(uint64_t kind);

#endif
