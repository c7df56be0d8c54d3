/* One driver kernel for each kernel of the trace, with the arguments that it holds. */
#ifndef CLR_REPLAY_ENGINE_KERNELS_H
#define CLR_REPLAY_ENGINE_KERNELS_H

#include "replay/engine/allocations.h"

/* Builds its program and makes it, unless that is done. */
int clr_kernel_create(struct clr_device *device, struct clr_kernel *kernel, struct clr_error *err);

/* Of a kernel that has been made. */
cl_kernel clr_kernel_handle(const struct clr_kernel *kernel);

/* Calls clSetKernelArg for the arguments that differ from the kernel's current ones; memory must
 * have its handles. *is_new says that the driver has not seen this kernel with this local memory.
 * NULL on failure. */
cl_kernel clr_kernel_bind(struct clr_device *device, struct clr_allocations *allocations,
                          const struct clr_launch *launch, bool *is_new, struct clr_error *err);

int clr_check_local_memory(const struct clr_device *device, const struct clr_launch *launch,
                           struct clr_error *err);

/* Whether the kernel's current arguments keep this allocation alive. */
bool clr_kernel_holds(const struct clr_kernel *kernel, const struct clr_memory *memory);

#endif
