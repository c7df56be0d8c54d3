/* A layer that calls each device a GPU, so that a CPU driver gets what a replay does for those. It
 * prints a line for each buffer of pinned memory. */
#include <CL/cl_layer.h>
#include <stdio.h>

#define EXPORT __attribute__((visibility("default")))

static cl_icd_dispatch next;

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                              size_t *size_out)
{
    cl_int status = next.clGetDeviceInfo(device, name, size, value, size_out);

    if (status == CL_SUCCESS && name == CL_DEVICE_TYPE && value)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    return status;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    if (flags == CL_MEM_ALLOC_HOST_PTR)
        fprintf(stderr, "pinned %zu\n", size);
    return next.clCreateBuffer(context, flags, size, host, status);
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                      cl_uint *num_entries_ret,
                                      const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table;

    next = table = *target_dispatch;
    table.clGetDeviceInfo = get_device_info;
    table.clCreateBuffer = create_buffer;
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
