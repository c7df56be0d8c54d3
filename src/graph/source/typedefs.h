#ifndef CLR_GRAPH_SOURCE_TYPEDEFS_H
#define CLR_GRAPH_SOURCE_TYPEDEFS_H

#include "clc/types.h"
#include "graph/objects.h"

/* What a type name most likely means, for display where no compiler is at hand. It sees through
 * no #if, so it answers only if all of the source's typedefs of that size agree. A size of 0 is
 * any. */
struct clr_type clr_guess_type(const struct clr_program *program, const char *name, size_t size);

#endif
