/* What a program's source text shows about its kernels. Every answer errs on the safe side. */
#ifndef CLR_PATCH_SOURCE_H
#define CLR_PATCH_SOURCE_H

#include "graph/op.h"

/* Sets a built program's `state`, and a launched kernel's `only_read`. */
void clr_source_annotate(const struct clr_op *op);

/* Whether the source or its options have a word that contains one of `parts`, which ends in NULL.
 */
bool clr_source_mentions(const struct clr_program *program, const char *const *parts);

/* Whether it could have program-scope variables in text that the trace does not hold. */
bool clr_source_may_hide_state(const struct clr_program *program);

#endif
