#include "replay/engine/device.h"

#include "base/loaders.h"
#include "graph/calls/names.h"
#include "replay/protocol/limits_text.h"

enum { MAX_LISTED = 64, MAX_NAME = 256 };

static const char *type_name(cl_device_type type)
{
    if (type & CL_DEVICE_TYPE_CPU)
        return "cpu";
    return type & CL_DEVICE_TYPE_GPU ? "gpu" : "accelerator";
}

static void describe(cl_platform_id platform, cl_uint platform_index, cl_device_id id,
                     cl_uint index, void (*found)(const struct clr_device_message *device))
{
    char platform_name[MAX_NAME] = "";
    char name[MAX_NAME] = "";
    char driver[MAX_NAME] = "";
    char version[MAX_NAME] = "";
    struct clr_call_values answers = clr_limits_ask(clGetDeviceInfo, id);
    g_autofree char *limits = clr_limits_text(answers);
    cl_device_type type = 0;

    clr_limits_free(answers);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, MAX_NAME, platform_name, NULL);
    clGetDeviceInfo(id, CL_DEVICE_NAME, MAX_NAME, name, NULL);
    clGetDeviceInfo(id, CL_DRIVER_VERSION, MAX_NAME, driver, NULL);
    clGetDeviceInfo(id, CL_DEVICE_VERSION, MAX_NAME, version, NULL);
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    found(&(struct clr_device_message){.platform_index = platform_index,
                                       .index = index,
                                       .platform = platform_name,
                                       .name = name,
                                       .driver = driver,
                                       .version = version,
                                       .type = type_name(type),
                                       .limits = limits});
}

GPtrArray *clr_list_devices(void (*found)(const struct clr_device_message *device),
                            cl_uint *platform_count)
{
    GPtrArray *all = g_ptr_array_new();
    cl_platform_id platforms[MAX_LISTED];

    if (clGetPlatformIDs(MAX_LISTED, platforms, platform_count) != CL_SUCCESS)
        *platform_count = 0;
    for (cl_uint p = 0; p < MIN(*platform_count, MAX_LISTED); p++) {
        cl_device_id ids[MAX_LISTED];
        cl_uint count = 0;

        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_LISTED, ids, &count) != CL_SUCCESS)
            continue;
        for (cl_uint d = 0; d < MIN(count, MAX_LISTED); d++) {
            describe(platforms[p], p, ids[d], d, found);
            g_ptr_array_add(all, ids[d]);
        }
    }
    return all;
}

