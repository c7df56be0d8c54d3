/* A layer that shares nothing with clreplay, and makes one call of a sound driver go wrong.
 *
 * FAULT is "KIND KERNEL N OF SEED": launch N of each OF launches of that kernel gets the fault, so
 * that a second pass in one process meets it again. If OF is 0, all from N on get it. It acts only
 * where OCL_ICD_VENDORS equals FAULT_DRIVER, which lets one side of a comparison stay sound.
 *
 *   skip    reports success and runs nothing
 *   refuse  returns an error
 *   drop    undoes the launch's change to one word of a buffer or image
 *   flip    flips one bit in such a word
 *
 * FAULT may also be the name of a function, all of whose calls go wrong:
 *
 *   clRetainCommandQueue                             works, and returns an error
 *   clGetMemObjectInfo                               gives a wrong CL_MEM_OFFSET
 *   clCreateKernel, clSetKernelArg, clReleaseKernel  abort */
#include <CL/cl_layer.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

enum { MAX_ARGUMENTS = 128, MAX_OBJECTS = 1 << 16, WORD = 4, FAULT_WORDS = 5 };

static cl_icd_dispatch next;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    const char *kind, *kernel;
    unsigned long launch, period, seed;
} fault;

/* The lock guards these. */
static unsigned long launches;
static cl_mem memories[MAX_OBJECTS];
static size_t memory_count;
static struct arguments {
    cl_kernel kernel;
    cl_mem memories[MAX_ARGUMENTS];
    struct arguments *next;
} * victims;

/* All bytes of a buffer or image. */
struct contents {
    cl_mem memory;
    size_t region[3]; /* zeros for a buffer */
    size_t size;
    unsigned char *bytes;
};

static cl_mem remember(cl_mem memory)
{
    pthread_mutex_lock(&lock);
    memories[memory_count++ % MAX_OBJECTS] = memory;
    pthread_mutex_unlock(&lock);
    return memory;
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size,
                                        void *host, cl_int *error)
{
    return remember(next.clCreateBuffer(context, flags, size, host, error));
}

static cl_mem CL_API_CALL create_image(cl_context context, cl_mem_flags flags,
                                       const cl_image_format *format, const cl_image_desc *shape,
                                       void *host, cl_int *error)
{
    return remember(next.clCreateImage(context, flags, format, shape, host, error));
}

static bool is_victim(cl_kernel kernel)
{
    char name[1024] = "";

    next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return strcmp(name, fault.kernel) == 0;
}

static struct arguments *arguments_of(cl_kernel kernel)
{
    struct arguments *found = victims;

    while (found && found->kernel != kernel)
        found = found->next;
    if (found)
        return found;
    found = malloc(sizeof *found);
    if (!found)
        abort();
    *found = (struct arguments){.kernel = kernel, .next = victims};
    victims = found;
    return found;
}

static cl_mem as_memory(size_t size, const void *value)
{
    for (size_t i = 0; value && size == sizeof(cl_mem) && i < memory_count && i < MAX_OBJECTS; i++)
        if (memcmp(value, &memories[i], size) == 0)
            return memories[i];
    return NULL;
}

static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                       const void *value)
{
    if (index < MAX_ARGUMENTS && is_victim(kernel)) {
        pthread_mutex_lock(&lock);
        arguments_of(kernel)->memories[index] = as_memory(size, value);
        pthread_mutex_unlock(&lock);
    }
    return next.clSetKernelArg(kernel, index, size, value);
}

static struct contents fetch(cl_command_queue queue, cl_mem memory)
{
    struct contents contents = {.memory = memory};
    size_t *region = contents.region;
    cl_mem_object_type type = 0;

    if (!memory)
        return contents;
    next.clGetMemObjectInfo(memory, CL_MEM_TYPE, sizeof type, &type, NULL);
    next.clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof(size_t), &contents.size, NULL);
    if (type == CL_MEM_OBJECT_IMAGE2D) {
        next.clGetImageInfo(memory, CL_IMAGE_WIDTH, sizeof(size_t), &region[0], NULL);
        next.clGetImageInfo(memory, CL_IMAGE_HEIGHT, sizeof(size_t), &region[1], NULL);
        region[2] = 1;
    }
    contents.bytes = calloc(1, contents.size);
    if (region[0])
        next.clEnqueueReadImage(queue, memory, CL_TRUE, (size_t[3]){0}, region, 0, 0,
                                contents.bytes, 0, NULL, NULL);
    else
        next.clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, contents.size, contents.bytes, 0, NULL,
                                 NULL);
    return contents;
}

static void put_back(cl_command_queue queue, const struct contents *contents)
{
    if (contents->region[0])
        next.clEnqueueWriteImage(queue, contents->memory, CL_TRUE, (size_t[3]){0}, contents->region,
                                 0, 0, contents->bytes, 0, NULL, NULL);
    else
        next.clEnqueueWriteBuffer(queue, contents->memory, CL_TRUE, 0, contents->size,
                                  contents->bytes, 0, NULL, NULL);
}

