/* One driver kernel for each kernel of the trace, with the arguments that it holds. */
#ifndef CLR_REPLAY_ENGINE_KERNELS_H
#define CLR_REPLAY_ENGINE_KERNELS_H

#include "replay/engine/allocations.h"

struct clr_kernels {
    struct clr_device *device;
    struct clr_allocations *allocations;
    struct clr_object_table *bound, *samplers;
    struct clr_object_table *builds; /* It has the build of each program that has a kernel here. */
};

void clr_kernels_init(struct clr_kernels *kernels, struct clr_allocations *allocations);
void clr_kernels_clear(struct clr_kernels *kernels);

/* Before another run: drops the kernels whose programs have variables. With `forget_arguments`, the
 * others get all their arguments again. */
void clr_kernels_restart(struct clr_kernels *kernels, bool forget_arguments);

/* Builds its program and makes it, unless that is done. */
int clr_kernel_create(struct clr_kernels *kernels, const struct clr_kernel *kernel,
                      struct clr_error *err);

/* NULL unless it has been made. */
cl_kernel clr_kernel_handle(const struct clr_kernels *kernels, const struct clr_kernel *kernel);

/* Calls clSetKernelArg for the arguments that differ from the kernel's current ones. Memory must
 * have its handles. *is_new says that the driver has not seen this kernel with this local memory.
 * Returns NULL on failure. */
cl_kernel clr_kernel_bind(struct clr_kernels *kernels, const struct clr_launch *launch,
                          bool *is_new, struct clr_error *err);

int clr_check_local_memory(const struct clr_device *device, const struct clr_launch *launch,
                           struct clr_error *err);

/* Drops the kernels whose current arguments keep this memory alive. */
void clr_kernels_let_go_of(struct clr_kernels *kernels, const struct clr_memory *memory);

#endif
