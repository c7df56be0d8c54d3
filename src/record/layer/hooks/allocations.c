/* Allocating and freeing SVM and USM. */
#include "record/layer/state/allocations.h"
#include "record/layer/hooks/enqueue.h"
#include "record/layer/hooks/host_functions.h"
#include "record/layer/hooks/intercept.h"
#include "record/layer/hooks/zeros.h"
#include "record/layer/watch/fine_grained.h"
#include "record/layer/watch/host_arrays.h"
#include "record/layer/watch/unfinished_reads.h"
#include "record/layer/watch/watch.h"

static void drop(struct memory *memory)
{
    if (memory->is_fine_grained)
        fine_grained_remove(memory);
    host_array_forget(memory);
    allocation_remove(memory);
}

/* This comes before the driver frees the memory. */
static void allocation_forget(const void *pointer)
{
    struct memory *memory;

    lock_take(&watch_lock);
    memory = allocation_find((uintptr_t)pointer, 1);
    if (memory && memory->address == (uintptr_t)pointer) {
        struct clr_rows rows = clr_one_row(pointer, memory->extent.size[0]);

        reads_abandon(&rows);
        if (memory->is_fine_grained)
            fine_grained_drop_shadow(memory);
        drop(memory);
    }
    lock_release(&watch_lock);
}

static void start_watching(struct memory *memory)
{
    const struct context *context = context_of(&memory->object);
    struct clr_rows rows = clr_one_row((const void *)memory->address, memory->extent.size[0]);

    if (memory->is_fine_grained)
        fine_grained_add(memory);
    else if (context && context->uses_host_memory)
        host_array_created(memory, &rows);
}

/* An allocation is recorded after the call, which is when its address is known. */
static void *allocated(cl_context context, cl_device_id device, void *pointer, size_t size,
                       cl_svm_mem_flags flags, cl_uint usm_type)
{
    struct memory *memory;

    if (!pointer) {
        record_call_name(intercepted()->name, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        return NULL;
    }
    lock_take(&watch_lock);
    /* Any allocation that had these addresses has gone with its context. */
    while ((memory = allocation_find((uintptr_t)pointer, size)))
        drop(memory);
    memory = memory_new(OBJECT_ALLOCATION, CL_MEM_OBJECT_BUFFER, (struct clr_extent){{size, 1, 1}},
                        flags);
    memory->address = (uintptr_t)pointer;
    memory->is_usm = usm_type;
    memory->is_fine_grained = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
    record_now(RECORD(ALLOCATION, allocation, .id = memory->object.id,
                      .context = id_of(context, OBJECT_CONTEXT), .flags = flags, .size = size,
                      .address = memory->address, .usm_type = usm_type),
               NULL);
    object_created(memory, pointer, context, NULL);
    /* A callback that waits for the lock could hold the fill back. */
    lock_release(&watch_lock);
    zeros_fill_allocation(memory, device);
    lock_take(&watch_lock);
    allocation_add(memory);
    start_watching(memory);
    lock_release(&watch_lock);
    return pointer;
}

static void *CL_API_CALL allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size)
{
    return allocated(context, NULL, forward(), size, flags, 0);
}

static void *CL_API_CALL allocate_host(cl_context context, const void *properties, size_t size)
{
    (void)properties;
    return allocated(context, NULL, forward(), size, CL_MEM_SVM_FINE_GRAIN_BUFFER,
                     CL_MEM_TYPE_HOST_INTEL);
}

static void *CL_API_CALL allocate_for_device(cl_context context, cl_device_id device,
                                             const void *properties, size_t size)
{
    bool shared = strcmp(intercepted()->name, "clSharedMemAllocINTEL") == 0;

    (void)properties;
    return allocated(context, device, forward(), size, shared ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0,
                     shared ? CL_MEM_TYPE_SHARED_INTEL : CL_MEM_TYPE_DEVICE_INTEL);
}

/* A free that blocks tells the program that earlier reads have ended. */
static cl_int CL_API_CALL free_now(cl_context context, void *pointer)
{
    cl_int status;

    (void)context;
    completion_seen();
    allocation_forget(pointer);
    status = forward_for_status();
    completion_seen();
    return status;
}

/* With a callback, freeing is the program's own job. */
static cl_int CL_API_CALL free_later(cl_command_queue queue, cl_uint count, void **pointers,
                                     free_callback callback, void *user_data, WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    for (cl_uint i = 0; pointers && !callback && i < count; i++)
        allocation_forget(pointers[i]);
    enqueue_begin_stand_in(&call);
    return enqueue_end(&call, forward_svm_free(&call, count, pointers, callback, user_data));
}

void hook_allocations(cl_icd_dispatch *table)
{
    INTERCEPT(table, clEnqueueSVMFree, free_later);
    INTERCEPT(table, clSVMAlloc, allocate_svm);
    INTERCEPT(table, clSVMFree, free_now);
    WRAP_EXTENSION(clHostMemAllocINTEL, allocate_host);
    WRAP_EXTENSION(clDeviceMemAllocINTEL, allocate_for_device);
    WRAP_EXTENSION(clSharedMemAllocINTEL, allocate_for_device);
    WRAP_EXTENSION(clMemFreeINTEL, free_now);
    WRAP_EXTENSION(clMemBlockingFreeINTEL, free_now);
}
