/* What the host changes as a whole. A number that it overwrote may have kept some of its bytes by
 * chance, and a replay must not mix those with its own. */
#ifndef CLR_GRAPH_RESOLVE_ELEMENTS_H
#define CLR_GRAPH_RESOLVE_ELEMENTS_H

#include "graph/objects.h"

/* The size of a pixel, or of one number of the type that `origin` names; else 4. */
size_t clr_element_size(const struct clr_memory *memory, struct clr_origin origin);

/* For memory that kernels take as bytes, as OpenCV's take all: whether each word of it is a float
 * of a usual size. */
bool clr_holds_floats(const char *bytes, size_t size);

#endif
