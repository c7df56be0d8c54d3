/* Compiles the variants of a timed sweep on all cores.
 *
 * PoCL compiles one thing at a time in a process, much of it only at the first launch, and that is
 * most of a cold grid's time. So further workers, the helpers, each launch some of the coming
 * variants and leave them in the driver's cache. They give no rows, and what fails for them is left
 * for the runner to find. The runner waits meanwhile, and they are idle while it times. */
#ifndef CLR_TOOLS_SWEEP_PRECOMPILER_H
#define CLR_TOOLS_SWEEP_PRECOMPILER_H

#include "points/rows.h"
#include "tools/sweep/definition.h"

struct clr_precompiler;

/* `session` is the runner's, with its device chosen. Returns NULL for a sweep or a device that
 * would not gain. The other functions do nothing with NULL. */
struct clr_precompiler *clr_precompiler_new(const struct clr_sweep *sweep,
                                            struct clr_session *session, const char *selector);
void clr_precompiler_free(struct clr_precompiler *precompiler);

/* Comes before each request, with the points that have no rows; their `first` counts all that the
 * runner has finished. Returns how many of them the request should have. */
size_t clr_precompile(struct clr_precompiler *precompiler, struct clr_points points);

/* Takes the rows of that request, whose times tell how much of it was the compiler's. */
void clr_precompiler_see(struct clr_precompiler *precompiler, const struct clr_rows *rows);

#endif
