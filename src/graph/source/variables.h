/* What a program's text says about program-scope variables, which keep values between launches. */
#ifndef CLR_GRAPH_SOURCE_VARIABLES_H
#define CLR_GRAPH_SOURCE_VARIABLES_H

#include "graph/objects.h"

enum clr_variables {
    CLR_NO_VARIABLES,    /* the text shows none, and hides none that its language would allow */
    CLR_MAYBE_VARIABLES, /* macros, or code that is not source, may declare some */
    CLR_HAS_VARIABLES,
};

enum clr_variables clr_program_variables(const struct clr_program *program);

#endif
