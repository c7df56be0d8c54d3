/* Which differences are small enough to be rounding, by the values alone.
 *
 * An error is measured against its number or, since sums cancel, against the median of its field if
 * that is larger. It must be within a limit that depends on the kernel's arithmetic, and must not
 * stand out from the other errors. What fails here may still be explained by examined.h. */
#ifndef CLR_VERIFY_ROUNDING_H
#define CLR_VERIFY_ROUNDING_H

#include "clc/arithmetic.h"
#include "verify/fields.h"

/* What explains one number's difference, with the gravest first. */
enum clr_excuse {
    CLR_NO_DIFFERENCE,
    CLR_NO_EXCUSE,
    CLR_EXCUSE_UNINITIALISED,
    CLR_EXCUSE_VARIES,
    CLR_EXCUSE_ORDER,
    CLR_EXCUSE_SENSITIVE,
    CLR_EXCUSE_SMALL,
    CLR_EXCUSES
};

struct clr_rounding_case {
    const struct clr_fields *fields;
    const unsigned char *actual, *expected;
    size_t size;
    struct clr_arithmetic arithmetic;
    bool is_normalized; /* Its integers are the steps of an image. */
    /* The values have been sorted, so that a wrong one shows only as a slight shift of others. */
    bool is_sorted;
};

/* `excuses` has an enum clr_excuse for each number. This turns CLR_NO_EXCUSE into CLR_EXCUSE_SMALL
 * where it can, and returns the largest relative error among those. Single steps count as 0. */
double clr_excuse_small(const struct clr_rounding_case *rounding, unsigned char *excuses);

#endif
