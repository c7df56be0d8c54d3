/* The search for a smaller text of one program. */
#ifndef CLR_TOOLS_REDUCE_SHRINK_SOURCE_H
#define CLR_TOOLS_REDUCE_SHRINK_SOURCE_H

#include "tools/reduce/source_test.h"

/* Fails if the search cannot start or go on. What it has achieved stays. */
int clr_shrink_source(const struct clr_source_test *test, struct clr_program *program,
                      struct clr_error *err);

#endif
