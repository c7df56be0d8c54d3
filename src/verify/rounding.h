/* Which differences are small enough to be rounding.
 *
 * An error is measured against its number or, since sums cancel, against the median of its field if
 * that is larger. It must be within a limit that depends on the kernel's arithmetic, and must not
 * stand out from the other errors. That a number has cancelled, or comes from an imprecise
 * function, is only presumed until examined.h has shown how far it moves. What fails here may still
 * be explained there. */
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
    const double *moves;  /* It is NULL, or has how far the experiments have moved each number. */
    bool has_real_inputs; /* Nudges have changed a buffer. */
    bool has_blurred;     /* Each imprecise function has been made to err. */
};

/* A few runs do not find the furthest that a number can move, so an error may be larger. */
enum { CLR_MOVE_FACTOR = 4 };

/* Of the errors that their size excuses. */
struct clr_small_errors {
    double largest; /* It is relative. Single steps count as 0. */
    /* This one is the furthest beyond ordinary rounding of itself, by so many times. */
    size_t boldest;
    double excess;
};

/* `excuses` has an enum clr_excuse for each number. This turns CLR_NO_EXCUSE into CLR_EXCUSE_SMALL
 * where it can. */
struct clr_small_errors clr_excuse_small(const struct clr_rounding_case *rounding,
                                         unsigned char *excuses);

#endif
