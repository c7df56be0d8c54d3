#include "record/layer/tuned/twins.h"

#include "record/layer/state/memory.h"

#include <utlist.h>

/* The patch lock guards a program's variants. */
struct variant {
    struct deferred link;
    unsigned winner;
    cl_device_id device;
    cl_program handle; /* It is NULL if there is a failure. */
    cl_int failure;
    char *log;
};

/* A variant on its way from the replies. */
struct making {
    struct variant *variant;
    cl_context context;
    const char *source, *options;
    const struct reply *binary; /* It is NULL unless `apply` keeps the binary. */
    cl_program *units;
    cl_uint unit_count;
};

static void free_variant(struct deferred *link)
{
    struct variant *variant = (struct variant *)link;

    if (variant->handle)
        next.clReleaseProgram(variant->handle);
    free(variant->log);
    free(variant);
}

/* Returns NULL on failure. */
static cl_program make_step(struct making *making, enum clr_live_kind step)
{
    struct variant *variant = making->variant;
    const cl_device_id *device = &variant->device;
    const char *options = *making->options ? making->options : NULL;
    cl_int *status = &variant->failure;
    cl_program program =
        step == CLR_LIVE_LINK
            ? next.clLinkProgram(making->context, 1, device, options, making->unit_count,
                                 making->units, NULL, NULL, status)
            : next.clCreateProgramWithSource(making->context, 1, &making->source, NULL, status);

    if (program && step == CLR_LIVE_BUILD)
        *status = next.clBuildProgram(program, 1, device, options, NULL, NULL);
    else if (program && step == CLR_LIVE_COMPILE)
        *status = next.clCompileProgram(program, 1, device, options, 0, NULL, NULL, NULL, NULL);
    if (!program || *status == CL_SUCCESS)
        return program;
    variant->log = QUERY(clGetProgramBuildInfo, program, *device, CL_PROGRAM_BUILD_LOG);
    next.clReleaseProgram(program);
    return NULL;
}

static cl_program load_binary(const struct making *making)
{
    const cl_device_id *device = &making->variant->device;
    const unsigned char *bytes = (const unsigned char *)making->binary->bytes;
    cl_program program = next.clCreateProgramWithBinary(
        making->context, 1, device, &making->binary->head.size, &bytes, NULL, NULL);

    if (!program ||
        next.clBuildProgram(program, 1, device, making->options, NULL, NULL) == CL_SUCCESS)
        return program;
    next.clReleaseProgram(program);
    return NULL;
}

