#include "record/layer/hooks/zeros.h"

#include "record/layer/watch/fine_grained.h"
#include "record/layer/watch/waits.h"
#include "trace/codec/geometry.h"

#include <sys/mman.h>
#include <unistd.h>

/* From this size on, copying zeros costs more than the other ways. */
enum { LARGE = 256 << 10 };

/* These are from cl_ext_buffer_device_address, which older headers lack. */
enum { PRIVATE_ADDRESS_PROPERTY = 0x5000, DEVICE_ADDRESS_QUERY = 0x5001 };

static const cl_mem_flags host_flags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
static const cl_mem_flags access_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY |
                                         CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY |
                                         CL_MEM_HOST_NO_ACCESS;

bool zeros_wanted(void)
{
    return !recorder_options->exact && recorder_state != RECORDER_STOPPED && !is_between_blocks();
}

static void record_unfilled(void)
{
    record_missing("new memory that could not be filled with zeros");
}

static size_t page_size(void)
{
    return (size_t)getpagesize();
}

static char *page_up(char *address)
{
    return address + -(uintptr_t)address % page_size();
}

/* Any other property may import memory, whose contents belong to someone else. */
static bool only_choose_placement(const cl_mem_properties *properties)
{
    for (const cl_mem_properties *pair = properties; pair && *pair; pair += 2)
        if (*pair != CL_MEM_ALLOC_FLAGS_INTEL && *pair != CL_MEM_CHANNEL_INTEL &&
            *pair != CL_MEM_ALLOC_BUFFER_LOCATION_INTEL && *pair != PRIVATE_ADDRESS_PROPERTY)
            return false;
    return true;
}

/* The driver may run no command until a callback returns or the host lets a kernel go on. */
static bool may_wait(void)
{
    return !callbacks_in_this_thread && !open_user_events && !fine_grained_is_used();
}

/* Pages of a large calloc take no RAM until they are written. The block has a page to spare at each
 * end, since a driver's own has room there too, which a faulty kernel may rely on. */
static void use_as_storage(struct creation *call, size_t size)
{
    call->zeros = size < SIZE_MAX / 2 ? calloc(1, size + 3 * page_size()) : NULL;
    if (!call->zeros)
        return;
    call->host = page_up(call->zeros) + page_size();
    call->flags = (call->flags & ~host_flags) | CL_MEM_USE_HOST_PTR;
}

static void use_as_source(struct creation *call, size_t size)
{
    call->zeros = call->host = calloc(1, size);
    if (call->zeros)
        call->flags |= CL_MEM_COPY_HOST_PTR;
}

void zeros_offer(struct creation *call, const cl_mem_properties *properties)
{
    const struct context *context = object_find(call->parent, OBJECT_CONTEXT);
    const struct memory *memory = call->memory;
    size_t size;

    if (!zeros_wanted() || !context || call->host || memory->root != memory ||
        call->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR))
        return;
    call->filling = only_choose_placement(properties) ? FILLING_BY_COMMAND : FILLING_FORBIDDEN;
    /* A pitch without a pointer is an error, which the program must still get. */
    if ((properties && *properties) || call->flags & ~(host_flags | access_flags) ||
        call->row_pitch || call->slice_pitch ||
        !clr_extent_bytes(&memory->extent, memory->pixel_size, &size) || !size)
        return;
    if (!call->flags)
        call->flags = context->default_flags;
    if (size >= LARGE && context->uses_host_memory && memory->type == CL_MEM_OBJECT_BUFFER)
        use_as_storage(call, size);
    else if (size < LARGE || context->uses_host_memory || !may_wait())
        use_as_source(call, size);
}

static void CL_CALLBACK free_zeros(cl_mem handle, void *block)
{
    (void)handle;
    free(block);
}

bool zeros_were_refused(struct creation *call)
{
    if (!call->zeros)
        return false;
    if (call->handle && call->flags & CL_MEM_USE_HOST_PTR)
        next.clSetMemObjectDestructorCallback(call->handle, free_zeros, call->zeros);
    else
        free(call->zeros);
    call->zeros = call->host = NULL;
    call->flags = call->memory->flags;
    if (call->handle) {
        call->memory->made_from_zeros = true;
        call->filling = FILLING_NONE;
    }
    return !call->handle;
}

static cl_int enqueue_allocation_fill(cl_command_queue queue, const struct memory *memory)
{
    __typeof__(next.clEnqueueSVMMemFill) fill =
        memory->is_usm ? __extension__(__typeof__(fill))
                             device_function(queue_device(queue), "clEnqueueMemFillINTEL")
                       : next.clEnqueueSVMMemFill;

    return fill ? fill(queue, (void *)memory->address, &(cl_uchar){0}, 1, memory->extent.size[0], 0,
                       NULL, NULL)
                : CL_INVALID_OPERATION;
}