void clr_device_open(struct clr_device *device, cl_device_id id, struct clr_progress *progress)
{
    g_autofree char *platform = NULL;
    uint64_t type;

    *device = (struct clr_device){.id = id, .progress = progress};
    type = clr_device_number(device, CL_DEVICE_TYPE);
    device->is_cpu = type & CL_DEVICE_TYPE_CPU;
    platform = clr_device_platform(device);
    device->is_pocl_cpu = device->is_cpu && strcmp(platform, CLR_POCL_PLATFORM) == 0;
    device->uses_host_memory = (type & ~(uint64_t)CL_DEVICE_TYPE_DEFAULT) == CL_DEVICE_TYPE_CPU;
    device->queue_properties = clr_device_number(device, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES);
    device->local_memory = clr_device_number(device, CL_DEVICE_LOCAL_MEM_SIZE);
    device->global_memory = clr_device_number(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    device->max_allocation = clr_device_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
}

cl_context clr_device_context(struct clr_device *device)
{
    if (g_once_init_enter(&device->has_tried_context)) {
        device->context =
            clCreateContext(NULL, 1, &device->id, NULL, NULL, &device->context_status);
        g_once_init_leave(&device->has_tried_context, 1);
    }
    return device->context;
}

uint64_t clr_device_number(const struct clr_device *device, cl_device_info what)
{
    uint64_t number = 0; /* A narrower answer fills its low bytes. */
    size_t size = 0;

    if (clGetDeviceInfo(device->id, what, 0, NULL, &size) == CL_SUCCESS && size <= sizeof number)
        clGetDeviceInfo(device->id, what, size, &number, NULL);
    return number;
}

char *clr_device_text(const struct clr_device *device, cl_device_info what)
{
    size_t size = 0;
    char *text;

    clGetDeviceInfo(device->id, what, 0, NULL, &size);
    text = g_malloc0(size + 1);
    clGetDeviceInfo(device->id, what, size, text, NULL);
    return text;
}

char *clr_device_platform(const struct clr_device *device)
{
    char name[MAX_NAME] = "";

    clGetPlatformInfo((cl_platform_id)clr_device_number(device, CL_DEVICE_PLATFORM),
                      CL_PLATFORM_NAME, sizeof name, name, NULL);
    return g_strdup(name);
}

bool clr_device_has(const struct clr_device *device, const char *extension)
{
    g_autofree char *text = clr_device_text(device, CL_DEVICE_EXTENSIONS);
    g_auto(GStrv) names = g_strsplit(text, " ", 0);

    return g_strv_contains((const char *const *)names, extension);
}

bool clr_device_recorded(const struct clr_device *device, const struct clr_header *header)
{
    g_autofree char *platform = clr_device_platform(device);
    g_autofree char *name = clr_device_text(device, CL_DEVICE_NAME);
    g_autofree char *driver = clr_device_text(device, CL_DRIVER_VERSION);

    return strcmp(platform, header->platform) == 0 && strcmp(name, header->device) == 0 &&
           strcmp(driver, header->driver) == 0;
}

int clr_device_open_queue(struct clr_device *device, struct clr_error *err)
{
    const cl_queue_properties properties[] = {
        CL_QUEUE_PROPERTIES,
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT,
        CL_QUEUE_SIZE, clr_device_number(device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE), 0};
    cl_int status = CL_SUCCESS;

    if (!properties[3])
        return clr_fail(err, CLR_CANNOT_RUN,
                        "the trace needs queues on the device, which this device lacks");
    if (!device->device_queue)
        device->device_queue = clCreateCommandQueueWithProperties(clr_device_context(device),
                                                                  device->id, properties, &status);
    return clr_device_check_call(device, "clCreateCommandQueueWithProperties", status,
                                 "a queue on the device", err);
}

int clr_event_times(struct clr_device *device, cl_event event, cl_ulong *start, cl_ulong *end,
                    struct clr_error *err)
{
    cl_int status = clWaitForEvents(1, &event);

    if (status == CL_SUCCESS)
        status =
            clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof *start, start, NULL);
    if (status == CL_SUCCESS)
        status = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof *end, end, NULL);
    *end = MAX(*start, *end);
    return clr_device_check(device, status, "to tell a command's time", err);
}

const char *clr_status_text(cl_int status)
{
    static _Thread_local char text[80];
    const char *name = clr_status_name(status);

    g_snprintf(text, sizeof text, "%s (%d)", name ? name : "error", status);
    return text;
}

int clr_device_check(struct clr_device *device, cl_int status, const char *action,
                     struct clr_error *err)
{
    g_autofree char *command = NULL;

    if (status == CL_SUCCESS)
        return 0;
    device->failed = true;
    if (device->context_status != CL_SUCCESS) {
        device->refused_call = NULL;
        return clr_fail(err, CLR_CANNOT_RUN, "cannot open the device: %s",
                        clr_status_text(device->context_status));
    }
    command = clr_progress_describe(device->progress);
    return clr_fail(err, CLR_CANNOT_RUN, "%s: the driver refused %s with %s", command, action,
                    clr_status_text(status));
}

int clr_device_check_call(struct clr_device *device, const char *call, cl_int status,
                          const char *action, struct clr_error *err)
{
    if (status != CL_SUCCESS) {
        device->refused_call = call;
        device->refusal = status;
    }
    return clr_device_check(device, status, action, err);
}

int clr_device_check_completion(struct clr_device *device, cl_int status, struct clr_error *err)
{
    g_autofree char *command = NULL;

    clr_progress_tick(device->progress, false);
    if (status >= CL_COMPLETE)
        return 0;
    device->failed = true;
    device->command_error = status;
    command = clr_progress_describe(device->progress);
    return clr_fail(err, CLR_FAILED, "failed on the device with %s in %s", clr_status_text(status),
                    command);
}
