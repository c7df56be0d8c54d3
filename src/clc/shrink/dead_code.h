/* Finds the code that no kernel's effects depend on. */
#ifndef CLR_CLC_SHRINK_DEAD_CODE_H
#define CLR_CLC_SHRINK_DEAD_CODE_H

#include "clc/shrink/syntax.h"

/* Returns the source without the variables that nothing needs, their assignments, the branches and
 * loops that are then idle, and the functions, types and macros that nothing names. It may be NULL.
 */
struct clr_syntax *clr_without_dead_code(const struct clr_syntax *syntax);

#endif