static cl_int enqueue_fill(cl_command_queue queue, const struct memory *memory, cl_mem handle)
{
    static const cl_uint4 zeros;
    size_t size = memory->extent.size[0];
    size_t width = sizeof zeros;

    if (memory->address)
        return enqueue_allocation_fill(queue, memory);
    if (memory->type != CL_MEM_OBJECT_BUFFER)
        return next.clEnqueueFillImage(queue, handle, &zeros, (size_t[3]){0}, memory->extent.size,
                                       0, NULL, NULL);
    while (size % width)
        width /= 2;
    return next.clEnqueueFillBuffer(queue, handle, &zeros, width, 0, size, 0, NULL, NULL);
}

/* The queue is the layer's own, so nothing of the program's holds it back. An unfinished fill could
 * overwrite the program's data, so the wait has no limit, and inside a callback nothing is filled.
 */
static bool fill_by_command(const struct memory *memory, cl_mem handle, cl_device_id device)
{
    const struct context *context = context_of(&memory->object);
    cl_command_queue queue = NULL;
    bool filled;

    if (context && !callbacks_in_this_thread)
        queue = next.clCreateCommandQueue(context->object.handle, device ? device : context->device,
                                          0, NULL);
    if (!queue)
        return false;
    filled =
        enqueue_fill(queue, memory, handle) == CL_SUCCESS && next.clFinish(queue) == CL_SUCCESS;
    next.clReleaseCommandQueue(queue);
    return filled;
}

void zeros_finish(const struct creation *call)
{
    if (call->filling == FILLING_FORBIDDEN ||
        (call->filling == FILLING_BY_COMMAND && !fill_by_command(call->memory, call->handle, NULL)))
        record_unfilled();
}

/* Dropped pages come back as zeros, and take no RAM until then. That holds only for private
 * anonymous memory, which is just where MADV_FREE works. */
static void clear_without_touching(char *bytes, size_t size)
{
    char *first = page_up(bytes);
    size_t head = (size_t)(first - bytes);
    size_t middle = (size - head) / page_size() * page_size();

    if (madvise(first, middle, MADV_FREE) != 0 || madvise(first, middle, MADV_DONTNEED) != 0)
        memset(first, 0, middle);
    memset(bytes, 0, head);
    memset(first + middle, 0, size - head - middle);
}

void zeros_fill_allocation(const struct memory *memory, cl_device_id device)
{
    const struct context *context = context_of(&memory->object);
    bool in_host_memory = context && context->uses_host_memory;
    size_t size = memory->extent.size[0];

    if (!zeros_wanted())
        return;
    if (in_host_memory && size >= LARGE)
        clear_without_touching((char *)memory->address, size);
    else if (in_host_memory || memory->is_fine_grained)
        memset((void *)memory->address, 0, size);
    else if (!fill_by_command(memory, NULL, device))
        record_unfilled();
}

/* An invalidating map may show any memory of the driver's, and all of it is then uploaded. A plain
 * one shows the object's own bytes. Clearing it instead could race with the program's stores.
 * A CPU's buffer is mapped in place, so there both kinds show the same. */
cl_map_flags zeros_map_flags(const struct memory *memory, cl_map_flags flags)
{
    const struct context *context;

    if (flags != CL_MAP_WRITE_INVALIDATE_REGION || !memory || !zeros_wanted())
        return flags;
    context = context_of(&memory->object);
    if (context && context->uses_host_memory && memory->type == CL_MEM_OBJECT_BUFFER)
        return flags;
    return CL_MAP_WRITE;
}

/* Sub-buffers and images inherit the flags about the host from their buffer. */
static cl_int CL_API_CALL get_memory_info(cl_mem handle, cl_mem_info what, size_t room,
                                          void *answer, size_t *needed)
{
    cl_int status = next.clGetMemObjectInfo(handle, what, room, answer, needed);
    const struct memory *memory;
    cl_mem_flags flags;

    /* The program can store such an address anywhere, and a replay's buffer has another. */
    if (status == CL_SUCCESS && answer && what == DEVICE_ADDRESS_QUERY)
        record_missing("a buffer's device address (cl_ext_buffer_device_address; pass the buffer "
                       "as an argument, or use clSVMAlloc)");
    if (status != CL_SUCCESS || !answer || (what != CL_MEM_FLAGS && what != CL_MEM_HOST_PTR))
        return status;
    memory = object_find(handle, OBJECT_MEMORY);
    if (!memory || !memory->root->made_from_zeros)
        return status;
    if (what == CL_MEM_HOST_PTR)
        return layer_answer(&(void *){NULL}, sizeof(void *), room, answer, needed);
    memcpy(&flags, answer, sizeof flags);
    if (flags & host_flags)
        flags = (flags & ~host_flags) | (memory->root->flags & host_flags);
    return layer_answer(&flags, sizeof flags, room, answer, needed);
}

void hook_zeros(cl_icd_dispatch *table)
{
    table->clGetMemObjectInfo = get_memory_info;
}
