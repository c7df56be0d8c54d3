#include "record/layer/hooks/host_functions.h"

#include "record/layer/hooks/intercept.h"
#include "record/layer/watch/held_writes.h"
#include "record/layer/watch/unfinished_reads.h"
#include "record/layer/watch/watch.h"

typedef void(CL_CALLBACK *destructor_callback)(void *, void *);

struct destructor {
    struct deferred deferred;
    destructor_callback notify;
    void *handle, *user_data;
    uint64_t memory; /* the id of the object, or 0 if that is no memory */
};

static void run_destructor(struct deferred *deferred)
{
    struct destructor destructor = *(struct destructor *)deferred;

    free(deferred);
    reads_end_with_memory(destructor.memory);
    completion_seen();
    callbacks_in_this_thread++;
    destructor.notify(destructor.handle, destructor.user_data);
    callbacks_in_this_thread--;
}

static void CL_CALLBACK on_destruction(void *handle, void *pointer)
{
    struct destructor *destructor = pointer;

    destructor->handle = handle;
    if (holds_any_lock())
        defer_until_unlocked(&destructor->deferred);
    else
        run_destructor(&destructor->deferred);
}

static cl_int CL_API_CALL set_destructor(void *handle, destructor_callback notify, void *user_data)
{
    struct destructor *destructor;
    cl_int status;

    if (!notify)
        return forward_for_status();
    destructor = layer_allocate(sizeof *destructor);
    *destructor = (struct destructor){.deferred.run = run_destructor,
                                      .notify = notify,
                                      .user_data = user_data,
                                      .memory = id_of(handle, OBJECT_MEMORY)};
    status = NEXT_LIKE(set_destructor)(handle, on_destruction, destructor);
    if (status != CL_SUCCESS)
        free(destructor);
    return status;
}

/* The driver copies this, with the program's block behind it. Its size keeps the block aligned. */
union native_header {
    struct {
        void(CL_CALLBACK *function)(void *);
        bool has_block;
    };
    char padding[sizeof(cl_long16)];
};

static void CL_CALLBACK run_native_kernel(void *block)
{
    union native_header header;

    memcpy(&header, block, sizeof header);
    completion_seen();
    callbacks_in_this_thread++;
    header.function(header.has_block ? (char *)block + sizeof header : NULL);
    callbacks_in_this_thread--;
    held_writes_after_native_kernel();
}

static cl_int enqueue_native_kernel(const struct enqueue *call, const struct native_kernel *kernel)
{
    return next.clEnqueueNativeKernel(call->handle, kernel->function, kernel->block, kernel->size,
                                      kernel->count, kernel->objects, kernel->places,
                                      PASS_WAITS(*call));
}

static bool is_valid(const struct native_kernel *kernel)
{
    return kernel->function && !kernel->block == !kernel->size && kernel->size < SIZE_MAX / 2 &&
           (kernel->count ? kernel->block && kernel->places : !kernel->places);
}

cl_int forward_native_kernel(const struct enqueue *call, const struct native_kernel *kernel)
{
    union native_header header = {.function = kernel->function, .has_block = kernel->block};
    struct native_kernel wrapped = *kernel;
    char *block;
    cl_int status;

    /* The program must still get its error. */
    if (!is_valid(kernel))
        return enqueue_native_kernel(call, kernel);
    wrapped.function = run_native_kernel;
    wrapped.size += sizeof header;
    wrapped.block = memcpy(layer_allocate(wrapped.size), &header, sizeof header);
    block = (char *)wrapped.block + sizeof header;
    if (kernel->block)
        memcpy(block, kernel->block, kernel->size);
    if (kernel->count)
        wrapped.places = layer_allocate(kernel->count * sizeof *wrapped.places);
    for (cl_uint i = 0; i < kernel->count; i++)
        wrapped.places[i] = block + ((const char *)kernel->places[i] - (char *)kernel->block);
    held_writes_expect_native_kernel();
    status = enqueue_native_kernel(call, &wrapped);
    if (status != CL_SUCCESS)
        held_writes_after_native_kernel();
    free(wrapped.block);
    free(wrapped.places);
    return status;
}

struct svm_free {
    free_callback notify;
    void *user_data;
};

static void CL_CALLBACK on_svm_free(cl_command_queue queue, cl_uint count, void **pointers,
                                    void *pointer)
{
    struct svm_free callback = *(struct svm_free *)pointer;

    free(pointer);
    completion_seen();
    callbacks_in_this_thread++;
    callback.notify(queue, count, pointers, callback.user_data);
    callbacks_in_this_thread--;
}

cl_int forward_svm_free(const struct enqueue *call, cl_uint count, void **pointers,
                        free_callback notify, void *user_data)
{
    struct svm_free *callback;
    cl_int status;

    if (!notify)
        return next.clEnqueueSVMFree(call->handle, count, pointers, NULL, user_data,
                                     PASS_WAITS(*call));
    callback = layer_allocate(sizeof *callback);
    *callback = (struct svm_free){.notify = notify, .user_data = user_data};
    status = next.clEnqueueSVMFree(call->handle, count, pointers, on_svm_free, callback,
                                   PASS_WAITS(*call));
    if (status != CL_SUCCESS)
        free(callback);
    return status;
}

void hook_host_functions(cl_icd_dispatch *table)
{
    INTERCEPT(table, clSetMemObjectDestructorCallback, set_destructor);
    INTERCEPT(table, clSetContextDestructorCallback, set_destructor);
    INTERCEPT(table, clSetProgramReleaseCallback, set_destructor);
}
