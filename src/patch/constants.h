/* Gives a program-scope variable other contents, by writing its initialiser. */
#ifndef CLR_PATCH_CONSTANTS_H
#define CLR_PATCH_CONSTANTS_H

#include "graph/source/probe_cache.h"

/* Replaces the program's code. Every line keeps its number. `old` describes the variable. */
int clr_write_constant(struct clr_probe_cache *probes, struct clr_program *program,
                       const char *name, const struct clr_answer *old, const void *bytes,
                       struct clr_error *err);

#endif
