#include "record/layer/state/kernels.h"

#include "record/layer/state/allocations.h"
#include "trace/codec/steps.h"

struct clr_arg value_as_arg(const struct value *value, cl_uint index)
{
    return (struct clr_arg){.index = index,
                            .form = value->form,
                            .number = value->number,
                            .bytes = value_bytes(value),
                            .offset = value->form == CLR_ARG_POINTER ? value->reference.offset : 0};
}

static void store_large(struct value *value, const void *bytes, size_t size)
{
    if (size > value->capacity) {
        value->large = layer_resize(value->large, size);
        value->capacity = size;
    }
    memcpy(value->large, bytes, size);
}

void value_assign(struct value *value, enum clr_arg_form form, uint64_t number, const void *bytes)
{
    value->form = form;
    value->stale = false;
    value->number = number;
    memset(value->small, 0, sizeof value->small);
    if (form == CLR_ARG_OBJECT || form == CLR_ARG_POINTER)
        memcpy(value->small, bytes, sizeof value->reference);
    if (form != CLR_ARG_BYTES)
        return;
    /* The commonest size is copied without a call. */
    if (number == sizeof(cl_int))
        memcpy(value->small, bytes, sizeof(cl_int));
    else if (number <= sizeof value->small)
        memcpy(value->small, bytes, number);
    else
        store_large(value, bytes, number);
}

bool value_assign_pointer(struct value *value, const void *pointer)
{
    struct area area = pointer_area(pointer, 0);

    if (area.memory)
        value_assign(value, CLR_ARG_POINTER, area.place.memory,
                     &(struct reference){area.memory->object.handle, area.place.origin[0]});
    else
        value_assign(value, CLR_ARG_UNRECORDED, 0, NULL);
    return area.memory;
}

struct object *value_object(const struct value *value)
{
    static const enum object_kind kinds[] = {OBJECT_MEMORY, OBJECT_ALLOCATION, OBJECT_SAMPLER};

    if (value->form != CLR_ARG_OBJECT && value->form != CLR_ARG_POINTER)
        return NULL;
    for (size_t i = 0; i < CLR_COUNT(kinds); i++) {
        struct object *object = object_find(value->reference.handle, kinds[i]);

        if (object)
            return object->id == value->number ? object : NULL;
    }
    return NULL;
}

static void clear_kernel(struct object *object)
{
    struct kernel *kernel = (struct kernel *)object;

    for (cl_uint i = 0; i < kernel->function->count; i++)
        free(kernel->values[i].large);
    function_release_locked(kernel->function);
}

struct kernel *kernel_new(struct function *function)
{
    struct kernel *kernel = object_new(
        OBJECT_KERNEL, sizeof *kernel + function->count * sizeof *kernel->values, clear_kernel);

    kernel->function = function;
    return kernel;
}

struct kernel *kernel_copy(const struct kernel *source)
{
    struct kernel *copy = kernel_new(source->function);

    recorder_lock();
    source->function->references++;
    recorder_unlock();
    copy->follows_pointers = source->follows_pointers;
    copy->was_refused = source->was_refused;
    for (cl_uint i = 0; i < source->function->count; i++) {
        const struct value *value = &source->values[i];

        value_assign(&copy->values[i], value->form, value->number, value_bytes(value));
        copy->values[i].stale = value->stale;
    }
    return copy;
}

/* The signature decides whether bytes are a handle: a ulong may equal one. With no signature,
 * bytes that equal a live handle are taken for it. */
uint64_t argument_object_id(enum param_role role, const void *handle)
{
    uint64_t id = role == PARAM_OTHER ? 0 : id_of(handle, OBJECT_MEMORY);

    if (!id)
        id = id_of(handle, OBJECT_SAMPLER);
    return id ? id : id_of(handle, OBJECT_QUEUE);
}

void kernel_store_argument(struct kernel *kernel, cl_uint index, size_t size, const void *bytes)
{
    enum param_role role = kernel->function->params[index].role;
    struct value *value = &kernel->values[index];
    void *handle = NULL;
    uint64_t id = 0;

    if (bytes && size == sizeof handle && role != PARAM_NUMBER) {
        memcpy(&handle, bytes, sizeof handle);
        id = argument_object_id(role, handle);
    }
    if (id)
        value_assign(value, CLR_ARG_OBJECT, id, &(struct reference){.handle = handle});
    else if (role != PARAM_OBJECT && bytes)
        value_assign(value, CLR_ARG_BYTES, size, bytes);
    else if (!handle)
        value_assign(value, CLR_ARG_NO_POINTER, size, NULL);
    else
        value_assign_pointer(value, handle);
}

void kernel_name_objects(const struct kernel *kernel, void (*take)(uint64_t id))
{
    take(kernel->function->id);
    for (cl_uint i = 0; i < kernel->function->count; i++)
        if (kernel->values[i].form == CLR_ARG_OBJECT || kernel->values[i].form == CLR_ARG_POINTER)
            take(kernel->values[i].number);
}

bool range_of(cl_uint dimensions, const size_t *offset, const size_t *global, const size_t *local,
              struct clr_range *range)
{
    *range = (struct clr_range){.dimensions = dimensions};
    for (cl_uint i = 0; i < dimensions && dimensions <= 3; i++) {
        range->global[i] = global ? global[i] : 0;
        range->local[i] = local ? local[i] : 0;
        range->offset[i] = offset ? offset[i] : 0;
    }
    return dimensions >= 1 && dimensions <= 3;
}

static bool can_step(const struct value *before, const struct value *after)
{
    return before->form == CLR_ARG_BYTES && after->form == CLR_ARG_BYTES &&
           before->number == after->number && clr_can_step(after->number);
}

static void record_stale_arguments_locked(const struct kernel *kernel)
{
    for (cl_uint i = 0; i < kernel->function->count; i++)
        if (kernel->values[i].stale)
            record_now_locked(RECORD(STALE, stale, .kernel = kernel->function->id, .index = i),
                              NULL);
}

void take_delta_locked(const struct kernel *kernel, const struct clr_range *range,
                       struct clr_launch_record *launch)
{
    struct function *function = kernel->function;
    bool restart;

    recorder_switch_thread_locked();
    if (kernel->was_refused)
        record_stale_arguments_locked(kernel);
    restart = function->frame != recorder_frame_locked();
    launch->kernel = function->id;
    launch->args.items = function->delta;
    for (cl_uint i = 0, count = function->count; i < count; i++) {
        const struct value *now = &kernel->values[i];
        struct value *before = &function->params[i].launched;
        struct clr_arg arg;

        if (!restart && same_value(before, now))
            continue;
        arg = value_as_arg(now, i);
        if (!restart && can_step(before, now)) {
            arg.form = CLR_ARG_STEP;
            arg.number = clr_step_between(before->small, now->small, now->number);
        }
        launch->args.items[launch->args.count++] = arg;
        value_assign(before, now->form, now->number, value_bytes(now));
    }
    if (restart || memcmp(&function->range, range, sizeof *range) != 0)
        launch->range = function->range = *range;
    function->frame = recorder_frame_locked();
}
