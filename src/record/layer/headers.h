/* Embeds the files that a source includes. */
#ifndef CLR_RECORD_LAYER_HEADERS_H
#define CLR_RECORD_LAYER_HEADERS_H

#include "record/layer/kernels.h"

/* The in-memory headers of clCompileProgram. */
struct headers {
    cl_uint count;
    const cl_program *programs;
    const char **names;
};

/* Before the program's build record. */
void record_includes(const struct program *program, const char *options, struct headers headers);

#endif