static void send_binary(const struct making *making, cl_program program)
{
    cl_device_id *devices = QUERY(clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    size_t *sizes = QUERY(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    struct clr_live_head head = {.kind = CLR_LIVE_BINARY, .number = making->binary->head.number};
    msgpack_sbuffer messages = {0};
    const char *own = NULL;
    size_t count = 0;
    char **binaries;

    while (devices[count])
        count++;
    binaries = layer_allocate(count * sizeof *binaries);
    for (size_t i = 0; i < count; i++) {
        binaries[i] = layer_allocate(sizes[i]);
        if (devices[i] == making->variant->device) {
            own = binaries[i];
            head.size = sizes[i];
        }
    }
    if (head.size && next.clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *binaries,
                                           binaries, NULL) == CL_SUCCESS) {
        clr_live_append(&messages, head, own);
        replies_free(live_exchange(messages, (struct probe_site){0}));
    }
    for (size_t i = 0; i < count; i++)
        free(binaries[i]);
    free(binaries);
    free(sizes);
    free(devices);
}

static cl_program build(struct making *making)
{
    cl_program program = making->binary && making->binary->head.size ? load_binary(making) : NULL;

    if (program)
        return program;
    program = make_step(making, CLR_LIVE_BUILD);
    if (program && making->binary)
        send_binary(making, program);
    return program;
}

static void make_variant(struct variant *variant, cl_context context, const struct reply *replies)
{
    struct making making = {.variant = variant, .context = context, .source = "", .options = ""};

    for (const struct reply *reply = replies; reply && !variant->failure; reply = reply->next) {
        enum clr_live_kind kind = reply->head.kind;
        cl_program unit = kind == CLR_LIVE_COMPILE ? make_step(&making, kind) : NULL;

        if (kind == CLR_LIVE_SOURCE)
            making.source = reply->bytes;
        else if (kind == CLR_LIVE_OPTIONS)
            making.options = reply->bytes;
        else if (kind == CLR_LIVE_BINARY)
            making.binary = reply;
        else if (kind == CLR_LIVE_BUILD)
            variant->handle = build(&making);
        else if (kind == CLR_LIVE_LINK)
            variant->handle = make_step(&making, kind);
        if (unit) {
            making.units = layer_resize(making.units, (making.unit_count + 1) * sizeof(cl_program));
            making.units[making.unit_count++] = unit;
        }
    }
    for (cl_uint i = 0; i < making.unit_count; i++)
        next.clReleaseProgram(making.units[i]);
    free(making.units);
}

static void refuse(struct variant *variant, const char *reason)
{
    variant->failure = CL_INVALID_PROGRAM;
    variant->log = layer_copy_text(reason);
}

static const struct variant *variant_of(struct program *program, cl_device_id device,
                                        unsigned winner, const struct reply *replies)
{
    const struct reply *is_stateful;
    struct variant *variant;

    for (struct deferred *link = program->variants; link; link = link->next) {
        variant = (struct variant *)link;
        if (variant->winner == winner && variant->device == device)
            return variant;
    }
    variant = layer_allocate(sizeof *variant);
    *variant = (struct variant){.link.run = free_variant, .winner = winner, .device = device};
    LL_SEARCH_SCALAR(replies, is_stateful, head.kind, CLR_LIVE_STATEFUL);
    if (is_stateful && program_has_variables(program, device))
        refuse(variant, "a second build would not share the program-scope variables");
    else
        make_variant(variant, context_of(&program->object)->object.handle, replies);
    LL_PREPEND(program->variants, &variant->link);
    return variant;
}

struct twin *twin_of(const struct tuned_launch *launch, struct tuning *tuning, unsigned winner,
                     const struct reply *replies)
{
    const struct variant *variant;
    struct twin *twin;

    LL_SEARCH_SCALAR(tuning->twins, twin, winner, winner);
    if (twin)
        return twin;
    variant = variant_of((struct program *)launch->kernel->object.parent, tuning->device, winner,
                         replies);
    twin = layer_allocate(sizeof *twin + tuning->argument_count * sizeof *twin->values);
    twin->winner = winner;
    twin->failure = variant->failure;
    twin->log = variant->log ? layer_copy_text(variant->log) : NULL;
    if (variant->handle)
        twin->handle =
            next.clCreateKernel(variant->handle, launch->kernel->function->name, &twin->failure);
    LL_PREPEND(tuning->twins, twin);
    return twin;
}

static cl_int set_pointer(cl_kernel kernel, cl_device_id device, cl_uint index,
                          const struct value *value)
{
    const struct memory *memory = (const struct memory *)value_object(value);
    __typeof__(next.clSetKernelArgSVMPointer) set = next.clSetKernelArgSVMPointer;

    if (memory && memory->is_usm)
        set =
            __extension__(__typeof__(set)) device_function(device, "clSetKernelArgMemPointerINTEL");
    return memory && set
               ? set(kernel, index, (const char *)memory->address + value->reference.offset)
               : CL_INVALID_ARG_VALUE;
}

cl_int set_driver_argument(cl_kernel kernel, cl_device_id device, cl_uint index,
                           const struct value *value)
{
    const void *handle = value->reference.handle;

    switch (value->form) {
    case CLR_ARG_BYTES:
        return next.clSetKernelArg(kernel, index, value->number, value_bytes(value));
    case CLR_ARG_NO_POINTER:
        return next.clSetKernelArg(kernel, index, value->number, NULL);
    case CLR_ARG_POINTER:
        return set_pointer(kernel, device, index, value);
    case CLR_ARG_OBJECT:
        /* The handle of a released object must not reach the driver. */
        return value_object(value) || id_of(handle, OBJECT_QUEUE) == value->number
                   ? next.clSetKernelArg(kernel, index, sizeof handle, &handle)
                   : CL_INVALID_ARG_VALUE;
    default:
        return CL_INVALID_KERNEL_ARGS;
    }
}

cl_int twin_take_arguments(struct twin *twin, const struct tuned_launch *launch,
                           const struct arguments_list *changed)
{
    const struct kernel *kernel = launch->kernel;
    size_t taken = 0; /* The changed arguments are in the order of their indices. */

    for (cl_uint i = 0; i < kernel->function->count; i++) {
        const struct value *value = taken < changed->count && changed->items[taken].index == i
                                        ? &changed->items[taken++].value
                                        : &kernel->values[i];
        struct value *old = &twin->values[i];
        cl_int status;

        if (same_value(old, value) && old->form != CLR_ARG_UNSET)
            continue;
        status = set_driver_argument(twin->handle, launch->queue->device, i, value);
        value_assign(old, status == CL_SUCCESS ? value->form : CLR_ARG_UNSET, value->number,
                     value_bytes(value));
        if (status != CL_SUCCESS)
            return status;
    }
    return CL_SUCCESS;
}
