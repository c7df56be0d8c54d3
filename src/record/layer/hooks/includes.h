/* Records the files that a source includes. */
#ifndef CLR_RECORD_LAYER_HOOKS_INCLUDES_H
#define CLR_RECORD_LAYER_HOOKS_INCLUDES_H

#include "record/layer/state/programs.h"

/* The in-memory headers of clCompileProgram. */
struct headers {
    cl_uint count;
    const cl_program *programs;
    const char **names;
};

/* Call this before the record of the program's build. */
void record_includes(const struct program *program, const char *options, struct headers headers);

#endif
