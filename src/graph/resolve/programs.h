/* Resolves the records about programs and their kernels. Each build is a program of its own,
 * since launches of the previous one may still be held. */
#ifndef CLR_GRAPH_RESOLVE_PROGRAMS_H
#define CLR_GRAPH_RESOLVE_PROGRAMS_H

#include "graph/resolve/state.h"

int clr_resolve_program(struct clr_resolver *resolver, const struct clr_record *record,
                        struct clr_error *err);

/* The kernel as the build for this device has it. */
struct clr_kernel *clr_kernel_on_device(const struct clr_resolver *resolver,
                                        struct clr_kernel *kernel, uint64_t device);

#endif
