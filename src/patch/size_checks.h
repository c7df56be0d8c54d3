/* A patched source may give a typedef or struct another size, and PoCL takes any size for those. */
#ifndef CLR_PATCH_SIZE_CHECKS_H
#define CLR_PATCH_SIZE_CHECKS_H

#include "clc/tokens.h"
#include "graph/resolve/catalog.h"

/* The name that a failed guard leaves in the build log; KERNEL_ARGUMENT follows. */
#define CLR_GUARD_PREFIX "clr_other_size_for_"

/* Text to follow the patched code, which builds only if each such argument of the program's
 * launched kernels still has the size that the trace holds. NULL if there are none. */
char *clr_guard_arguments(const struct clr_catalog *catalog, const struct clr_program *program,
                          const struct clr_lexed *lexed);

#endif
