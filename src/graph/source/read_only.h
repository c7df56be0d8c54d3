/* Proves from its text that a kernel cannot store through a const pointer.
 *
 * The compiler refuses a store to const, so it takes a pointer without const: a cast, a conversion,
 * or the address of an element. The proof accepts only uses that give none of those. */
#ifndef CLR_GRAPH_SOURCE_READ_ONLY_H
#define CLR_GRAPH_SOURCE_READ_ONLY_H

#include "graph/objects.h"

/* Sets proved[i] for each such parameter. `unit` is the source that defines the kernel. */
void clr_prove_read_only(const struct clr_program *unit, const struct clr_kernel *kernel,
                         bool *proved);

#endif
