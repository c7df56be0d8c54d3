/* Tells whether a program is the one that was tuned. */
#ifndef CLR_TOOLS_TUNED_SOURCE_DIGEST_H
#define CLR_TOOLS_TUNED_SOURCE_DIGEST_H

#include "graph/objects.h"

/* Returns a digest of the code, its included files and its options, to free. The folders in which
 * the files lie do not count. The program may be NULL. */
char *clr_source_digest(struct clr_program *program);

/* Lists the program, unless it is NULL, and then each that it is linked from. */
GPtrArray *clr_program_and_inputs(struct clr_program *program);

#endif
