/* What the hook of clSetKernelArg shares with the call layer, which has a quicker way past it. */
#ifndef CLR_RECORD_LAYER_HOOKS_KERNELS_H
#define CLR_RECORD_LAYER_HOOKS_KERNELS_H

#include "record/layer/state/kernels.h"

/* `kernel` is NULL for an unknown handle. Returns `status`. */
cl_int record_refused_argument(struct kernel *kernel, cl_uint index, size_t size, const void *bytes,
                               cl_int status);

#endif
