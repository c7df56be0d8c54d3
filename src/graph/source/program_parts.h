/* A program as its author gave it, for showing. */
#ifndef CLR_GRAPH_SOURCE_PROGRAM_PARTS_H
#define CLR_GRAPH_SOURCE_PROGRAM_PARTS_H

#include "clc/text/includes.h"
#include "graph/objects.h"

/* Returns "source", "binary", "spirv", "built-in" or "linked". */
const char *clr_form_name(enum clr_program_form form);

/* Returns its options, to free, without the one that a recording adds. */
char *clr_own_options(const struct clr_program *program);

/* Lists each struct clr_included once, by path. The list borrows them. */
GPtrArray *clr_included_files(const struct clr_program *program);

#endif
