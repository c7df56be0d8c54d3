#include "record/layer/watch/snapshots.h"

#include "record/layer/watch/waits.h"

/* The queue is the layer's own, so that no command of the program can hold the read back. */
struct read {
    const struct memory *memory;
    cl_command_queue queue;
    void *bytes;
    size_t size;
    cl_event event;
};

static cl_int enqueue_allocation_read(struct read *read)
{
    __typeof__(next.clEnqueueSVMMemcpy) copy = next.clEnqueueSVMMemcpy;

    if (read->memory->is_usm)
        copy = __extension__(__typeof__(copy))
            device_function(queue_device(read->queue), "clEnqueueMemcpyINTEL");
    return copy(read->queue, CL_FALSE, read->bytes, (const void *)read->memory->address, read->size,
                0, NULL, &read->event);
}

/* Images, and buffers that the program has closed to the host, are read through a copy. */
static cl_int enqueue_object_read(struct read *read, cl_context context)
{
    const struct memory *memory = read->memory;
    bool is_buffer = memory->type == CL_MEM_OBJECT_BUFFER;
    cl_mem handle = memory->object.handle;
    cl_int status = CL_SUCCESS;
    cl_mem copy = NULL;

    if (!is_buffer || memory->flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))
        copy = next.clCreateBuffer(context, CL_MEM_READ_WRITE, read->size, NULL, &status);
    if (copy && is_buffer)
        status =
            next.clEnqueueCopyBuffer(read->queue, handle, copy, 0, 0, read->size, 0, NULL, NULL);
    else if (copy)
        status = next.clEnqueueCopyImageToBuffer(read->queue, handle, copy, (size_t[3]){0},
                                                 memory->extent.size, 0, 0, NULL, NULL);
    if (status == CL_SUCCESS)
        status = next.clEnqueueReadBuffer(read->queue, copy ? copy : handle, CL_FALSE, 0,
                                          read->size, read->bytes, 0, NULL, &read->event);
    if (copy)
        next.clReleaseMemObject(copy);
    return status;
}

static void CL_CALLBACK free_bytes(cl_event event, cl_int status, void *bytes)
{
    (void)event, (void)status;
    free(bytes);
}

/* A blocking read could deadlock: all of the driver's threads may be in callbacks that wait for the
 * watch lock. A read that is given up keeps its bytes until it ends. */
static bool read_from_device(struct read *read, const struct context *context, cl_device_id device)
{
    cl_int status;

    read->queue = next.clCreateCommandQueue(context->object.handle, device, 0, NULL);
    if (!read->queue)
        return false;
    status = read->memory->address ? enqueue_allocation_read(read)
                                   : enqueue_object_read(read, context->object.handle);
    if (status == CL_SUCCESS && !await_event(read->event, AWAIT_OWN_QUEUE)) {
        next.clSetEventCallback(read->event, CL_COMPLETE, free_bytes, read->bytes);
        read->bytes = NULL;
    }
    if (status == CL_SUCCESS) {
        status = event_status(read->event);
        next.clReleaseEvent(read->event);
    }
    next.clReleaseCommandQueue(read->queue);
    return read->bytes && status == CL_COMPLETE;
}

/* The start of the rows is to be freed. On failure it is NULL, and the trace says what it lacks. */
static struct clr_rows read_whole(const struct memory *memory, cl_device_id device)
{
    const struct context *context = context_of(&memory->object);
    const size_t *extent = memory->extent.size;
    size_t size = extent[0] * extent[1] * extent[2] * memory->pixel_size;
    struct read read = {
        .memory = memory, .bytes = size && context ? malloc(size) : NULL, .size = size};

    if (read.bytes && memory->address && context->uses_host_memory)
        return clr_one_row(memcpy(read.bytes, (const void *)memory->address, size), size);
    if (read.bytes && read_from_device(&read, context, device))
        return clr_one_row(read.bytes, size);
    free(read.bytes);
    record_missing(size ? "the contents of memory that the driver would not read"
                        : "the contents of a pipe");
    return (struct clr_rows){0};
}

void record_host_store(struct area to, const struct clr_rows *before, const struct clr_rows *after)
{
    uint64_t id = new_id();

    /* Under --exact, the old bytes may be freed heap. */
    if (before && !recorder_options->exact)
        record_now(RECORD(MAPPED, mapped, .map = id), before);
    record_now(RECORD(STORE, store, .to = to.place, .extent = to.extent, .map = id), after);
}

void record_output(const struct memory *memory, const struct clr_rows *rows)
{
    uint64_t id = new_id();

    record_now(RECORD(LOAD, load, .id = id, .from = {memory->object.id}, .extent = memory->extent),
               NULL);
    record_result(id, rows);
}

void snapshot_input(const struct memory *memory, cl_device_id device)
{
    struct clr_rows rows = read_whole(memory, device);

    if (rows.start)
        record_now(RECORD(STORE, store, .to = {memory->object.id}, .extent = memory->extent),
                   &rows);
    free((void *)rows.start);
}

void snapshot_output(const struct memory *memory, cl_device_id device)
{
    struct clr_rows rows = read_whole(memory, device);

    if (rows.start)
        record_output(memory, &rows);
    free((void *)rows.start);
}
