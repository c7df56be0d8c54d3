#include "record/layer/watch/snapshots.h"

/* The queue is the layer's own, so that nothing of the program's can hold the read back. */
struct reader {
    cl_context context;
    cl_device_id device;
    cl_command_queue queue;
};

static cl_int read_allocation(const struct reader *reader, const struct memory *memory, void *bytes)
{
    __typeof__(next.clEnqueueSVMMemcpy) copy = next.clEnqueueSVMMemcpy;

    if (memory->is_usm)
        copy =
            __extension__(__typeof__(copy)) device_function(reader->device, "clEnqueueMemcpyINTEL");
    return copy(reader->queue, CL_TRUE, bytes, (const void *)memory->address,
                memory->extent.size[0], 0, NULL, NULL);
}

/* Images, and buffers that the program has closed to the host, are read through a copy. */
static cl_int read_object(const struct reader *reader, const struct memory *memory, void *bytes,
                          size_t size)
{
    cl_mem handle = memory->object.handle;
    cl_int status;
    cl_mem copy;

    if (memory->type == CL_MEM_OBJECT_BUFFER &&
        !(memory->flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)))
        return next.clEnqueueReadBuffer(reader->queue, handle, CL_TRUE, 0, size, bytes, 0, NULL,
                                        NULL);
    copy = next.clCreateBuffer(reader->context, CL_MEM_READ_WRITE, size, NULL, &status);
    if (!copy)
        return status;
    if (memory->type == CL_MEM_OBJECT_BUFFER)
        status = next.clEnqueueCopyBuffer(reader->queue, handle, copy, 0, 0, size, 0, NULL, NULL);
    else
        status = next.clEnqueueCopyImageToBuffer(reader->queue, handle, copy, (size_t[3]){0},
                                                 memory->extent.size, 0, 0, NULL, NULL);
    if (status == CL_SUCCESS)
        status =
            next.clEnqueueReadBuffer(reader->queue, copy, CL_TRUE, 0, size, bytes, 0, NULL, NULL);
    next.clReleaseMemObject(copy);
    return status;
}

/* The start of the rows is to be freed. On failure it is NULL, and the trace says what it lacks. */
static struct clr_rows read_whole(const struct memory *memory, cl_command_queue queue)
{
    const size_t *extent = memory->extent.size;
    size_t size = extent[0] * extent[1] * extent[2] * memory->pixel_size;
    void *bytes = size ? malloc(size) : NULL;
    struct reader reader = {.device = queue_device(queue)};
    cl_int status = CL_OUT_OF_HOST_MEMORY;

    next.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &reader.context, NULL);
    if (bytes && reader.context)
        reader.queue = next.clCreateCommandQueue(reader.context, reader.device, 0, &status);
    if (reader.queue) {
        status = memory->address ? read_allocation(&reader, memory, bytes)
                                 : read_object(&reader, memory, bytes, size);
        next.clReleaseCommandQueue(reader.queue);
    }
    if (status == CL_SUCCESS)
        return clr_one_row(bytes, size);
    free(bytes);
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

void snapshot_input(const struct memory *memory, cl_command_queue queue)
{
    struct clr_rows rows = read_whole(memory, queue);

    if (rows.start)
        record_now(RECORD(STORE, store, .to = {memory->object.id}, .extent = memory->extent),
                   &rows);
    free((void *)rows.start);
}

void snapshot_output(const struct memory *memory, cl_command_queue queue)
{
    struct clr_rows rows = read_whole(memory, queue);

    if (rows.start)
        record_output(memory, &rows);
    free((void *)rows.start);
}
