/* How much freedom OpenCL leaves a compiler in the real numbers that a kernel computes. */
#ifndef CLR_CLC_ARITHMETIC_H
#define CLR_CLC_ARITHMETIC_H

#include "clc/outline.h"

enum clr_freedom {
    CLR_EXACT,       /* It has no real numbers, or only operations that have one right result. */
    CLR_FUSED,       /* A product and a sum may be rounded once or twice. */
    CLR_APPROXIMATE, /* It divides, or calls functions that may be a few ULP off. */
    CLR_IMPRECISE,   /* It calls functions that may get only about 11 bits right. */
};

struct clr_arithmetic {
    enum clr_freedom freedom;
    bool has_floats; /* Some of it may be in single precision. */
    bool is_guessed; /* The kernel has no source. */
};

/* The functions that are always imprecise, and those that are so with relaxed math. */
#define CLR_IMPRECISE_FUNCTIONS \
    "(?:native|half)_(?:cos|divide|exp|exp2|exp10|log|log2|log10|powr|recip|rsqrt|sin|sqrt|tan)|" \
    "fast_(?:distance|length|normalize)"
#define CLR_RELAXED_FUNCTIONS "cos|exp|exp2|exp10|log|log2|log10|pow|powr|sin|tan"

bool clr_has_relaxed_math(const struct clr_outline *outline);

/* The text has no types, so this errs toward more freedom. If the kernel's definition is not in
 * sight, all of the source counts. */
struct clr_arithmetic clr_arithmetic_of(const struct clr_outline *outline, const char *kernel);

#endif
