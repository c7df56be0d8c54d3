/* Contexts and queues. */
#include "record/layer/hooks/intercept.h"
#include "record/layer/printing/printed_text.h"
#include "record/layer/state/devices.h"
#include "record/layer/watch/watch.h"
#include "trace/codec/device_limits.h"

typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);

/* Returns their ids, to free. */
static struct clr_numbers ask_devices(struct context *object, cl_context context)
{
    cl_device_id *devices = QUERY(clGetContextInfo, context, CL_CONTEXT_DEVICES);
    size_t count = 0;
    uint64_t *ids;

    while (devices[count])
        count++;
    ids = layer_allocate(count * sizeof *ids);
    object->device = devices[0];
    object->uses_host_memory = true;
    for (size_t i = 0; i < count; i++) {
        cl_device_type type = 0;

        ids[i] = device_seen(devices[i]);
        next.clGetDeviceInfo(devices[i], CL_DEVICE_TYPE, sizeof type, &type, NULL);
        if ((type & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT) != CL_DEVICE_TYPE_CPU)
            object->uses_host_memory = false;
        if (i == 0)
            object->is_cpu = type & CL_DEVICE_TYPE_CPU;
    }
    free(devices);
    return (struct clr_numbers){count, ids};
}

/* Some drivers report CL_MEM_READ_WRITE for no flags, but not once the layer has added one. */
static cl_mem_flags ask_default_flags(cl_context context)
{
    cl_mem buffer = next.clCreateBuffer(context, 0, 1, NULL, NULL);
    cl_mem_flags flags = 0;

    if (buffer) {
        next.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
        next.clReleaseMemObject(buffer);
    }
    return flags & CL_MEM_READ_WRITE;
}

/* The limits of the first context's device come directly after its record. */
static void record_context(struct clr_record *record, cl_device_id device)
{
    static _Atomic bool has_limits;
    struct clr_call_values limits = {0};

    /* Any context may be the first of a block. */
    if (device && (!has_limits || stands_by))
        limits = clr_limits_ask(next.clGetDeviceInfo, device);
    recorder_lock();
    record_now_locked(record, NULL);
    if (device && (!has_limits || stands_by))
        record_now_locked(
            RECORD(LIMITS, limits, .device = record->context.devices.items[0], .values = limits),
            NULL);
    has_limits = true;
    recorder_unlock();
    clr_limits_free(limits);
}

/* A context is recorded after the call, which is when its device is known. */
static cl_context context_created(cl_context context, cl_int status, cl_int *error)
{
    char platform[256] = "";
    char device[256] = "";
    char driver[256] = "";
    cl_ulong memory = 0;
    struct clr_numbers devices;
    struct context *object;

    if (error)
        *error = status;
    if (!context) {
        record_call_name("clCreateContext", status);
        return NULL;
    }
    object = object_new(OBJECT_CONTEXT, sizeof *object, NULL);
    devices = ask_devices(object, context);
    next.clGetPlatformInfo(device_platform(object->device), CL_PLATFORM_NAME, sizeof platform,
                           platform, NULL);
    next.clGetDeviceInfo(object->device, CL_DEVICE_NAME, sizeof device, device, NULL);
    next.clGetDeviceInfo(object->device, CL_DRIVER_VERSION, sizeof driver, driver, NULL);
    next.clGetDeviceInfo(object->device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
    object->default_flags = recorder_options->exact ? 0 : ask_default_flags(context);
    object->is_pocl = strcmp(platform, "Portable Computing Language") == 0;
    object->is_nvidia = strcmp(platform, CLR_NVIDIA_PLATFORM) == 0;
    record_context(RECORD(CONTEXT, context, .id = object->object.id, .platform = platform,
                          .device = device, .driver = driver, .memory = memory,
                          .zeroed = !recorder_options->exact, .devices = devices),
                   object->device);
    free((void *)devices.items);
    return object_created(object, context, NULL, NULL);
}

static cl_context CL_API_CALL create_context(const cl_context_properties *properties, cl_uint count,
                                             const cl_device_id *devices, context_callback notify,
                                             void *user_data, cl_int *error)
{
    cl_int status = CL_SUCCESS;
    cl_context context =
        next.clCreateContext(properties, count, devices, notify, user_data, &status);

    return context_created(context, status, error);
}

static cl_context CL_API_CALL create_context_from_type(const cl_context_properties *properties,
                                                       cl_device_type type, context_callback notify,
                                                       void *user_data, cl_int *error)
{
    cl_int status = CL_SUCCESS;
    cl_context context = next.clCreateContextFromType(properties, type, notify, user_data, &status);

    return context_created(context, status, error);
}

static void clear_queue(struct object *object)
{
    pthread_mutex_destroy(&((struct queue *)object)->order.mutex);
}

static struct object *begin_queue(cl_context context, cl_device_id device, uint64_t properties)
{
    struct queue *queue = object_new(OBJECT_QUEUE, sizeof *queue, clear_queue);

    queue->order = (struct lock){UNLOCKED};
    queue->device = device;
    queue->is_on_device = properties & CL_QUEUE_ON_DEVICE;
    queue->in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    queue->object.entry = record_begin(
        RECORD(QUEUE, queue, .id = queue->object.id, .context = id_of(context, OBJECT_CONTEXT),
               .properties = properties, .device = device_id(device)),
        NULL);
    return &queue->object;
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties properties,
                                                 cl_int *error)
{
    struct object *queue = begin_queue(context, device, properties);
    cl_command_queue handle =
        next.clCreateCommandQueue(context, device, properties, &queue->status);

    return object_created(queue, handle, context, error);
}

static cl_command_queue CL_API_CALL create_queue_with_properties(
    cl_context context, cl_device_id device, const cl_queue_properties *properties, cl_int *error)
{
    uint64_t bits = 0;
    struct object *queue;
    cl_command_queue handle;

    for (const cl_queue_properties *pair = properties; pair && *pair; pair += 2)
        if (pair[0] == CL_QUEUE_PROPERTIES)
            bits = pair[1];
    queue = begin_queue(context, device, bits);
    handle = NEXT(clCreateCommandQueueWithProperties)(context, device, properties, &queue->status);
    return object_created(queue, handle, context, error);
}

static cl_int CL_API_CALL flush(cl_command_queue queue)
{
    struct clr_spool_entry *entry =
        record_begin(RECORD(FLUSH, flush, id_of(queue, OBJECT_QUEUE)), NULL);

    return record_end(entry, next.clFlush(queue));
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    struct clr_spool_entry *entry =
        record_begin(RECORD(FINISH, finish, id_of(queue, OBJECT_QUEUE)), NULL);
    cl_int status = record_end(entry, next.clFinish(queue));

    printed_text_flush();
    completion_seen();
    return status;
}

void hook_contexts(cl_icd_dispatch *table)
{
    table->clCreateContext = create_context;
    table->clCreateContextFromType = create_context_from_type;
    table->clCreateCommandQueue = create_queue;
    INTERCEPT(table, clCreateCommandQueueWithProperties, create_queue_with_properties);
    WRAP_EXTENSION(clCreateCommandQueueWithPropertiesKHR, create_queue_with_properties);
    table->clFlush = flush;
    table->clFinish = finish;
}
