#include "record/layer/allocations.h"

#include "record/layer/fine.h"
#include "record/layer/host_arrays.h"
#include "record/layer/intercept.h"
#include "record/layer/pending.h"
#include "record/layer/uses.h"
#include "record/layer/zeros.h"

#include <search.h>
#include <utlist.h>

struct memory *allocations;
static void *tree; /* the same by address, under the journal's lock */
static _Atomic bool ever_allocated;

/* Overlapping ranges are equal. */
static int compare_addresses(const void *one, const void *other)
{
    const struct memory *a = one;
    const struct memory *b = other;

    if (a->address + a->extent.size[0] <= b->address)
        return -1;
    return b->address + b->extent.size[0] <= a->address;
}

static struct memory *find(uintptr_t address, size_t size)
{
    struct memory key = {.address = address, .extent = {{size}}};
    struct memory **node;
    struct memory *found;

    journal_lock();
    node = tfind(&key, &tree, compare_addresses);
    found = node ? *node : NULL;
    journal_unlock();
    return found;
}

struct area pointer_area(const void *pointer, size_t size)
{
    uintptr_t address = (uintptr_t)pointer;
    struct memory *memory;

    if (!ever_allocated || !pointer)
        return (struct area){0};
    memory = find(address, 1);
    if (!memory && !size)
        memory = find(address - 1, 1);
    if (!memory || size > memory->address + memory->extent.size[0] - address)
        return (struct area){0};
    return (struct area){memory, {memory->object.id, {address - memory->address}}, {{size, 1, 1}}};
}

static void drop(struct memory *memory)
{
    fine_forget(memory);
    memory->is_freed = true;
    DL_DELETE(allocations, memory);
    journal_lock();
    tdelete(memory, &tree, compare_addresses);
    object_release_locked(&memory->object);
    journal_unlock();
}

void allocation_forget(const void *pointer)
{
    struct memory *memory;

    uses_lock();
    memory = find((uintptr_t)pointer, 1);
    if (memory && memory->address == (uintptr_t)pointer)
        drop(memory);
    uses_unlock();
}

static void watch(struct memory *memory)
{
    const struct context *context = context_of(&memory->object);
    struct clr_rows rows = clr_one_row((const void *)memory->address, memory->extent.size[0]);

    if (memory->fine)
        fine_created();
    else if (context && context->uses_host_memory)
        host_array_created(memory, &rows);
}

/* Recorded after the call, which is when its address is known. */
static void *allocated(cl_context context, cl_device_id device, void *pointer, size_t size,
                       cl_svm_mem_flags flags, cl_uint usm_type)
{
    struct memory *memory;

    if (!pointer) {
        journal_name_call(intercepted_name(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
        return NULL;
    }
    uses_lock();
    /* What was here has gone with its context. */
    while ((memory = find((uintptr_t)pointer, size))) {
        memory->unreported = false;
        drop(memory);
    }
    memory = memory_new(OBJECT_ALLOCATION, CL_MEM_OBJECT_BUFFER, (struct clr_extent){{size, 1, 1}},
                        flags);
    memory->address = (uintptr_t)pointer;
    memory->is_usm = usm_type;
    memory->fine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
    journal_note(RECORD(ALLOCATION, allocation, memory->object.id, id_of(context, OBJECT_CONTEXT),
                        flags, size, memory->address, usm_type),
                 NULL);
    object_created(memory, pointer, context, (struct clr_ticket){0}, CL_SUCCESS, NULL);
    /* A callback that waits for the lock could hold the fill back. */
    uses_unlock();
    zeros_fill_allocation(memory, device);
    uses_lock();
    DL_APPEND(allocations, memory);
    journal_lock();
    tsearch(memory, &tree, compare_addresses);
    journal_unlock();
    ever_allocated = true;
    watch(memory);
    uses_unlock();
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
    bool shared = strcmp(intercepted_name(), "clSharedMemAllocINTEL") == 0;

    (void)properties;
    return allocated(context, device, forward(), size, shared ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0,
                     shared ? CL_MEM_TYPE_SHARED_INTEL : CL_MEM_TYPE_DEVICE_INTEL);
}

/* The blocking kind tells the program of earlier reads. */
static cl_int CL_API_CALL free_now(cl_context context, void *pointer)
{
    cl_int status;

    (void)context;
    pending_drain();
    allocation_forget(pointer);
    status = forward_for_status();
    pending_drain();
    return status;
}

void hook_allocations(cl_icd_dispatch *table)
{
    INTERCEPT(table, clSVMAlloc, allocate_svm);
    INTERCEPT(table, clSVMFree, free_now);
    WRAP_EXTENSION(clHostMemAllocINTEL, allocate_host);
    WRAP_EXTENSION(clDeviceMemAllocINTEL, allocate_for_device);
    WRAP_EXTENSION(clSharedMemAllocINTEL, allocate_for_device);
    WRAP_EXTENSION(clMemFreeINTEL, free_now);
    WRAP_EXTENSION(clMemBlockingFreeINTEL, free_now);
}