/* Spoils the first changed word from a seeded place on. Returns whether there is one. */
static bool spoil(const struct contents *before, const struct contents *after)
{
    size_t words = before->size / WORD;

    for (size_t i = 0; i < words; i++) {
        size_t at = (fault.seed + i) % words * WORD;

        if (memcmp(before->bytes + at, after->bytes + at, WORD) == 0)
            continue;
        if (strcmp(fault.kind, "drop") == 0)
            memcpy(after->bytes + at, before->bytes + at, WORD);
        else
            after->bytes[at + fault.seed / 8 % WORD] ^= (unsigned char)(1U << fault.seed % 8);
        return true;
    }
    return false;
}

static void spoil_one(cl_command_queue queue, struct contents before[MAX_ARGUMENTS])
{
    bool done = false;

    next.clFinish(queue);
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        struct contents *old = &before[(fault.seed + i) % MAX_ARGUMENTS];
        struct contents now = fetch(queue, done ? NULL : old->memory);

        if (now.bytes && old->bytes && spoil(old, &now)) {
            put_back(queue, &now);
            done = true;
        }
        free(now.bytes);
        free(old->bytes);
    }
}

/* Counts the launch, and gives its arguments if it is the one to go wrong. */
static bool is_due(cl_kernel kernel, struct arguments *arguments)
{
    bool due;

    if (!is_victim(kernel))
        return false;
    pthread_mutex_lock(&lock);
    due = fault.period ? launches % fault.period == fault.launch : launches >= fault.launch;
    launches++;
    *arguments = *arguments_of(kernel);
    pthread_mutex_unlock(&lock);
    return due;
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    struct contents before[MAX_ARGUMENTS];
    struct arguments arguments;
    bool due = is_due(kernel, &arguments);
    cl_int status;

    if (due && strcmp(fault.kind, "refuse") == 0)
        return fault.seed % 2 ? CL_OUT_OF_RESOURCES : CL_INVALID_WORK_GROUP_SIZE;
    if (due && strcmp(fault.kind, "skip") == 0)
        return next.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
    if (due && wait_count)
        next.clWaitForEvents(wait_count, waits);
    for (size_t i = 0; due && i < MAX_ARGUMENTS; i++)
        before[i] = fetch(queue, arguments.memories[i]);
    status = next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                         wait_count, waits, event);
    if (due)
        spoil_one(queue, before);
    return status;
}

static cl_int CL_API_CALL wrong_status(cl_command_queue queue)
{
    next.clRetainCommandQueue(queue);
    return CL_OUT_OF_HOST_MEMORY;
}

static cl_int CL_API_CALL wrong_offset(cl_mem memory, cl_mem_info what, size_t room, void *answer,
                                       size_t *needed)
{
    cl_int status = next.clGetMemObjectInfo(memory, what, room, answer, needed);

    if (status == CL_SUCCESS && what == CL_MEM_OFFSET && answer)
        *(size_t *)answer += 48;
    return status;
}

static void plant_in_function(const char *name, cl_icd_dispatch *table)
{
    void (*crash)(void) = abort;

    if (strcmp(name, "clRetainCommandQueue") == 0)
        table->clRetainCommandQueue = wrong_status;
    else if (strcmp(name, "clGetMemObjectInfo") == 0)
        table->clGetMemObjectInfo = wrong_offset;
    else if (strcmp(name, "clCreateKernel") == 0)
        table->clCreateKernel = (cl_api_clCreateKernel)crash;
    else if (strcmp(name, "clSetKernelArg") == 0)
        table->clSetKernelArg = (cl_api_clSetKernelArg)crash;
    else if (strcmp(name, "clReleaseKernel") == 0)
        table->clReleaseKernel = (cl_api_clReleaseKernel)crash;
    else
        abort();
}

static void plant_in_launch(const char *given, cl_icd_dispatch *table)
{
    static char text[2048];
    const char *words[FAULT_WORDS];
    char *rest = text;

    snprintf(text, sizeof text, "%s", given);
    for (size_t i = 0; i < FAULT_WORDS; i++) {
        words[i] = strsep(&rest, " ");
        if (!words[i])
            abort();
    }
    fault.kind = words[0];
    fault.kernel = words[1];
    fault.launch = strtoul(words[2], NULL, 10);
    fault.period = strtoul(words[3], NULL, 10);
    fault.seed = strtoul(words[4], NULL, 10);
    table->clCreateBuffer = create_buffer;
    table->clCreateImage = create_image;
    table->clSetKernelArg = set_argument;
    table->clEnqueueNDRangeKernel = launch;
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                      cl_uint *num_entries_ret,
                                      const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table;
    const char *driver = getenv("FAULT_DRIVER");
    const char *vendors = getenv("OCL_ICD_VENDORS");
    const char *given = getenv("FAULT");

    *num_entries_ret = sizeof table / sizeof table.clSetKernelArg;
    if (num_entries < *num_entries_ret)
        return CL_INVALID_VALUE;
    next = *target_dispatch;
    *layer_dispatch_ret = &table;
    if (!given || !driver || !vendors || strcmp(driver, vendors) != 0)
        return CL_SUCCESS;
    if (strchr(given, ' '))
        plant_in_launch(given, &table);
    else
        plant_in_function(given, &table);
    return CL_SUCCESS;
}
