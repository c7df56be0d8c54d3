/* Creation of buffers and pipes, and the part that images share with them. */
#ifndef CLR_RECORD_LAYER_HOOKS_BUFFERS_H
#define CLR_RECORD_LAYER_HOOKS_BUFFERS_H

#include "record/layer/hooks/signatures.h"
#include "record/layer/hooks/zeros.h"

struct creation begin_memory(void *parent, cl_mem_object_type type, struct clr_extent extent,
                             cl_mem_flags flags, void *host);
struct creation begin_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host);
/* Makes the current call, with zeros if it can. Returns the program's place for the error. */
cl_int *forward_creation(struct creation *call, const struct arguments *given);
cl_mem end_memory(const struct creation *call, cl_int *error);

#endif
