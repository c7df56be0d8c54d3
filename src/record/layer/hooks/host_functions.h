/* Destructors, native kernels and the callback of clEnqueueSVMFree. Each tells the program that
 * earlier commands have ended, so it may change or free what a read has filled. The layer runs
 * first, and records those bytes. */
#ifndef CLR_RECORD_LAYER_HOOKS_HOST_FUNCTIONS_H
#define CLR_RECORD_LAYER_HOOKS_HOST_FUNCTIONS_H

#include "record/layer/state/command.h"

typedef void(CL_CALLBACK *free_callback)(cl_command_queue, cl_uint, void **, void *);

struct native_kernel {
    void(CL_CALLBACK *function)(void *);
    void *block;
    size_t size;
    cl_uint count;
    const cl_mem *objects;
    const void **places;
};

/* These make the driver's call. */
cl_int forward_native_kernel(const struct enqueue *call, const struct native_kernel *kernel);
cl_int forward_svm_free(const struct enqueue *call, cl_uint count, void **pointers,
                        free_callback notify, void *user_data);

#endif
