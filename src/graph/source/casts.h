/* Finds the kernels that take a buffer as another type than that of their parameter. */
#ifndef CLR_GRAPH_SOURCE_CASTS_H
#define CLR_GRAPH_SOURCE_CASTS_H

#include "clc/lexer.h"
#include "graph/objects.h"

/* How an expression takes a name: as in (global float *)name, or in &name. */
struct clr_name_use {
    bool is_cast, has_address;
    const struct clr_token *before; /* the last token in front that is neither ( nor & */
};

struct clr_name_use clr_name_use(const struct clr_token *name);

/* Whether the kernel that last wrote the memory casts its pointer, or hands that on in a program
 * which casts any. False if the trace has no source for it. */
bool clr_origin_may_cast(const struct clr_origin *origin);

#endif
