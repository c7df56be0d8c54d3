/* A layer that shares nothing with clreplay. It logs a word for each call that tests count, to the
 * file named in COUNTING_LOG. A clSetKernelArg that repeats the current value logs "redundant".
 * With COUNTING_FAIL_EVENTS set, events report the failure that no driver shows on demand.
 * With COUNTING_EVENTS, each query and each retain of an event is logged. */
#include <CL/cl_layer.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

enum { MAX_ARGUMENTS = 4096, MAX_SIZE = 128, LARGE = 1 << 20 };

static struct argument {
    cl_kernel kernel;
    size_t size;
    cl_uint index;
    bool no_pointer;
    char bytes[MAX_SIZE];
} arguments[MAX_ARGUMENTS];
static size_t argument_count;
static cl_icd_dispatch next;
static FILE *log_file;

static void note(const char *word)
{
    fprintf(log_file, "%s\n", word);
    fflush(log_file);
}

static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                       const void *value)
{
    struct argument now = {kernel, size, index, !value, {0}};
    struct argument *old = arguments;

    if (size > MAX_SIZE && value)
        abort();
    if (value)
        memcpy(now.bytes, value, size);
    while (old < arguments + argument_count && (old->kernel != kernel || old->index != index))
        old++;
    if (old == arguments + argument_count && ++argument_count == MAX_ARGUMENTS)
        abort();
    note("set");
    if (old->kernel && old->size == size && old->no_pointer == now.no_pointer &&
        memcmp(old->bytes, now.bytes, MAX_SIZE) == 0)
        note("redundant");
    *old = now;
    return next.clSetKernelArg(kernel, index, size, value);
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *error)
{
    cl_kernel kernel = next.clCreateKernel(program, name, error);

    for (size_t i = 0; i < argument_count; i++)
        if (arguments[i].kernel == kernel)
            arguments[i].size = 0;
    return kernel;
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    char name[512] = "";

    next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    note(name);
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count,
                                       waits, event);
}

static cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id *devices,
                                const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                                void *user_data)
{
    note("build");
    return next.clBuildProgram(program, count, devices, options, notify, user_data);
}

static cl_int CL_API_CALL write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                       size_t offset, size_t size, const void *host,
                                       cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    note("upload");
    return next.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, wait_count, waits,
                                     event);
}

static void *CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                    cl_map_flags flags, size_t offset, size_t size,
                                    cl_uint wait_count, const cl_event *waits, cl_event *event,
                                    cl_int *error)
{
    if (size >= LARGE)
        note("large_map");
    if (blocking && !event)
        note("blocking_map");
    if (flags == CL_MAP_WRITE_INVALIDATE_REGION)
        note("invalidating_map");
    return next.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, wait_count, waits,
                                   event, error);
}

static cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event *events)
{
    note("wait");
    return next.clWaitForEvents(count, events);
}

static cl_int CL_API_CALL fail_launch_events(cl_event event, cl_event_info what, size_t room,
                                             void *answer, size_t *needed)
{
    cl_int status = next.clGetEventInfo(event, what, room, answer, needed);
    cl_command_type type = 0;

    next.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && type == CL_COMMAND_NDRANGE_KERNEL)
        *(cl_int *)answer = CL_OUT_OF_RESOURCES;
    return status;
}

static cl_int CL_API_CALL ask_about_event(cl_event event, cl_event_info what, size_t room,
                                          void *answer, size_t *needed)
{
    note("event_query");
    return next.clGetEventInfo(event, what, room, answer, needed);
}

static cl_int CL_API_CALL retain_event(cl_event event)
{
    note("event_retain");
    return next.clRetainEvent(event);
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                      cl_uint *num_entries_ret,
                                      const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table = {
        .clSetKernelArg = set_argument,
        .clCreateKernel = create_kernel,
        .clEnqueueNDRangeKernel = launch,
        .clBuildProgram = build,
        .clEnqueueWriteBuffer = write_buffer,
        .clEnqueueMapBuffer = map_buffer,
        .clWaitForEvents = wait_for_events,
    };
    const char *path = getenv("COUNTING_LOG");

    *num_entries_ret = sizeof table / sizeof table.clSetKernelArg;
    log_file = path ? fopen(path, "a") : NULL;
    if (!log_file || num_entries < *num_entries_ret)
        return CL_INVALID_VALUE;
    next = *target_dispatch;
    if (getenv("COUNTING_FAIL_EVENTS"))
        table.clGetEventInfo = fail_launch_events;
    if (getenv("COUNTING_EVENTS")) {
        table.clGetEventInfo = ask_about_event;
        table.clRetainEvent = retain_event;
    }
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
