/* Stands in for a driver that shares buffers with OpenGL, which none does without a GPU. A shared
 * buffer has 16 words, and OpenGL has left the number of acquires so far in each. */
#include <CL/cl_layer.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

enum { SIZE = 16 * sizeof(cl_uint) };

static cl_icd_dispatch next;

static cl_mem CL_API_CALL create(cl_context context, cl_mem_flags flags, cl_GLuint name, int *error)
{
    (void)name;
    return next.clCreateBuffer(context, flags | CL_MEM_HOST_NO_ACCESS, SIZE, NULL, error);
}

static cl_int CL_API_CALL acquire(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    static cl_uint frame;

    (void)count;
    frame++;
    return next.clEnqueueFillBuffer(queue, objects[0], &frame, sizeof frame, 0, SIZE, wait_count,
                                    waits, event);
}

static cl_int CL_API_CALL release(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    (void)count, (void)objects;
    return next.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                      cl_uint *num_entries_ret,
                                      const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table;

    next = table = *target_dispatch;
    table.clCreateFromGLBuffer = create;
    table.clEnqueueAcquireGLObjects = acquire;
    table.clEnqueueReleaseGLObjects = release;
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
