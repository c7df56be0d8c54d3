/* Contexts and queues. */
#include "record/layer/enqueue.h"
#include "record/layer/intercept.h"
#include "record/layer/pending.h"
#include "record/layer/zeros.h"

typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);

static void ask_devices(struct context *object, cl_context context)
{
    size_t size = 0;
    cl_device_id *devices;

    next.clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &size);
    devices = layer_allocate(size + sizeof(cl_device_id));
    next.clGetContextInfo(context, CL_CONTEXT_DEVICES, size, devices, NULL);
    object->device = devices[0];
    object->uses_host_memory = true;
    for (size_t i = 0; devices[i]; i++) {
        cl_device_type type = 0;

        next.clGetDeviceInfo(devices[i], CL_DEVICE_TYPE, sizeof type, &type, NULL);
        object->uses_host_memory &=
            (type & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT) == CL_DEVICE_TYPE_CPU;
        object->is_cpu |= i == 0 && type & CL_DEVICE_TYPE_CPU;
    }
    free(devices);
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

/* Recorded after the call, which is when its device is known. */
static cl_context context_created(cl_context context, cl_int status, cl_int *error)
{
    char platform_name[256] = "";
    char device_name[256] = "";
    char driver[256] = "";
    cl_platform_id platform = NULL;
    cl_ulong memory = 0;
    cl_device_id device;
    struct context *object;

    if (error)
        *error = status;
    if (!context) {
        journal_name_call("clCreateContext", status);
        return NULL;
    }
    object = object_new(OBJECT_CONTEXT, sizeof *object, NULL);
    ask_devices(object, context);
    device = object->device;
    next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    next.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
    next.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL);
    next.clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof driver, driver, NULL);
    next.clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
    object->default_flags = zeros_wanted() ? ask_default_flags(context) : 0;
    object->is_pocl = strcmp(platform_name, "Portable Computing Language") == 0;
    object->is_nvidia = strcmp(platform_name, CLR_NVIDIA_PLATFORM) == 0;
    journal_note(RECORD(CONTEXT, context, object->object.id, platform_name, device_name, driver,
                        memory, zeros_wanted()),
                 NULL);
    return object_created(object, context, NULL, (struct clr_ticket){0}, status, error);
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

cl_device_id queue_device(cl_command_queue queue)
{
    cl_device_id device = NULL;

    next.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    return device;
}

void *device_function(cl_device_id device, const char *name)
{
    cl_platform_id platform = NULL;

    next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    return next.clGetExtensionFunctionAddressForPlatform(platform, name);
}

static void clear_queue(struct object *object)
{
    pthread_mutex_destroy(&((struct queue *)object)->order);
}

static struct queue *begin_queue(cl_context context, cl_device_id device, uint64_t properties,
                                 struct clr_ticket *ticket)
{
    struct queue *queue = object_new(OBJECT_QUEUE, sizeof *queue, clear_queue);

    queue->order = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    queue->in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    *ticket = journal_begin(RECORD(QUEUE, queue, queue->object.id, id_of(context, OBJECT_CONTEXT),
                                   properties, device_id(device)),
                            NULL);
    return queue;
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties properties,
                                                 cl_int *error)
{
    struct clr_ticket ticket;
    struct queue *queue = begin_queue(context, device, properties, &ticket);
    cl_int status = CL_SUCCESS;
    cl_command_queue handle = next.clCreateCommandQueue(context, device, properties, &status);

    return object_created(queue, handle, context, ticket, status, error);
}

static cl_command_queue CL_API_CALL create_queue_with_properties(
    cl_context context, cl_device_id device, const cl_queue_properties *properties, cl_int *error)
{
    uint64_t bits = 0;
    struct clr_ticket ticket;
    struct queue *queue;
    cl_int status = CL_SUCCESS;
    cl_command_queue handle;

    for (const cl_queue_properties *pair = properties; pair && *pair; pair += 2)
        if (pair[0] == CL_QUEUE_PROPERTIES)
            bits = pair[1];
    queue = begin_queue(context, device, bits, &ticket);
    handle = NEXT(clCreateCommandQueueWithProperties)(context, device, properties, &status);
    return object_created(queue, handle, context, ticket, status, error);
}

static cl_int CL_API_CALL flush(cl_command_queue queue)
{
    struct clr_ticket ticket =
        journal_begin(RECORD(FLUSH, flush, id_of(queue, OBJECT_QUEUE)), NULL);

    return journal_end(ticket, next.clFlush(queue));
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    struct clr_ticket ticket =
        journal_begin(RECORD(FINISH, finish, id_of(queue, OBJECT_QUEUE)), NULL);
    cl_int status = journal_end(ticket, next.clFinish(queue));

    pending_drain();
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
