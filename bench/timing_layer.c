/* An OpenCL layer that knows nothing of clreplay. For each launch, copy, fill, read and write of a
 * buffer it appends "NAME START END" to the file named in TIMING_LOG, in the device's nanoseconds.
 * A command is logged at the first wait after its end. */
#include <CL/cl_layer.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_PENDING = 1 << 14, MAX_NAME = 256, MAX_PROPERTIES = 32 };

struct command {
    cl_event event;
    char name[MAX_NAME];
};

static cl_icd_dispatch next;
static FILE *log_file;

/* The lock guards the ring and the file. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct command ring[MAX_PENDING];
static size_t added, logged;

static bool has_ended(cl_event event)
{
    cl_int status = CL_COMPLETE;

    next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status <= CL_COMPLETE;
}

static void log_oldest(void)
{
    const struct command *command = &ring[logged++ % MAX_PENDING];
    cl_ulong times[2] = {0};

    for (cl_uint i = 0; i < 2; i++)
        next.clGetEventProfilingInfo(command->event, CL_PROFILING_COMMAND_START + i, sizeof *times,
                                     &times[i], NULL);
    fprintf(log_file, "%s %lu %lu\n", command->name, times[0], times[1]);
    next.clReleaseEvent(command->event);
}

static cl_int log_ended(cl_int status)
{
    pthread_mutex_lock(&lock);
    while (logged < added && has_ended(ring[logged % MAX_PENDING].event))
        log_oldest();
    fflush(log_file);
    pthread_mutex_unlock(&lock);
    return status;
}

static cl_int follow(cl_int status, const char *name, const cl_event *event, cl_event *wanted)
{
    struct command *command;

    if (status != CL_SUCCESS)
        return status;
    if (wanted) {
        *wanted = *event;
        next.clRetainEvent(*event);
    }
    pthread_mutex_lock(&lock);
    if (added - logged == MAX_PENDING) {
        next.clWaitForEvents(1, &ring[logged % MAX_PENDING].event);
        log_oldest();
    }
    command = &ring[added++ % MAX_PENDING];
    command->event = *event;
    snprintf(command->name, sizeof command->name, "%s", name);
    pthread_mutex_unlock(&lock);
    return status;
}

#define ORDER cl_uint count, const cl_event *waits, cl_event *event
#define FOLLOW(name, function, ...) \
    follow(next.function(__VA_ARGS__, count, waits, &own), name, &own, event)
#define RECTANGLE \
    const size_t *one, const size_t *other, const size_t *region, size_t row, size_t slice, \
        size_t other_row, size_t other_slice

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 ORDER)
{
    char name[MAX_NAME] = "kernel";
    cl_event own;

    next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return FOLLOW(name, clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, global, local);
}

static cl_int CL_API_CALL copy(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                               size_t to_offset, size_t size, ORDER)
{
    cl_event own;

    return FOLLOW("(copy)", clEnqueueCopyBuffer, queue, from, to, from_offset, to_offset, size);
}

static cl_int CL_API_CALL copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, RECTANGLE,
                                         ORDER)
{
    cl_event own;

    return FOLLOW("(copy)", clEnqueueCopyBufferRect, queue, from, to, one, other, region, row,
                  slice, other_row, other_slice);
}

static cl_int CL_API_CALL fill(cl_command_queue queue, cl_mem buffer, const void *pattern,
                               size_t pattern_size, size_t offset, size_t size, ORDER)
{
    cl_event own;

    return FOLLOW("(fill)", clEnqueueFillBuffer, queue, buffer, pattern, pattern_size, offset,
                  size);
}

static cl_int CL_API_CALL write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                       size_t offset, size_t size, const void *host, ORDER)
{
    cl_event own;

    return FOLLOW("(write)", clEnqueueWriteBuffer, queue, buffer, blocking, offset, size, host);
}

static cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                      size_t offset, size_t size, void *host, ORDER)
{
    cl_event own;
    cl_int status =
        FOLLOW("(read)", clEnqueueReadBuffer, queue, buffer, blocking, offset, size, host);

    return blocking ? log_ended(status) : status;
}

static cl_int CL_API_CALL read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                         RECTANGLE, void *host, ORDER)
{
    cl_event own;
    cl_int status = FOLLOW("(read)", clEnqueueReadBufferRect, queue, buffer, blocking, one, other,
                           region, row, slice, other_row, other_slice, host);

    return blocking ? log_ended(status) : status;
}

static cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event *events)
{
    return log_ended(next.clWaitForEvents(count, events));
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    return log_ended(next.clFinish(queue));
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties properties,
                                                 cl_int *error)
{
    return next.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE,
                                     error);
}

static cl_command_queue CL_API_CALL create_queue_from_list(cl_context context, cl_device_id device,
                                                           const cl_queue_properties *given,
                                                           cl_int *error)
{
    cl_queue_properties list[MAX_PROPERTIES] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};

    for (size_t length = 2; given && *given && length + 2 < MAX_PROPERTIES; given += 2) {
        if (given[0] == CL_QUEUE_PROPERTIES) {
            list[1] |= given[1];
        } else {
            list[length++] = given[0];
            list[length++] = given[1];
        }
    }
    return next.clCreateCommandQueueWithProperties(context, device, list, error);
}

__attribute__((visibility("default"))) cl_int CL_API_CALL
clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
            const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch table = {
        .clCreateCommandQueue = create_queue,
        .clCreateCommandQueueWithProperties = create_queue_from_list,
        .clEnqueueNDRangeKernel = launch,
        .clEnqueueCopyBuffer = copy,
        .clEnqueueCopyBufferRect = copy_rectangle,
        .clEnqueueFillBuffer = fill,
        .clEnqueueWriteBuffer = write_buffer,
        .clEnqueueReadBuffer = read_buffer,
        .clEnqueueReadBufferRect = read_rectangle,
        .clWaitForEvents = wait_for_events,
        .clFinish = finish,
    };
    const char *path = getenv("TIMING_LOG");

    *num_entries_ret = sizeof table / sizeof table.clFinish;
    log_file = path ? fopen(path, "ae") : NULL;
    if (!log_file || num_entries < *num_entries_ret)
        return CL_INVALID_VALUE;
    next = *target_dispatch;
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
