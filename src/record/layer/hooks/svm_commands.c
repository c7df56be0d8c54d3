/* The commands of SVM and USM. They are recorded like those of buffers, on their allocations. */
#include "record/layer/hooks/allocations.h"
#include "record/layer/hooks/intercept.h"
#include "record/layer/hooks/transfers.h"
#include "record/layer/state/allocations.h"

typedef void(CL_CALLBACK *free_callback)(cl_command_queue, cl_uint, void **, void *);

static cl_int CL_API_CALL copy(cl_command_queue queue, cl_bool blocking, void *target,
                               const void *source, size_t size, WAITS)
{
    struct transfer transfer = {.call = ENQUEUE(queue)};
    struct area from = pointer_area(source, size);
    struct area to = pointer_area(target, size);

    if (to.memory && !from.memory) {
        begin_write(&transfer, to, blocking, source, 0, 0);
        return end_write(
            &transfer, blocking,
            NEXT_LIKE(copy)(queue, blocking, target, source, size, PASS_WAITS(transfer.call)));
    }
    transfer.call.blocking = blocking;
    if (to.memory)
        begin_copy(&transfer.call, from, to);
    else if (from.memory)
        begin_read(&transfer, from, blocking, target, 0, 0);
    else
        enqueue_begin_marker(&transfer.call, false);
    return end_read(&transfer, NEXT_LIKE(copy)(queue, CL_FALSE, target, source, size,
                                               PASS_WAITS(transfer.call)));
}

static void begin_pointer_fill(struct enqueue *call, void *target, size_t size, const void *pattern,
                               size_t pattern_size)
{
    struct area to = pointer_area(target, size);

    if (to.memory)
        begin_fill(call, to, pattern, pattern_size);
    else
        enqueue_begin_marker(call, false);
}

static cl_int CL_API_CALL fill(cl_command_queue queue, void *target, const void *pattern,
                               size_t pattern_size, size_t size, WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    begin_pointer_fill(&call, target, size, pattern, pattern_size);
    return enqueue_end(
        &call, NEXT_LIKE(fill)(queue, target, pattern, pattern_size, size, PASS_WAITS(call)));
}

static cl_int CL_API_CALL set_bytes(cl_command_queue queue, void *target, cl_int value, size_t size,
                                    WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    begin_pointer_fill(&call, target, size, &(cl_uchar){(cl_uchar)value}, 1);
    return enqueue_end(&call, NEXT_LIKE(set_bytes)(queue, target, value, size, PASS_WAITS(call)));
}

/* With a callback, freeing is the program's own job. */
static cl_int CL_API_CALL free_later(cl_command_queue queue, cl_uint count, void **pointers,
                                     free_callback callback, void *user_data, WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    for (cl_uint i = 0; pointers && !callback && i < count; i++)
        allocation_forget(pointers[i]);
    enqueue_begin_marker(&call, false);
    return enqueue_end(&call, next.clEnqueueSVMFree(queue, count, pointers, callback, user_data,
                                                    PASS_WAITS(call)));
}

/* A replay uses one device, where migration and advice only order commands. */
static cl_int CL_API_CALL migrate(cl_command_queue queue, cl_uint count, const void **pointers,
                                  const size_t *sizes, cl_mem_migration_flags flags, WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    enqueue_begin_marker(&call, false);
    return enqueue_end(
        &call, next.clEnqueueSVMMigrateMem(queue, count, pointers, sizes, flags, PASS_WAITS(call)));
}

static cl_int CL_API_CALL advise(cl_command_queue queue, const void *pointer, size_t size,
                                 cl_bitfield advice, WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    enqueue_begin_marker(&call, false);
    return enqueue_end(&call, NEXT_LIKE(advise)(queue, pointer, size, advice, PASS_WAITS(call)));
}

void hook_svm_commands(cl_icd_dispatch *table)
{
    table->clEnqueueSVMFree = free_later;
    table->clEnqueueSVMMigrateMem = migrate;
    INTERCEPT(table, clEnqueueSVMMemcpy, copy);
    INTERCEPT(table, clEnqueueSVMMemFill, fill);
    WRAP_EXTENSION(clEnqueueMemcpyINTEL, copy);
    WRAP_EXTENSION(clEnqueueMemFillINTEL, fill);
    WRAP_EXTENSION(clEnqueueMemsetINTEL, set_bytes);
    WRAP_EXTENSION(clEnqueueMigrateMemINTEL, advise);
    WRAP_EXTENSION(clEnqueueMemAdviseINTEL, advise);
}
