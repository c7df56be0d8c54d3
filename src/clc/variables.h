/* What a source says about program-scope variables, which keep values between launches. */
#ifndef CLR_CLC_VARIABLES_H
#define CLR_CLC_VARIABLES_H

#include "clc/outline.h"

enum clr_variables {
    CLR_NO_VARIABLES,    /* The text shows none, and hides none that its language would allow. */
    CLR_MAYBE_VARIABLES, /* Macros, or code that is not source, may declare some. */
    CLR_HAS_VARIABLES,
};

/* Whether the options ask for OpenCL C 2.0 or later. */
bool clr_options_allow_variables(const char *options);

enum clr_variables clr_outline_variables(const struct clr_outline *outline);

#endif
