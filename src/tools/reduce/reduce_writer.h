/* Writes a scene as the trace that the user gets. */
#ifndef CLR_TOOLS_REDUCE_REDUCE_WRITER_H
#define CLR_TOOLS_REDUCE_REDUCE_WRITER_H

#include "tools/reduce/reduce_evidence.h"

/* Each read keeps only the part for which the right driver still gives what it gave at first, and
 * expects that. If no driver is right, it expects nothing of any kernel. */
int clr_write_reduced(const struct clr_examiner *examiner, const struct clr_scene *scene,
                      const struct clr_evidence *evidence, const char *path, struct clr_error *err);

#endif
