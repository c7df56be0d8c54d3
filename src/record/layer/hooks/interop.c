/* Memory that something other than a kernel or a transfer writes: OpenGL, a video decoder, another
 * API, a native kernel. The trace gets the bytes that it left, so a replay needs none of them. */
#include "record/layer/hooks/enqueue.h"
#include "record/layer/hooks/host_functions.h"
#include "record/layer/hooks/images.h"
#include "record/layer/hooks/intercept.h"
#include "record/layer/watch/accesses.h"
#include "record/layer/watch/snapshots.h"
#include "record/layer/watch/waits.h"

/* What another API shares is recorded as an ordinary buffer or image. */
static cl_mem CL_API_CALL create_shared(cl_context context)
{
    cl_mem handle = forward();
    cl_mem_object_type type = 0;
    cl_mem_flags flags = 0;
    size_t size = 0;
    struct creation call;

    if (!handle)
        return NULL;
    next.clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof type, &type, NULL);
    next.clGetMemObjectInfo(handle, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    if (type != CL_MEM_OBJECT_BUFFER)
        return adopt_image(context, handle, type, flags);
    next.clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof size, &size, NULL);
    call = begin_buffer(context, flags, size, NULL);
    call.handle = handle;
    return end_memory(&call, NULL);
}

/* Ends a command that has let something else write these objects, and records what they hold. */
static cl_int end_with_snapshots(struct enqueue *call, const char *name, cl_uint count,
                                 const cl_mem *objects, cl_int status)
{
    enqueue_unlock(call);
    if (status != CL_SUCCESS || !count)
        return enqueue_end(call, status);
    if (!call->skipped && !await_event(*call->event, AWAIT_BRIEFLY)) {
        record_missing(name);
        return enqueue_end(call, status);
    }
    lock_take(&watch_lock);
    for (cl_uint i = 0; i < count; i++) {
        struct memory *memory = object_find(objects[i], OBJECT_MEMORY);

        if (memory && call->skipped)
            memory->root->stale = true;
        else if (memory)
            snapshot_input(memory, queue_device(call->handle));
    }
    lock_release(&watch_lock);
    return enqueue_end(call, status);
}

static cl_int CL_API_CALL acquire(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    enqueue_need_event(&call);
    enqueue_begin_stand_in(&call);
    return end_with_snapshots(&call, intercepted()->name, count, objects,
                              NEXT_LIKE(acquire)(queue, count, objects, PASS_WAITS(call)));
}

/* What the other API gets is an output, unless kernels could only read it. */
static cl_int CL_API_CALL release(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  WAITS)
{
    struct enqueue call = ENQUEUE(queue);
    bool idle = objects && recorder_state == RECORDER_ON && object_find(queue, OBJECT_QUEUE) &&
                await_queue(queue, AWAIT_BRIEFLY);

    for (cl_uint i = 0; idle && waits && i < wait_count; i++)
        idle = await_event(waits[i], AWAIT_BRIEFLY);
    for (cl_uint i = 0; idle && i < count; i++) {
        const struct memory *memory = object_find(objects[i], OBJECT_MEMORY);

        if (memory && !(memory->flags & CL_MEM_READ_ONLY) && !memory->root->stale)
            snapshot_output(memory, queue_device(queue));
    }
    enqueue_begin_stand_in(&call);
    return enqueue_end(&call, NEXT_LIKE(release)(queue, count, objects, PASS_WAITS(call)));
}

static cl_int CL_API_CALL native_kernel(cl_command_queue queue, void(CL_CALLBACK *function)(void *),
                                        void *block, size_t size, cl_uint count,
                                        const cl_mem *objects, const void **places, WAITS)
{
    struct enqueue call = ENQUEUE(queue);
    const struct native_kernel kernel = {.function = function,
                                         .block = block,
                                         .size = size,
                                         .count = count,
                                         .objects = objects,
                                         .places = places};

    if (count)
        enqueue_need_event(&call);
    enqueue_begin_stand_in(&call);
    return end_with_snapshots(&call, "clEnqueueNativeKernel", count, objects,
                              forward_native_kernel(&call, &kernel));
}

/* Programs also look these up by name. */
#define INTERCEPT_BOTH(name, hook) (INTERCEPT(table, name, hook), WRAP_EXTENSION(name, hook))

void hook_interop(cl_icd_dispatch *table)
{
    table->clEnqueueNativeKernel = native_kernel;
    INTERCEPT_BOTH(clCreateFromGLBuffer, create_shared);
    INTERCEPT_BOTH(clCreateFromGLRenderbuffer, create_shared);
    INTERCEPT_BOTH(clCreateFromGLTexture, create_shared);
    INTERCEPT_BOTH(clCreateFromGLTexture2D, create_shared);
    INTERCEPT_BOTH(clCreateFromGLTexture3D, create_shared);
    INTERCEPT_BOTH(clCreateFromEGLImageKHR, create_shared);
    INTERCEPT_BOTH(clEnqueueAcquireGLObjects, acquire);
    INTERCEPT_BOTH(clEnqueueReleaseGLObjects, release);
    INTERCEPT_BOTH(clEnqueueAcquireEGLObjectsKHR, acquire);
    INTERCEPT_BOTH(clEnqueueReleaseEGLObjectsKHR, release);
    WRAP_EXTENSION(clCreateFromVA_APIMediaSurfaceINTEL, create_shared);
    WRAP_EXTENSION(clEnqueueAcquireVA_APIMediaSurfacesINTEL, acquire);
    WRAP_EXTENSION(clEnqueueReleaseVA_APIMediaSurfacesINTEL, release);
    WRAP_EXTENSION(clEnqueueAcquireExternalMemObjectsKHR, acquire);
    WRAP_EXTENSION(clEnqueueReleaseExternalMemObjectsKHR, release);
}
